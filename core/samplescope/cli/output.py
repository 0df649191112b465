"""What commands print and write."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click
import pandas as pd

from samplescope.charts.spec import Chart
from samplescope.cli import options
from samplescope.errors import FileError
from samplescope.experiments.results import records


class _Output(click.Path):
    """A file's name, whose ending is checked before a long run and not after it."""

    def __init__(self, *suffixes: str) -> None:
        super().__init__(dir_okay=False, writable=True, path_type=Path)
        self._suffixes = suffixes

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if Path(value).suffix.lower() not in self._suffixes:
            self.fail(f"the name must end in {' or '.join(self._suffixes)}.", param, ctx)
        return super().convert(value, param, ctx)


class _Saved(click.Path):
    """The file of a run, whose name must not be one that the other outputs could overwrite."""

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if Path(value).suffix.lower() in (".csv", ".png", ".svg"):
            self.fail(
                "it holds JSON Lines: call it run.jsonl, and see --csv and --plot.", param, ctx
            )
        return super().convert(value, param, ctx)


IMAGE = _Output(".png", ".svg")

file_options = options.together(
    click.option(
        "--out",
        type=_Saved(dir_okay=False, path_type=Path),
        help="Save every row here as it arrives. The same command resumes from it.",
    ),
    click.option("--csv", type=_Output(".csv"), help="Write the summary as CSV."),
    click.option("--rows", type=_Output(".csv"), help="Write every trial as CSV."),
    click.option("--plot", type=IMAGE, help="Draw the result as PNG or SVG."),
)


def prepare(given: Mapping[str, Any], source: Path | None) -> None:
    """Before a run, make the outputs' folders, and see that none would overwrite another file."""
    taken = {source.resolve(): "the table to read"} if source else {}
    for name in ("out", "csv", "rows", "plot", "heat_map"):
        if path := given.get(name):
            flag = f"--{name.replace('_', '-')}"
            if (other := taken.setdefault(path.resolve(), flag)) != flag:
                raise FileError(
                    f"{flag} would overwrite {path}, which is {other}. Choose another name."
                )
            with _writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def write(path: Path, content: bytes) -> None:
    """Write a file, making its folder if need be."""
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def write_tables(given: Mapping[str, Any], summary: pd.DataFrame, rows: pd.DataFrame) -> None:
    """Write whichever of --csv and --rows were asked for."""
    for name, table in [("csv", summary), ("rows", rows)]:
        if given[name]:
            write(given[name], table.to_csv(index=False).encode())


def write_chart(path: Path, chart: Chart) -> None:
    """Write an image of the kind that the name's ending says."""
    from samplescope.images import to_image

    write(path, to_image(chart, path.suffix[1:].lower()))


def readable(table: pd.DataFrame) -> str:
    """Lay a table out for a terminal."""
    return table.to_string(index=False, float_format="{:.4g}".format, na_rep="–")


def json_ready(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return a table's rows, with None for any number that is not finite."""
    return [
        {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in row.items()}
        for row in records(table)
    ]
