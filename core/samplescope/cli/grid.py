"""The options of `sweep` and `plan` that describe a study, its grid and where it runs."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click
import param
from click.core import ParameterSource

from samplescope.cli import config, options, output
from samplescope.engine.grid import owner_of, with_settings
from samplescope.engine.study import Study
from samplescope.errors import SettingError
from samplescope.families.generative.study import GenerativeStudy
from samplescope.families.networks.bif import read_bif
from samplescope.families.networks.study import NetworkStudy
from samplescope.plugins import load_plugin
from samplescope.settings.base import Choices
from samplescope.settings.text import parse

SETTINGS = GenerativeStudy.declared() | NetworkStudy.declared()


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
    click.option("--seed", type=int, default=0, help="Draws the data."),
    options.setting_options(GenerativeStudy, NetworkStudy),
    click.option(
        "--set",
        "parts",
        multiple=True,
        metavar="KEY=VALUES",
        help="A setting of a chosen law or estimator, as in sparse.density=0.1,0.5.",
    ),
    options.plugin,
    click.option("--workers", type=int, help="How many local processes. [default: all cores]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)


def numbers(text: str) -> list[Any]:
    """Split a list of numbers. What does not parse is left for validation to name."""
    return [parse(param.Number(), item) for item in options.names_in(text) or []]


def study_and_grid(
    given: Mapping[str, Any], study: Study | None = None
) -> tuple[Study, dict[str, Any]]:
    """Return the study with the settings that have one value, and those that have several."""
    for path in given["plugins"]:
        output.reads(path, "a plug-in")
        load_plugin(path)
    # In a fixed order, so that a run resumes however its options are arranged.
    texts = {name: given[name] for name in SETTINGS if given[name] is not None}
    if study is None:
        study = (
            GenerativeStudy()
            if texts.keys() <= GenerativeStudy.declared().keys()
            else NetworkStudy()
        )
    texts |= dict(
        part.partition("=")[::2]
        for part in sorted(given["parts"], key=lambda part: part.partition("=")[0])
    )
    vary = {}
    # An option must be chosen before its own settings can be.
    for key in sorted(texts, key=lambda key: "." in key):
        values = _values(study, key, texts[key])
        if len(values) == 1:
            study = with_settings(study, {key: values[0]})
        else:
            vary[key] = values
    return study, vary


def _values(study: Study, key: str, text: str) -> list[Any]:
    if key in SETTINGS and key not in study.declared():
        flag = f"--{key.replace('_', '-')}"
        raise SettingError(f"{flag} does not apply to a {study.family} study. Leave it out.")
    parameter = owner_of(study, key).declared()[key.rpartition(".")[2]]
    if isinstance(parameter, Choices):
        return [parse(parameter, text)]
    items = options.names_in(text) or []
    if key == "network":
        return [_network(item) if "." in item else item for item in items]
    return [parse(parameter, item) for item in items]


def _network(path: str) -> Any:
    output.reads(path, "a network to read")
    return read_bif(path)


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
        yield {"seed": given["seed"], "executor": where, "path": given["out"]}
    except KeyboardInterrupt as stop:
        for so_far in getattr(stop, "__notes__", []):
            click.echo(f"\n{so_far}", err=True)
        kept = f"The same command goes on from {given['out']}."
        click.echo(
            f"\nStopped. {kept if given['out'] else 'With --out a run can resume.'}", err=True
        )
        raise click.exceptions.Exit(130) from None
