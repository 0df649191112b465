"""`samplescope plan`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
import pandas as pd

from samplescope.cli import grid, options, output, pilot, studies
from samplescope.engine import inquiry
from samplescope.engine.executors import Where
from samplescope.engine.grid import is_several
from samplescope.engine.study import Study
from samplescope.families.regression.checks import ask_checks
from samplescope.families.regression.justification import ask_justification, of_a_regression
from samplescope.families.regression.tested import TestedRegression
from samplescope.results import planning
from samplescope.results.grid_charts import grid_chart, heat_maps
from samplescope.results.plan import Plan
from samplescope.results.plan_chart import plan_chart
from samplescope.results.plan_grid import PlanGrid
from samplescope.results.planner import DEFAULT_MAX_TRIALS, DEFAULT_PRECISION

_AIMS = ("epsilon", "f1", "at_most", "at_least", "success_rate", "power")


@click.command(cls=studies.StudyCommand)
@grid.file_argument
@click.option("--power", metavar="VALUES", help="The chance of detecting the effect, such as 0.8.")
@click.option("--metric", help="The score that the target is about, such as tv, kl or recall.")
@click.option("--at-most", metavar="VALUES", help="The largest score that counts as a success.")
@click.option("--at-least", metavar="VALUES", help="The smallest score that counts as a success.")
@click.option(
    "--epsilon", metavar="VALUES", help="Short for --metric tv --at-most. [default: 0.05]"
)
@click.option("--f1", metavar="VALUES", help="Short for --metric f1 --at-least.")
@click.option("--exact", is_flag=True, help="Ask for a network's whole skeleton, with no mistake.")
@click.option(
    "--success-rate",
    metavar="VALUES",
    help="The share of simulated trials that must meet the target. [default: 0.9, or for a "
    "test's power 0.8]",
)
@click.option(
    "--precision",
    type=float,
    default=DEFAULT_PRECISION,
    help="How closely to find n. At 0.04, trials are added until its 95% interval is n ± 4%.",
)
@click.option("--max-n", type=int, help="The sample size at which to give up. [default: a million]")
@click.option(
    "--max-trials",
    type=int,
    default=DEFAULT_MAX_TRIALS,
    help="The number of trials at which a search stops, even if its interval is still too wide.",
)
@output.file_options
@click.option(
    "--against",
    help="The setting that n is plotted and fitted against. [default: the first that is varied]",
)
@click.option(
    "--heat-map",
    type=output.IMAGE,
    help=f"Draw n over the first two varied settings. {output.REPLACES}",
)
@click.option(
    "--report",
    type=output.PAGE,
    help=f"Write a regression's plan up for a grant or an ethics form. {output.REPLACES}",
)
@options.as_json
@pilot.regression_options
@pilot.skeleton_options
@grid.grid_options
def plan(file: Path | None, **given: Any) -> None:
    """Find how many samples it takes.

    A setting with several values, as in --k 5,10, is varied. FILE is a pilot table to plan from, or
    a TOML file of these same options.
    """
    fitted, facts = pilot.pilot_study(file, given)
    study, vary = studies.study_and_grid(given, fitted)
    aims = {n: grid.numbers(given[n]) for n in _AIMS if given[n] is not None}
    keywords: dict[str, Any] = {
        name: values[0] if len(values) == 1 else values for name, values in aims.items()
    }
    keywords |= {name: given[name] for name in ("metric", "exact")}
    if given["estimators"] and len(study.estimators) > 1:
        keywords["estimator"] = [each.key for each in study.estimators]
    varied = len(vary) + sum(map(is_several, keywords.values()))
    for name, needs in [("against", 1), ("heat_map", 2)]:
        if given[name] and varied < needs:
            flag = name.replace("_", "-")
            raise click.UsageError(f"--{flag} needs {needs} varied setting(s), as in --k 5,10.")
    if given["report"]:
        of_a_regression(study)
        if varied:
            raise click.UsageError("--report is about one plan. Give each option one value.")
    if given["against"]:
        usable = PlanGrid(planning.plan_setup(study, keywords, 0, vary), []).numeric()
        if given["against"] not in usable:
            raise click.UsageError(f"--against must be one of {', '.join(usable)}.")
    keywords |= {name: given[name] for name in ("precision", "max_n", "max_trials")}
    with grid.running(given) as shared:
        answer = planning.plan(study, **keywords, **shared, **vary)
        if isinstance(answer, PlanGrid):
            _report_grid(answer, facts, given)
        else:
            _report(answer, study, facts, given, shared["executor"])


def _report(
    answer: Plan, study: Study, facts: dict[str, Any], given: Mapping[str, Any], executor: Where
) -> None:
    seed, content, text = given["seed"], answer.to_dict(), str(answer)
    checks = inquiry.answer(ask_checks(study, answer.target, answer.n, seed), executor, None)
    if checks.sentences:
        assert isinstance(study, TestedRegression)
        content["checks"] = checks.to_dict()
        said = [answer.finding, study.hopeless, study.in_plain_terms, *checks.sentences]
        said.append(study.assumption)
        text = "\n".join(filter(None, said))
    pilot.echo(content, text, facts, given["as_json"])
    if given["report"]:
        search = given["precision"], given["max_n"]
        write_up = ask_justification(of_a_regression(study), answer.target, seed, *search)
        page = inquiry.answer(write_up, executor, None).to_html()
        output.write(given["report"], page.encode(), "--report")
    output.write_tables(given, pd.DataFrame([answer.to_row()]), answer.rows)
    _say_whose_rows(answer, given)
    if given["plot"]:
        output.write_chart(given["plot"], plan_chart(answer), "--plot")


def _report_grid(answer: PlanGrid, facts: dict[str, Any], given: Mapping[str, Any]) -> None:
    summary, against = answer.summary(), given["against"] or answer.numeric()[0]
    exponents = answer.compared.exponents(against)
    laws = "" if exponents.empty else f"\n\nFitted power laws\n{output.readable(exponents)}"
    content = _tables(answer, against)
    if answer.compared is not answer:
        content["compared"] = _tables(answer.compared, against)
    pilot.echo(content, f"{answer}{laws}", facts, given["as_json"])
    output.write_tables(given, summary, answer.rows)
    _say_whose_rows(answer.plans[0], given)
    if given["plot"]:
        output.write_chart(given["plot"], grid_chart(answer.compared, given["against"]), "--plot")
    if path := given["heat_map"]:
        charts = heat_maps(answer.compared)
        for i, chart in enumerate(charts, start=1):
            numbered = path.with_stem(f"{path.stem}_{i}") if len(charts) > 1 else path
            output.write_chart(numbered, chart, "--heat-map")


def _tables(grid: PlanGrid, against: str) -> dict[str, Any]:
    tables = {"plans": grid.summary(), "exponents": grid.laws(against)}
    return {name: output.json_ready(table) for name, table in tables.items()}


def _say_whose_rows(answer: Plan | None, given: Mapping[str, Any]) -> None:
    if given["rows"] and answer and (keys := list(answer.by_estimator)):
        click.echo(
            f"{given['rows']} holds the trials of {keys[0]} alone. "
            f"For them all, add --estimators {','.join(keys)}.",
            err=True,
        )
