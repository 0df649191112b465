"""The study that a command makes of a pilot table."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from samplescope.cli import options
from samplescope.cli.fit import fit_file, fit_options
from samplescope.engine.study import Study
from samplescope.families.networks.skeleton import SkeletonSettings, learn_skeleton

_OF_A_FIT = (
    *("response", "formula", "covariates", "lower", "upper", "censored"),
    *("intercept", "categorical", "cluster", "term"),
)
_OF_A_SKELETON = ("method", "columns", "bins", "missing")

regression_options = options.together(
    fit_options,
    click.option(
        "--term",
        help="The table's coefficient, or whole factor, to detect or to pin down. The model "
        "follows the response unless --model names one. --effect, --odds-ratio or --rate-ratio "
        "replaces the fitted effect.",
    ),
)
skeleton_options = options.together(
    click.option(
        "--method", help="Plan for a categorical table's skeleton, learned by this method."
    ),
    click.option("--columns", help="With --method: the columns to use. [default: all]"),
    click.option("--bins", help=f"With --method. {SkeletonSettings.param.bins.doc}"),
    click.option("--missing", help=f"With --method. {SkeletonSettings.param.missing.doc}"),
)


def pilot_study(file: Path | None, given: dict[str, Any]) -> tuple[Study | None, dict[str, Any]]:
    """Return a table's study and what to print of the table. Its --model is taken from `given`."""
    source, method = click.get_current_context().get_parameter_source, given.get("method")
    names = (name for name in (*_OF_A_FIT, *_OF_A_SKELETON) if name in given)
    used = [name for name in names if source(name) != ParameterSource.DEFAULT]
    if file is None:
        if used:
            raise click.UsageError(f"--{used[0]} describes a table. Name its file as well.")
        return None, {}
    if stray := [name for name in used if (name in _OF_A_SKELETON) != bool(method)]:
        relation = "does not go with" if method else "needs"
        raise click.UsageError(f"--{stray[0]} {relation} --method.")
    found: Any
    if method:
        reading = options.reading(given) | {"seed": given["seed"]}
        settings = options.parsed(SkeletonSettings, given)
        columns = options.names_in(given["columns"])
        found = learn_skeleton(file, columns=columns, **reading, **settings)
        study, have = found.study(), found.n_used
    else:
        found = fit_file(str(file), given)
        for name in ("effect", "odds_ratio", "rate_ratio", "alpha", "alternative"):
            if given[name] is not None and given["term"] is None:
                flag = options.as_flag(name, None)
                raise click.UsageError(f"{flag} is about one term. Name it with --term.")
        study, given["model"] = found.study(given["term"]), None
        have = found.data.recruited
    unit = study.sampling_unit.name if not method else "rows"
    return study, {"n_have": have, "unit": unit, "notes": [found.assumption, *found.notes]}


def echo(content: dict[str, Any], text: str, facts: dict[str, Any], as_json: bool) -> None:
    """Print an answer, with the facts of any table that it is about."""
    if as_json:
        options.echo_json({**content, **facts})
    else:
        lead = f"You have {facts['n_have']:,} {facts['unit']}. " if facts else ""
        for note in facts.get("notes", []):
            text += "" if note in text else f"\n{note}"
        click.echo(lead + text)
