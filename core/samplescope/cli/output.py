"""What commands print and write."""

import contextlib
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
import pandas as pd

from samplescope.charts.marks import Chart
from samplescope.cli import options
from samplescope.engine.whole_file import whole_file
from samplescope.errors import FileError
from samplescope.results.report import inert
from samplescope.results.sweep_result import records

OUTPUTS = ("out", "csv", "rows", "plot", "heat_map", "report")
REPLACES = "Replaces any file of that name."


class _Output(click.Path):
    """A file's name, whose ending is checked before a long run and not after it."""

    def __init__(self, *suffixes: str) -> None:
        super().__init__(dir_okay=False, writable=True, path_type=Path)
        self._suffixes = suffixes

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if Path(value).suffix.lower() not in self._suffixes:
            self.fail(f"the name must end in {' or '.join(self._suffixes)}.", param, ctx)
        return super().convert(value, param, ctx)


IMAGE = _Output(".png", ".svg")
PAGE = _Output(".html", ".htm")

file_options = options.together(
    click.option(
        "--out",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Save every row here as it arrives. The same command resumes from it.",
    ),
    click.option("--csv", type=_Output(".csv"), help=f"Write the summary as CSV. {REPLACES}"),
    click.option("--rows", type=_Output(".csv"), help=f"Write every trial as CSV. {REPLACES}"),
    click.option("--plot", type=IMAGE, help=f"Draw the result as PNG or SVG. {REPLACES}"),
)


def reads(path: str | Path, what: str) -> None:
    """Note a file that the command reads, so that nothing is written over it."""
    _files().append((Path(path), what))
    with contextlib.suppress(RuntimeError):  # a name that only looks like a home folder
        _files().append((Path(path).expanduser(), what))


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
    named = {f"--{name.replace('_', '-')}": given.get(name) for name in OUTPUTS}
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


def write_table(path: Path, table: pd.DataFrame, what: str) -> None:
    """Write a table as CSV."""
    write(path, inert(table).to_csv(index=False).encode(), what)


def write_tables(given: Mapping[str, Any], summary: pd.DataFrame, rows: pd.DataFrame) -> None:
    """Write whichever of --csv and --rows were asked for."""
    for name, table in [("csv", summary), ("rows", rows)]:
        if given[name]:
            write_table(given[name], table, f"--{name}")


def write_chart(path: Path, chart: Chart, what: str) -> None:
    """Write an image of the kind that the name's ending says."""
    from samplescope.charts.images import to_image

    write(path, to_image(chart, path.suffix[1:].lower()), what)


def readable(table: pd.DataFrame) -> str:
    """Lay a table out for a terminal."""
    return table.to_string(index=False, float_format="{:.4g}".format, na_rep="–")


def json_ready(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return a table's rows, with None for any number that is not finite."""
    return [
        {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in row.items()}
        for row in records(table)
    ]
