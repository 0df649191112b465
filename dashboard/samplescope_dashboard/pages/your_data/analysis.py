"""What the workers do with a visitor's table. Only plain results come back."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from samplescope.arrays import Mask
from samplescope.charts.marks import Chart
from samplescope.engine.study import Study
from samplescope.errors import SampleScopeError
from samplescope.families.networks.skeleton import Skeleton, learn_skeleton
from samplescope.families.networks.skeleton_chart import skeleton_chart
from samplescope.families.regression.pilot.fit_chart import fit_charts
from samplescope.families.regression.pilot.fitting import fit
from samplescope.results.report import Report
from samplescope.settings.vocabulary import speaking
from samplescope.tables import Table
from samplescope_dashboard.pages.your_data.reading import as_control


@dataclass(frozen=True)
class Analysis:
    """A result, ready to show, to download and to plan from."""

    report: Report
    charts: Mapping[str, Chart]
    table: pd.DataFrame
    details: dict[str, Any]
    n: int
    study: Study | None = None
    about_plan: str = ""
    """What a plan assumes, or why there is none."""

    tested: Study | None = None
    """The study of one term. It can be given any of `terms`."""

    terms: Sequence[str] = ()
    skeleton: Skeleton | None = field(default=None, repr=False)

    def json(self) -> bytes:
        """Return the whole result as a file."""
        return json.dumps(self.details, indent=2).encode()


@speaking(as_control)
def analyse_regression(table: Table, arguments: Mapping[str, Any]) -> Analysis:
    """Fit a regression."""
    result = fit(table, **arguments)
    finite = result.outcome.estimates is not None
    analysis = Analysis(
        result.summary(),
        fit_charts(result) if finite else {},
        result.table() if finite else pd.DataFrame(),
        result.to_dict(),
        result.n_used,
    )
    try:
        analysis = replace(analysis, study=result.study(), about_plan=result.data.assumption)
    except SampleScopeError as error:
        return replace(analysis, about_plan=str(error).partition(". ")[0].rstrip(".") + ".")
    if len(result.data.responses) > 1 or not result.terms:
        return analysis
    return replace(analysis, tested=result.study(result.terms[0]), terms=result.terms)


@speaking(as_control)
def analyse_categories(table: Table, arguments: Mapping[str, Any]) -> Analysis:
    """Learn a skeleton."""
    found = learn_skeleton(table, **arguments)
    chart = skeleton_chart(found)
    facts = [
        f"{len(found.edges)} edges among {len(found.data.names)} columns, "
        f"from {found.n_used:,} rows."
    ]
    report = Report(f"Skeleton, by {found.settings.method.title}", facts, [], found.notes)
    assert chart.table is not None
    analysis = Analysis(
        report, {"skeleton": chart}, chart.table, found.to_dict(), found.n_used, skeleton=found
    )
    if not found.arcs:
        return replace(analysis, about_plan="No edge is strong enough to plan a network from.")
    return replace(analysis, study=found.study(), about_plan=found.assumption)


def with_frequencies(analysis: Analysis, resampled: Sequence[Mask]) -> Analysis:
    """Add how often each edge is found again in resampled rows."""
    found, count = analysis.skeleton, len(resampled)
    assert found is not None
    table = found.tabulate_frequencies(resampled)
    title = f"How often each pair is an edge, in {count} bootstrap resamples"
    shown = table[table["found"] | (table["frequency"] >= 0.2)]
    shown = shown.assign(found=shown["found"].map({True: "yes", False: "no"}))
    details = analysis.details | {"edge_frequencies": table.to_dict("records"), "resamples": count}
    chart = skeleton_chart(found, np.array(resampled))
    assert chart.table is not None
    return replace(
        analysis,
        charts={"skeleton": chart},
        table=chart.table,
        details=details,
        report=replace(analysis.report, tables=[(title, shown)]),
    )
