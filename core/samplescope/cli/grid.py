"""The options of `sweep` and `plan` that say where a run goes, and with what seed."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click
import param
from click.core import ParameterSource

from samplescope.cli import config, options, output
from samplescope.settings.text import parse


def _file(context: click.Context, _: click.Parameter, path: Path | None) -> Path | None:
    if path is None:
        return None
    if path.suffix.lower() != config.SUFFIX:
        output.reads(path, "the table to read")
        return path
    output.reads(path, "the file of options")
    config.use_config(context, path)
    return None


file_argument = click.argument(
    "file", required=False, type=click.Path(path_type=Path), is_eager=True, callback=_file
)
grid_options = options.together(
    click.option(
        "--seed", type=int, default=0, help="Fixes the random data, so that a run can be repeated."
    ),
    click.option(
        "--study",
        metavar="NAME",
        help="Which study to run: generative, network, regression, discrete, uniformity or a "
        "plug-in's. [default: the plug-in's, or else the one whose settings are given]",
    ),
    click.option(
        "--set",
        "parts",
        multiple=True,
        metavar="KEY=VALUES",
        help="A setting of a chosen law or estimator, as in sparse.density=0.1,0.5.",
    ),
    options.plugin,
    click.option(
        "--workers",
        type=int,
        help="How many processes to run on this machine. [default: all cores]",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)


def numbers(text: str) -> list[Any]:
    """Split a list of numbers. What does not parse is left for validation to name."""
    return [parse(param.Number(), item) for item in options.names_in(text) or []]


@contextlib.contextmanager
def running(given: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield the keywords that `sweep` and `plan` share, and say what Ctrl-C leaves behind."""
    output.prepare(given)
    places = [name for name in ("scheduler", "workers") if given[name] is not None]
    typed = click.get_current_context().get_parameter_source
    places = [name for name in places if typed(name) == ParameterSource.COMMANDLINE] or places
    if len(places) > 1:
        raise click.UsageError("Give --workers or --scheduler, not both.")
    where = given[places[0]] if places else None
    try:
        yield {"seed": given["seed"], "executor": where, "path": given.get("out")}
    except KeyboardInterrupt as stop:
        for so_far in getattr(stop, "__notes__", []):
            click.echo(f"\n{so_far}", err=True)
        hint = " With --out a run can resume." * ("out" in given)
        kept = f" The same command goes on from {given['out']}." if given.get("out") else hint
        click.echo(f"\nStopped.{kept}", err=True)
        raise click.exceptions.Exit(130) from None
