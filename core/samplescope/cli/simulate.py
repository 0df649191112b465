"""What the commands that run trials do: sweep, plan and power."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

import click
import pandas as pd
import param
from click.core import ParameterSource

import samplescope as ss
from samplescope.charts.images import checked_size, to_image
from samplescope.charts.marks import Chart
from samplescope.cli import output
from samplescope.cli.options import as_flag, names_in
from samplescope.cli.studies import study_and_grid
from samplescope.cli.tables import pilot_study
from samplescope.engine.execution.executors import Where
from samplescope.engine.execution.runner import answer
from samplescope.errors import SettingError, TrialError
from samplescope.planning.plans.grid_table import numeric
from samplescope.planning.plans.plan import plan_setup
from samplescope.planning.power.checks import ask_checks
from samplescope.planning.power.cluster_size import has_clusters
from samplescope.planning.power.justify import ask_justification
from samplescope.planning.report import csv_text
from samplescope.planning.rows import json_ready
from samplescope.planning.wording import wording_of
from samplescope.settings.text import parse

Given = Mapping[str, Any]
_AIMS = ("epsilon", "f1", "at_most", "at_least", "success_rate", "power")


def sweep(given: Given) -> None:
    """Run a sweep, print its summary, and write its files."""
    pilot, facts = pilot_study(given)
    study, vary = study_and_grid(given, pilot, "generative")
    extra, usual = names_in(given["metrics"]) or [], (100, 1000, 10_000)
    sizes = _numbers(given["n"]) if given["n"] else [study.sampling_unit.allowed(n) for n in usual]
    with _running(given) as shared:
        result = ss.sweep(study, sizes, trials=given["trials"], metrics=extra, **shared, **vary)
    metric = extra[0] if extra else study.default_metrics[0]
    summary = result.summary(metric)
    label = study.metrics[metric].mean_label or study.metrics[metric].label
    text = f"{label} of {study!r}, seed {result.seed}\n{_readable(summary)}"
    _echo({"metric": metric, "summary": json_ready(summary)}, text, facts, given)
    write_tables(given, summary, result.rows)
    if given["plot"]:
        write_charts(given, "plot", result.chart(metric))


def plan(given: Given) -> None:
    """Make a plan or a grid of plans, print it, and write its files."""
    pilot, facts = pilot_study(given)
    study, vary = study_and_grid(given, pilot, "generative")
    lists = {name: _numbers(given[name]) for name in _AIMS if given[name] is not None}
    aims: dict[str, Any] = {name: v[0] if len(v) == 1 else v for name, v in lists.items()}
    aims |= {name: given[name] for name in ("metric", "exact")}
    setup = plan_setup(study, aims, 0, vary)
    if given["report"] and setup.varied:
        raise click.UsageError(
            f"--report is about one plan, but {setup.varied[0]} has several values."
        )
    if given["heat_map"] and len(setup.varied) < 2:
        raise click.UsageError("--heat-map needs two varied settings, as in --k 5,10 --d 1,2.")
    if given["against"] and given["against"] not in (
        usable := numeric(setup) if setup.varied else []
    ):
        raise click.UsageError(f"--against must be {' or '.join(usable) or 'a varied setting'}.")
    search = {name: given[name] for name in ("precision", "max_n", "max_trials")}
    with _running(given) as shared:
        found = ss.plan(study, **aims, **search, **shared, **vary)
        if isinstance(found, ss.PlanGrid):
            _report_grid(found, facts, given)
        else:
            _report(found, study, facts, given, shared["executor"])


def power(given: Given) -> None:
    """Print a test's power and, if the study names its effect, the smallest that it detects."""
    pilot, facts = pilot_study(given)
    study, vary = study_and_grid(given, pilot, "regression")
    for name in vary:
        raise click.UsageError(f"Give {name} one value. For a grid of powers, use sweep.")
    if (n := facts.get("n_have") if given["n"] is None else given["n"]) is None:
        raise click.UsageError("Give the sample size with --n.")
    with _running(given) as shared:
        run = {"seed": shared["seed"], "executor": shared["executor"]}
        how = {"metric": given["metric"], **run}
        found = ss.power(study, n, trials=given["trials"], **how)
        content, text = found.to_dict(), str(found)
        if study.tested_effect:
            try:
                least = ss.smallest_effect(study, n, given["power"], **how)
                content["smallest_effect"], text = least.to_dict(), f"{text}\n{least}"
            except (TrialError, SettingError) as error:  # the power stands all the same
                text += f"\nThe smallest effect could not be found. {error}"
        if has_clusters(study):
            size = ss.smallest_cluster_size(study, n, given["power"], **run)
            content["smallest_cluster_size"], text = size.to_dict(), f"{text}\n{size}"
    _echo(content, text, facts, given)


