"""A file of JSON lines that only grows, each with a checksum, so a cut costs one line at most."""

import contextlib
import itertools
import json
import os
import sys
import zlib
from collections.abc import Iterator, Mapping
from io import FileIO
from pathlib import Path
from typing import Any, BinaryIO

from samplescope.errors import FileError

Entry = dict[str, Any]

MAX_LINE = 32_000_000
"""Bytes in a line after the first: a hundred times what a thousand rows take."""


def encode(entry: Mapping[str, Any]) -> bytes:
    """Return an entry's line."""
    return json.dumps({**entry, "crc32": _checksum(entry)}, allow_nan=False).encode() + b"\n"


def peek(line: bytes) -> Entry:
    """Return a line's content without checking it; nothing if it is no JSON object."""
    try:
        content = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return content if isinstance(content, dict) else {}


def decode(first: bytes, rest: BinaryIO, name: str) -> tuple[list[Entry], int]:
    """Return the entries, and how many bytes they take: all but a last line that was cut off."""
    entries: list[Entry] = []
    size = 0
    lines = itertools.chain([first], iter(lambda: rest.readline(MAX_LINE), b""))
    for number, line in enumerate(lines, start=1):
        entry = peek(line)
        if entry and entry.pop("crc32", None) == _checksum(entry):
            entries.append(entry)
        elif entries and not line.endswith(b"\n") and len(line) < MAX_LINE:
            break
        elif line.strip():
            remedy = "Restore it from a copy"
            if entries:
                remedy = "Delete that line from a copy; the same command then reruns its trials"
            raise FileError(
                f"Line {number} of {name} is damaged, or was edited or reformatted. {remedy}."
            )
        size += len(line)
    return entries, size


def _checksum(entry: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(entry).encode())


class Journal:
    """An open file that no other run is writing to."""

    def __init__(self, file: FileIO, name: str) -> None:
        self._file, self.name = file, name

    def reader(self) -> BinaryIO:
        """Return the file from its start. Closing what is returned leaves the journal open."""
        self._file.seek(0)
        return open(self._file.fileno(), "rb", closefd=False)

    def continue_after(self, size: int) -> None:
        """Drop what follows the last whole line, so that the next one starts afresh."""
        self._file.truncate(size)
        self._file.seek(max(size - 1, 0))
        if self._file.read(1) not in (b"", b"\n"):
            self._write(b"\n")

    def append(self, entry: Mapping[str, Any]) -> None:
        """Hand a line to the operating system, where it survives the end of this process."""
        self._write(encode(entry))

    def _write(self, data: bytes) -> None:
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise FileError(
                f"Cannot write to {self.name}: {error.strerror}. What it holds is safe: "
                "make room, and the same command goes on from there."
            ) from None


@contextlib.contextmanager
def open_journal(path: str | os.PathLike[str]) -> Iterator[Journal]:
    """Open a file to add to, making it and its folder if need be."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            raise FileError(
                f"{path} is not an ordinary file, so a run cannot be saved there. "
                "Name a file, such as run.jsonl, or none to save nothing."
            )
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        file = FileIO(path, "a+")
    except OSError as error:
        raise FileError(f"Cannot write to {path}: {error.strerror}. Choose another file.") from None
    with file:
        _lock(file, str(path))
        yield Journal(file, str(path))


def _lock(file: FileIO, name: str) -> None:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FileError(
                f"Another run is writing to {name}. Wait for it, or choose another file."
            ) from None
        except OSError:  # some cluster file systems have no locks
            return
