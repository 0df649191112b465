"""What commands print and write. No output replaces an input, or another output."""

import contextlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from samplescope.cli.options import as_flag
from samplescope.engine.storage.whole_file import whole_file
from samplescope.errors import FileError

OUTPUTS = ("out", "csv", "rows", "plot", "heat_map", "report")


def reads(path: str | Path, what: str) -> Path:
    """Note a file that the command reads, so that nothing is written over it."""
    _files().append((Path(path), what))
    with contextlib.suppress(RuntimeError):  # a name that only looks like a home folder
        _files().append((Path(path).expanduser(), what))
    return Path(path)


def claim(path: Path, what: str) -> None:
    """Reserve a file for one output, unless it is an input or another output under any name."""
    for other, role in _files():
        if (other, role) != (path, what) and _same(path, other):
            alias = "" if other == path else f" ({other})"
            clash = f"{what} would overwrite {path}, which is {role}{alias}"
            raise FileError(f"{clash[0].upper()}{clash[1:]}. Choose another name.")
    _files().append((path, what))


def _files() -> list[tuple[Path, str]]:
    files: list[tuple[Path, str]] = click.get_current_context().meta.setdefault(__name__, [])
    return files


def _same(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:  # one of them does not exist yet
        return os.path.realpath(one) == os.path.realpath(other)


def prepare(given: Mapping[str, Any]) -> None:
    """Before a run, see that each output has a file of its own, in a folder that takes it."""
    named = {as_flag(name): given.get(name) for name in OUTPUTS}
    paths = {flag: path for flag, path in named.items() if path}
    for flag, path in paths.items():
        claim(path, flag)
    for flag, path in paths.items():
        folder = _make_folder(path)
        if flag != "--out" and not os.access(folder, os.W_OK):
            raise FileError(f"Cannot write {path}: its folder is read-only. Choose another place.")


def _make_folder(path: Path) -> Path:
    folder = Path(os.path.realpath(path)).parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    return folder


def write(path: Path, content: bytes, what: str) -> None:
    """Write the file of one output, whole or not at all. `what` names it, as "--csv" does."""
    claim(path, what)
    _make_folder(path)
    with whole_file(path, replace=True) as draft:
        draft.write_bytes(content)


def echo_json(content: Any) -> None:
    """Print strict JSON."""
    click.echo(json.dumps(content, indent=2, allow_nan=False))
