"""What the command for a learning curve does."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import click

import samplescope as ss
from samplescope.cli import output
from samplescope.cli.options import names_in
from samplescope.cli.simulate import write_charts, write_tables
from samplescope.cli.tables import reading


def learning_curve(given: Mapping[str, Any]) -> None:
    """Measure a table's learning curve, and print it with whatever was asked of it."""
    output.reads(given["file"], "the table to read")
    output.prepare(given)
    curve = ss.learning_curve(
        names_in(given["models"]),
        given["file"],
        given["response"],
        covariates=names_in(given["covariates"]),
        categorical=names_in(given["categorical"]) or [],
        executor=given["workers"],
        **{name: given[name] for name in ("scoring", "groups", "seed")},
        **reading(given),
    )
    questions = {"wanted": curve.rows_for, "forecast": curve.forecast}
    answers: dict[str, list[Any]] = {}
    try:
        for name, ask in questions.items():
            if given[name] is not None:
                answers[name] = [ask(given[name], model) for model in curve.models]
    except ss.SampleScopeError:
        click.echo(curve, err=True)  # the fits took time, and show what can be asked
        raise
    if given["half_width"] is not None:
        answers["test_size"] = [curve.test_size(given["half_width"])]
    if len(curve.models) > 1:
        answers["test_size_to_compare"] = [curve.test_size_to_compare()]
    if given["as_json"]:
        output.echo_json(
            curve.to_dict() | {k: [a.to_dict() for a in v] for k, v in answers.items()}
        )
    else:
        report, said = curve.report(), [each.sentence for some in answers.values() for each in some]
        click.echo(replace(report, facts=list(dict.fromkeys([*said, *report.facts]))))
    write_tables(given, curve.summary(), curve.rows)
    if given["plot"]:
        write_charts(given, "plot", curve.chart(given["wanted"]))