def _report(found: ss.Plan, study: ss.Study, facts: Given, given: Given, where: Where) -> None:
    seed, content, text, words = given["seed"], found.to_dict(), str(found), wording_of(study)
    try:
        checks = answer(ask_checks(study, found.target, found.n, seed), where, None)
        if checks.sentences:
            said = [found.finding, " ".join(found.notes), words.in_plain_terms()]
            said += [*checks.sentences, words.assumption()]
            content["checks"], text = checks.to_dict(), "\n".join(filter(None, said))
    except TrialError as error:  # a user's code, with no effect
        text += f"\nThe test's real size could not be checked. {error}"
    _echo(content, text, facts, given)
    write_tables(given, pd.DataFrame([found.to_row()]), found.rows)
    if given["plot"]:
        write_charts(given, "plot", found.chart())
    if given["report"]:
        write_up = ask_justification(study, found.target, seed, given["precision"], given["max_n"])
        output.write(given["report"], answer(write_up, where, None).to_html().encode(), "--report")


def _report_grid(grid: ss.PlanGrid, facts: Given, given: Given) -> None:
    summary, exponents = grid.summary(), grid.exponents(given["against"])
    laws = "" if exponents.empty else f"\n\nFitted power laws\n{_readable(exponents)}"
    content = {"plans": json_ready(summary), "exponents": json_ready(exponents)}
    _echo(content, f"{grid}{laws}", facts, given)
    write_tables(given, summary, grid.rows)
    if given["plot"]:
        write_charts(given, "plot", grid.chart(given["against"]))
    if given["heat_map"]:
        write_charts(given, "heat_map", *grid.heat_maps())


@contextlib.contextmanager
def _running(given: Given) -> Iterator[dict[str, Any]]:
    """Yield the keywords that `sweep` and `plan` share, and say what Ctrl-C leaves behind."""
    checked_size(_numbers(given.get("plot_size", "7,5")))
    output.prepare(given)
    places = [name for name in ("scheduler", "workers") if given[name] is not None]
    typed = click.get_current_context().get_parameter_source
    places = [name for name in places if typed(name) == ParameterSource.COMMANDLINE] or places
    if len(places) > 1:
        raise click.UsageError("Give --workers or --scheduler, not both.")
    where, path = given[places[0]] if places else None, given.get("out")
    try:
        yield {"seed": given["seed"], "executor": where, "path": path}
    except KeyboardInterrupt as stop:
        hint = f"The same command goes on from {path}." if path else "With --out a run can resume."
        stop.add_note(f"Stopped. {hint}" if "out" in given else "Stopped.")
        raise


def _numbers(text: str) -> list[Any]:
    """Split a list of numbers. What does not parse is left for validation to name."""
    return [parse(param.Number(), item) for item in names_in(text) or []]


def _readable(table: pd.DataFrame) -> str:
    return table.to_string(index=False, float_format="{:.4g}".format, na_rep="–")


def _echo(content: Given, text: str, facts: Given, given: Given) -> None:
    """Print an answer, with the facts of any table that it is about."""
    if given["as_json"]:
        output.echo_json({**content, **facts})
        return
    lead = f"You have {facts['n_have']:,} {facts['unit']}. " if facts else ""
    for note in facts.get("notes", []):
        if note not in text:
            text += f"\n{note}"
    click.echo(lead + text)


def write_tables(given: Given, summary: pd.DataFrame, rows: pd.DataFrame) -> None:
    """Write the CSV files that are asked for."""
    for name, table in [("csv", summary), ("rows", rows)]:
        if given[name]:
            output.write(given[name], csv_text(table).encode(), as_flag(name))


def write_charts(given: Given, name: str, *charts: Chart) -> None:
    """Write one image, or several with numbers in their names."""
    path, size = given[name], checked_size(_numbers(given["plot_size"]))
    for i, chart in enumerate(charts, start=1):
        numbered = path.with_stem(f"{path.stem}_{i}") if len(charts) > 1 else path
        output.write(numbered, to_image(chart, path.suffix[1:].lower(), size), as_flag(name))
