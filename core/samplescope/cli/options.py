"""Options that several commands share, and options made from declared settings."""

import json
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

from samplescope.experiments.settings import Settings
from samplescope.experiments.text import as_text, parse

Command = TypeVar("Command", bound=Callable[..., Any])

as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def table_options(command: Command) -> Command:
    """Add the options that say how to read a table."""
    decimal = click.option("--decimal", type=click.Choice([".", ","]), help="If it is ambiguous.")
    return decimal(click.option("--sheet", help="Which sheet of a workbook.")(command))


def setting_options(
    *classes: type[Settings], without: Iterable[str] = ()
) -> Callable[[Command], Command]:
    """Add an option, given as text and None when absent, for each setting of the classes."""
    declared = {name: p for cls in reversed(classes) for name, p in cls.declared().items()}

    def add(command: Command) -> Command:
        for name, parameter in reversed(declared.items()):
            if name not in without:
                text = f"{parameter.doc} [default: {as_text(parameter.default)}]"
                flag = f"--{name.replace('_', '-')}"
                command = click.option(flag, name, metavar="VALUE", help=text)(command)
        return command

    return add


def parsed(cls: type[Settings], options: dict[str, Any]) -> dict[str, Any]:
    """Return the values of those of a class's settings that were given."""
    declared = cls.declared()
    return {
        n: parse(declared[n], text)
        for n, text in options.items()
        if n in declared and text is not None
    }


def names_in(text: str | None) -> list[str] | None:
    """Split a comma-separated option."""
    return None if text is None else [name.strip() for name in text.split(",") if name.strip()]


def echo_json(content: Any) -> None:
    """Print strict JSON."""
    click.echo(json.dumps(content, indent=2, allow_nan=False))
