"""What the workers do with a visitor's table. Only plain results come back."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from samplescope.arrays import Mask
from samplescope.charts.fit import fit_charts
from samplescope.charts.graph import graph_chart, positions, segments
from samplescope.charts.spec import BLUE, Chart, Line
from samplescope.errors import SampleScopeError
from samplescope.experiments.study import Study
from samplescope.pilot.report import Report
from samplescope.pilot.skeleton import Skeleton, learn_skeleton
from samplescope.pilot.tobit import fit
from samplescope.tables import Table, TableError, read_table
from samplescope_dashboard.your_data.examples import EXAMPLES

MAX_PAGE_CELLS = 20_000_000
MAX_GUESSED_COVARIATES = 12


@dataclass(frozen=True)
class Source:
    """A table, and a first guess at how to analyse it. No response means categories."""

    table: Table
    responses: Sequence[str]
    covariates: Sequence[str]


@dataclass(frozen=True)
class Analysis:
    """A result, ready to show, to download and to plan from."""

    report: Report
    charts: Mapping[str, Chart]
    table: pd.DataFrame
    details: str
    n: int
    study: Study | None = None
    no_plan: str = ""
    skeleton: Skeleton | None = field(default=None, repr=False)


def open_example(name: str) -> Source:
    """Load an example."""
    example = EXAMPLES[name]
    return Source(read_table(example.load()), example.responses, example.covariates)


def open_upload(data: bytes, decimal: str | None) -> Source:
    """Read an upload, and guess that the column most piled up at 0 is the response."""
    table = read_table(data, decimal=decimal)
    if (cells := len(table) * len(table.columns)) > MAX_PAGE_CELLS:
        raise TableError(
            f"The table has {cells:,} cells; the page takes {MAX_PAGE_CELLS:,}. "
            "Use the command line."
        )
    piles, usable = {}, []
    for name in table.columns:
        levels = len(table.categories(name).categories)
        if not table.is_numeric(name):
            usable += [name] * (1 < levels <= 10)
            continue
        usable.append(name)
        if levels > 12:
            try:
                values = table.numbers(name)
            except TableError:  # the fit will name the cell, if the column is used
                piles[name] = -1.0
            else:
                piles[name] = float(np.mean(values == 0) - (np.nanmin(values) < 0))
    if not piles or (max(piles.values()) < 0.02 and 4 * len(piles) < len(table.columns)):
        return Source(table, [], [])
    response = max(piles, key=lambda name: piles[name])
    return Source(table, [response], [n for n in usable if n != response][:MAX_GUESSED_COVARIATES])


def analyse_censored(table: Table, arguments: Mapping[str, Any]) -> Analysis:
    """Fit a censored regression."""
    result = fit(table, **arguments)
    finite = result.outcome.estimates is not None
    analysis = Analysis(
        result.summary(),
        fit_charts(result) if finite else {},
        result.table() if finite else pd.DataFrame(),
        json.dumps(result.to_dict(), indent=2),
        result.n_used,
    )
    try:
        return replace(analysis, study=result.study())
    except SampleScopeError:
        return replace(analysis, no_plan="There is nothing to plan from until the fit is finite.")


def analyse_categories(table: Table, arguments: Mapping[str, Any]) -> Analysis:
    """Learn a skeleton."""
    found = learn_skeleton(table, **arguments)
    edges = pd.DataFrame(found.edges, columns=["one", "other"])
    places = positions(found.structure.edges)
    marks = [Line(*segments(places, found.structure.edges), BLUE, "An edge")]
    chart = replace(graph_chart(found.data.names, places, marks), table=edges)
    facts = [f"{len(edges)} edges among {len(places)} columns, from {found.n_used:,} rows."]
    report = Report(f"Skeleton, by {found.settings.method.title}", facts, [], found.notes)
    details = json.dumps(found.to_dict(), indent=2)
    analysis = Analysis(report, {"skeleton": chart}, edges, details, found.n_used, skeleton=found)
    if not found.edges:
        return replace(analysis, no_plan="With no edge found, there is no network to plan from.")
    return replace(analysis, study=found.study())


def with_frequencies(analysis: Analysis, resampled: Sequence[Mask]) -> Analysis:
    """Add how often each edge is found again in resampled rows."""
    assert analysis.skeleton is not None
    table = analysis.skeleton.tabulate_frequencies(resampled)
    title = f"How often each pair is an edge, in {len(resampled)} bootstrap resamples"
    shown = table[table["found"] | (table["frequency"] >= 0.2)]
    shown = shown.assign(found=shown["found"].map({True: "yes", False: "no"}))
    return replace(analysis, table=table, report=replace(analysis.report, tables=[(title, shown)]))
