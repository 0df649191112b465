"""Options that several commands share."""

import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

from samplescope.settings.vocabulary import typed

Command = TypeVar("Command", bound=Callable[..., Any])


class Rare(click.Option):
    """An option that a study's command lists only for --help-all."""


rare = partial(click.option, cls=Rare)


class Output(click.Path):
    """A file to write, whose ending is checked before a long run and not after it."""

    def __init__(self, *suffixes: str) -> None:
        super().__init__(dir_okay=False, writable=True, path_type=Path)
        self._suffixes = suffixes

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if Path(value).suffix.lower() not in self._suffixes:
            self.fail(f"the name must end in {' or '.join(self._suffixes)}.", param, ctx)
        return super().convert(value, param, ctx)


IMAGE = Output(".png", ".svg", ".pdf")


def together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Return one decorator that adds several options, in this order."""

    def add(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return add


def as_flag(name: str, value: object = None) -> str:
    """Write an option as on the command line, for a message."""
    flag = f"--{name.replace('_', '-')}"
    return flag if value is None or value is True else f"{flag} {shlex.quote(typed(value))}"


def names_in(text: str | None) -> list[str] | None:
    """Split a comma-separated option."""
    return None if text is None else [name.strip() for name in text.split(",") if name.strip()]


as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
plugin = click.option(
    "--plugin",
    "plugins",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python file with a study, law or estimator of your own.",
)
of_reading = together(
    rare("--decimal", metavar="MARK", help="A point or a comma, for numbers such as 1,234."),
    rare("--sheet", help="Which sheet of a workbook. [default: the first with a table]"),
    rare("--charset", help="Such as cp1251, unless it is UTF-8, UTF-16 or Windows-1252."),
    rare("--na-values", help="Further cells that mean missing. age=99 is for one column."),
    rare("--not-missing", help="Cells such as NA or - that are levels, and not gaps."),
    rare(
        "--spellings",
        default="auto",
        help="Whether levels that look alike, such as Town and town, are one level (merge) or two "
        "(exact). auto keeps apart only codes such as 0117 and 117, or Aa and aa.",
    ),
)
of_a_fit = together(
    click.option("--response", metavar="COLUMN", help="The table's column to explain, or several."),
    click.option("--formula", help="The model in R's notation: 'y ~ x + log(z) + x:group'."),
    rare("--covariates", help="Columns with commas between. [default: all but IDs]"),
    rare(
        "--cluster",
        default="auto",
        help="The column whose equal values mark rows that belong together, or none. auto is one "
        "that is named as an ID and repeats.",
    ),
    rare(
        "--lower",
        default="auto",
        help="The value that means 'this or less', a column of such limits, or none. auto is where "
        "the rows pile up. With several responses, one for all or one for each.",
    ),
    rare("--upper", default="auto", help="The same for 'this or more', with one response."),
    rare(
        "--censored",
        help="A column that flags the rows whose value is only a limit: 1 or < for 'this or less', "
        "> for 'this or more'.",
    ),
    rare("--no-intercept", is_flag=True, help="Fit the table with no constant."),
    rare("--categorical", help="Columns of numbers to turn into dummies."),
    of_reading,
)
of_a_pilot = together(
    of_a_fit,
    click.option("--term", help="The table's coefficient to detect. --effect gives its size."),
    rare("--method", help="Use a categorical table's skeleton, as this method learns it."),
    rare("--columns", help="With --method: the columns to use. [default: all]"),
    rare("--bins", help="With --method: cut columns of numbers into this many groups."),
    rare("--missing", help="With --method: drop a row with a gap, or make the gap a state."),
)
of_a_run = together(
    rare("--seed", type=int, default=0, help="Fixes the random data, so that a run repeats."),
    rare(
        "--set",
        "parts",
        multiple=True,
        metavar="KEY=VALUES",
        help="A setting of a chosen law or estimator, as in sparse.density=0.1,0.5.",
    ),
    rare("--workers", type=int, help="How many processes to run here. [default: all cores]"),
    rare("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)
of_results = together(
    click.option("--csv", type=Output(".csv"), help="Write the summary as CSV."),
    rare("--rows", type=Output(".csv"), help="Write every trial as CSV."),
    click.option("--plot", type=IMAGE, help="Draw the result as PNG, SVG or PDF."),
    click.option("--plot-size", metavar="W,H", default="7,5", help="In inches."),
)
of_files = together(
    click.option(
        "--out",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Save every trial here. The same command resumes from it.",
    ),
    of_results,
)
