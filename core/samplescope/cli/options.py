"""Options that several commands share, and options made from declared settings."""

import dataclasses
import json
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from samplescope.settings.base import Settings
from samplescope.settings.text import as_text, parse
from samplescope.settings.validation import Parameter, allowed
from samplescope.settings.vocabulary import typed
from samplescope.tables.options import SPELLINGS, Cells, ReadOptions, cells_from_text

Command = TypeVar("Command", bound=Callable[..., Any])

as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
plugin = click.option(
    "--plugin",
    "plugins",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python file that defines a study, a law of x or an estimator. May be repeated.",
)


def together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Return one decorator that adds several options, in this order."""

    def add(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return add


def _cells(context: click.Context, parameter: click.Parameter, text: str | None) -> Cells | None:
    return None if text is None else cells_from_text(text)


table_options = together(
    click.option(
        "--decimal",
        type=click.Choice([".", ","]),
        help="The decimal mark, for numbers such as 1,234 that could be either.",
    ),
    click.option("--sheet", help="Which sheet of a workbook. [default: the first with a table]"),
    click.option(
        "--charset",
        help="The character set, such as cp1251, unless it is UTF-8, UTF-16 or Windows-1252.",
    ),
    click.option(
        "--na-values",
        callback=_cells,
        help="Further cells that mean missing, with commas between. age=99 is for one column.",
    ),
    click.option(
        "--not-missing", callback=_cells, help="Cells such as NA or - that are levels, not gaps."
    ),
    click.option(
        "--spellings",
        type=click.Choice(SPELLINGS),
        default="auto",
        help="Whether levels that look alike, such as Town and town, are one level (merge) or two "
        "(exact). auto keeps apart only codes such as 0117 and 117, or Aa and aa.",
    ),
)


def reading(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values of `table_options`."""
    return {field.name: given[field.name] for field in dataclasses.fields(ReadOptions)}


def as_flag(name: str, value: object) -> str:
    """Write an option as on the command line, for a message."""
    flag = f"--{name.replace('_', '-')}"
    return flag if value is None else f"{flag} {shlex.quote(typed(value))}"


def setting_option(name: str, parameter: Parameter, hidden: bool = False) -> click.Option:
    """Return the option of a setting. Its value is text, or None when it is not given."""
    values, default = allowed(parameter), as_text(parameter.default)
    text = f"{parameter.doc or ''} {values[0].upper()}{values[1:]}. [default: {default}]"
    return click.Option(
        [as_flag(name, None), name], metavar="VALUE", help=text.strip(), hidden=hidden
    )


def parsed(cls: type[Settings], options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values of those of a class's settings that were given."""
    declared = cls.declared()
    return {
        n: parse(declared[n], text)
        for n, text in options.items()
        if n in declared and isinstance(text, str)
    }


def names_in(text: str | None) -> list[str] | None:
    """Split a comma-separated option."""
    return None if text is None else [name.strip() for name in text.split(",") if name.strip()]


def echo_json(content: Any) -> None:
    """Print strict JSON."""
    click.echo(json.dumps(content, indent=2, allow_nan=False))
