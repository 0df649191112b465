"""What the commands make of a table: a fit, a skeleton, or the study of either."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import click
from click.core import ParameterSource

import samplescope as ss
from samplescope.cli.options import as_flag, names_in
from samplescope.cli.output import echo_json
from samplescope.cli.studies import TABLE_OPTIONS, offer
from samplescope.families.networks.skeleton import SkeletonSettings
from samplescope.families.regression.pilot.reading.censoring import limit_from_text
from samplescope.settings.text import parse
from samplescope.tables.options import ReadOptions, cells_from_text

_OF_READING = [field.name for field in dataclasses.fields(ReadOptions)]
_OF_A_SKELETON = ("method", "columns", "bins", "missing")


def fit(given: Mapping[str, Any]) -> None:
    """Print a table's fit."""
    found = _fitted(given)
    if given["as_json"]:
        echo_json(found.to_dict())
    else:
        click.echo(found.summary())


def skeleton(given: Mapping[str, Any]) -> None:
    """Print a table's skeleton."""
    found, resamples = _learned(given, offer().texts), given["bootstrap"]
    content, text = found.to_dict(), str(found)
    if resamples is not None:
        frequencies = found.edge_frequencies(resamples)
        content |= {"edge_frequencies": frequencies.to_dict("records"), "resamples": resamples}
        text += f"\n\n{frequencies.to_string(index=False)}"
    if given["as_json"]:
        echo_json(content)
    else:
        click.echo(text)


def pilot_study(given: Mapping[str, Any]) -> tuple[ss.Study | None, dict[str, Any]]:
    """Return the study of any table that a command is given, and what to print of that table."""
    source, texts = click.get_current_context().get_parameter_source, offer().texts
    used = [n for n in TABLE_OPTIONS if n in given and source(n) != ParameterSource.DEFAULT]
    if given["file"] is None:
        if used:
            raise click.UsageError(f"{as_flag(used[0])} describes a table. Name its file as well.")
        return None, {}
    if given["study"]:
        raise click.UsageError(
            f"{given['file']} is taken for a table, which makes a study of its own. Leave out "
            "--study or, if it belongs to an option, put that option's whole value in quotes."
        )
    if offer().own:
        raise click.UsageError("A table makes a study of its own. Leave out the plug-in's.")
    method = given["method"]
    for name in used:
        if name not in _OF_READING and (name in _OF_A_SKELETON) != bool(method):
            raise click.UsageError(
                f"{as_flag(name)} {'cannot go with' if method else 'needs'} --method."
            )
    found: ss.Skeleton | ss.Fit
    study: ss.Study
    if method:
        own = {name: str(given[name]) for name in (*_OF_A_SKELETON, "seed") if given[name]}
        found = _learned(given, texts | own)
        study, have, unit = found.study(), found.n_used, "rows"
    else:
        found = _fitted({**given, "model": texts.pop("model", None)})
        study, have, unit = found.study(given["term"]), found.data.recruited, found.data.unit.name
    return study, {"n_have": have, "unit": unit, "notes": [found.assumption, *found.notes]}


def _fitted(given: Mapping[str, Any]) -> ss.Fit:
    if not (given["response"] or given["formula"]):
        raise click.UsageError("Name the table's response with --response, or give a --formula.")
    lower = [limit_from_text(text) for text in given["lower"].split(",")]
    return ss.fit(
        str(given["file"]),
        names_in(given["response"]) or [],
        names_in(given["covariates"]),
        lower if len(lower) > 1 else lower[0],
        limit_from_text(given["upper"]),
        model=given["model"],
        cluster=given["cluster"],
        formula=given["formula"],
        censored=names_in(given["censored"]),
        intercept=not given["no_intercept"],
        robust=given.get("robust", False),
        categorical=names_in(given["categorical"]) or [],
        **reading(given),
    )


def _learned(given: Mapping[str, Any], texts: Mapping[str, str]) -> ss.Skeleton:
    declared = SkeletonSettings.declared()
    settings = {name: parse(declared[name], texts[name]) for name in texts.keys() & declared.keys()}
    columns = names_in(given["columns"])
    return ss.learn_skeleton(given["file"], columns=columns, **reading(given), **settings)


def reading(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the keywords that say how a table is written."""
    lists = {
        n: cells_from_text(given[n]) for n in ("na_values", "not_missing") if given[n] is not None
    }
    return {name: given[name] for name in _OF_READING} | lists
