"""What the lines of a saved sweep or plan hold. The format is described in docs/saved-files.md."""

import functools
import math
import platform
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from samplescope.engine.names import ROW_KEYS
from samplescope.engine.seeding import Purpose, rng_at
from samplescope.engine.storage import journal
from samplescope.engine.storage.journal import Entry
from samplescope.engine.storage.setup import Setup
from samplescope.engine.storage.whole_file import whole_file
from samplescope.engine.trials import Row
from samplescope.errors import FileError, SettingError

FORMAT = "samplescope"
VERSION = 3
ROWS_PER_LINE = 1000
_OTHER_FORMATS = (
    *(".csv", ".tsv", ".xlsx", ".parquet", ".gz", ".zip"),
    *(".png", ".svg", ".pdf", ".jpg", ".jpeg", ".html"),
)
_SIGNATURE = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"format"\s*:\s*"%b"' % FORMAT.encode())
DRAWS = 2000  # enough to reach the rarer branches of a rejection sampler


@dataclass
class SavedRun:
    """All that a file holds, or would hold."""

    setup: Setup
    runs: list[Entry] = field(default_factory=list)
    """What each run asked for, and its library versions."""

    rows: list[Row] = field(default_factory=list)
    answers: dict[int, Entry] = field(default_factory=dict)
    """For plans: the last run's answer at each point, by its number."""


def header(setup: Setup) -> Entry:
    """Return the first line."""
    return {"format": FORMAT, "version": VERSION} | setup.to_dict()


def new_run(setup: Setup, **asked: Any) -> Entry:
    """Describe a run that starts now, with the versions of all that its rows depend on."""
    libraries = {name: version(name) for name in ("samplescope", "numpy", "scipy")}
    libraries["python"] = platform.python_version()
    options = (option for point in setup.points for option in point.study.options())
    libraries |= {name: version(name) for name in sorted({n for o in options for n in o.libraries})}
    return asked | {"libraries": libraries, "streams": stream_fingerprint()}


def rows_entry(rows: Iterable[Row]) -> Entry:
    """Return a line of rows, with "inf", "-inf" and "nan" for the numbers that JSON lacks."""

    def plain(value: Any) -> Any:
        return str(value) if isinstance(value, float) and not math.isfinite(value) else value

    return {"rows": [{name: plain(value) for name, value in row.items()} for row in rows]}


def check_name(path: str | PathLike[str]) -> None:
    """Refuse to give a new file the name of a picture or of a table."""
    if Path(path).suffix.lower() in _OTHER_FORMATS and not Path(path).exists():
        raise FileError(
            f"A saved run holds JSON Lines, so call it run.jsonl, and not {Path(path).name}. For a "
            "picture or a table, see plot() and summary(), or the command's --plot and --csv."
        )


def write(record: SavedRun, path: str | PathLike[str]) -> None:
    """Write a whole run to a file that does not exist yet."""
    check_name(path)
    with whole_file(path, replace=False) as draft, draft.open("wb") as file:
        file.writelines(map(journal.encode, _entries(record)))


def _entries(record: SavedRun) -> Iterator[Entry]:
    yield header(record.setup)
    yield from ({"run": run} for run in record.runs)
    for start in range(0, len(record.rows), ROWS_PER_LINE):
        yield rows_entry(record.rows[start : start + ROWS_PER_LINE])
    yield from ({"point": point, "answer": answer} for point, answer in record.answers.items())


def read(file: BinaryIO, name: str) -> tuple[SavedRun, int]:
    """Return a file's record, and how many of its bytes are whole lines."""
    (first, *entries), size = journal.decode(_first_line(file, name), file, name)
    try:
        record = SavedRun(Setup.from_dict(first))
        for entry in entries:
            _add(record, entry)
    except SettingError as error:
        raise FileError(
            f"{name} needs something that is not here: {error} If it is a plug-in, load that first."
        ) from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise FileError(f"{name} is damaged ({error!r}). Restore it from a copy.") from None
    return record, size


def _first_line(file: BinaryIO, name: str) -> bytes:
    """Read the header, but no more than the start of a file that is something else."""
    line = file.readline(100)
    if not _SIGNATURE.match(line):
        raise FileError(
            f"{name} is not a saved sweep or plan, or another program has rewritten it. "
            "Choose another file."
        )
    if not line.endswith(b"\n"):
        line += file.readline()
    found = journal.peek(line).get("version")
    if isinstance(found, int) and found > VERSION:
        raise FileError(
            f"{name} has format version {found}, and this SampleScope reads up to {VERSION}. "
            "Upgrade SampleScope."
        )
    return line


def _add(record: SavedRun, entry: Mapping[str, Any]) -> None:
    if "run" in entry:
        record.runs.append(dict(entry["run"]))
        record.answers.clear()
    elif "answer" in entry:
        record.answers[entry["point"]] = dict(entry["answer"])
    else:
        keys = [*record.setup.varied, *ROW_KEYS]
        record.rows += [
            {name: row[name] for name in keys}
            | {name: float(value) for name, value in row.items() if name not in keys}
            for row in entry["rows"]
        ]


@functools.cache
def stream_fingerprint() -> str:
    """Return a digest of each kind of draw that the built-in studies make.

    Saved files hold it, so the draws listed here change only with the format's version.
    """
    rng = rng_at(0, Purpose.DATA, 1, 0)
    draws = [
        rng.random(DRAWS),
        rng.uniform(-1, 1, DRAWS),
        rng.integers(7, size=DRAWS),
        rng.integers(2**63, size=DRAWS),
        rng.permutation(DRAWS),
        rng.standard_normal(DRAWS),
        rng.standard_cauchy(DRAWS),
        rng.laplace(size=DRAWS),
        rng.dirichlet(np.ones(4), DRAWS).ravel(),
    ]
    # Single precision hides the last bits, in which processors differ.
    return f"{zlib.crc32(np.concatenate(draws).astype('<f4').tobytes()):08x}"
