"""Options that several commands share, and options made from declared settings."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from samplescope.experiments.settings import Settings
from samplescope.experiments.text import as_text, parse
from samplescope.experiments.validation import Parameter, allowed

Command = TypeVar("Command", bound=Callable[..., Any])

as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
plugin = click.option(
    "--plugin",
    "plugins",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python file with further laws of x or estimators.",
)


def together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Return one decorator that adds several options, in this order."""

    def add(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return add


table_options = together(
    click.option("--decimal", type=click.Choice([".", ","]), help="If it is ambiguous."),
    click.option("--sheet", help="Which sheet of a workbook."),
)


def setting_options(*classes: type[Settings]) -> Callable[[Command], Command]:
    """Add an option, given as text and None when absent, for each setting of the classes."""
    declared: dict[str, Parameter] = {}
    for cls in classes:
        declared |= {name: p for name, p in cls.declared().items() if name not in declared}
    return together(*(_setting_option(name, parameter) for name, parameter in declared.items()))


def _setting_option(name: str, parameter: Parameter) -> Callable[[Any], Any]:
    values = allowed(parameter)
    text = (
        f"{parameter.doc} {values[0].upper()}{values[1:]}. [default: {as_text(parameter.default)}]"
    )
    return click.option(f"--{name.replace('_', '-')}", name, metavar="VALUE", help=text)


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
