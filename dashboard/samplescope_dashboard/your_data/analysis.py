"""What the workers do with a visitor's table. Only plain results come back."""

import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from samplescope.arrays import Mask
from samplescope.charts.marks import Chart
from samplescope.engine.study import Study
from samplescope.errors import SampleScopeError
from samplescope.families.networks.charts.skeleton import skeleton_chart
from samplescope.families.networks.skeleton import Skeleton, learn_skeleton
from samplescope.families.regression.pilot.fit_chart import fit_charts
from samplescope.families.regression.pilot.fitting import fit
from samplescope.planning.report import Report
from samplescope.settings.vocabulary import speaking
from samplescope.tables import Table
from samplescope.tables.identifiers import name_in_words
from samplescope_dashboard.your_data.reading import as_control
from samplescope_dashboard.your_data.source import TREATMENT

ONE_RESPONSE = "An effect is about one response. Tick just one, or choose another goal above."


@dataclass(frozen=True)
class TableAnalysis:
    """A result, ready to show, to download and to plan from."""

    report: Report
    charts: Mapping[str, Chart]
    table: pd.DataFrame
    details: dict[str, Any]
    n: int
    study: Study | None = None
    about_plan: str = ""
    """What a plan assumes, or why there is none."""

    terms: Sequence[str] = ()
    term: str = ""
    """The one of those that `study` tests, or would."""

    unit: str = "rows"
    scale: Hashable = ()
    """What an effect on the response is measured in."""

    reason: str = ""
    """Why the model and the clusters are what they are, if they were not named."""

    skeleton: Skeleton | None = field(default=None, repr=False)

    def json(self) -> bytes:
        """Return the whole result as a file."""
        return json.dumps(self.details, indent=2).encode()


@speaking(as_control)
def analyse_regression(
    table: Table, arguments: Mapping[str, Any], term: str = "", tested: bool = False
) -> TableAnalysis:
    """Fit a regression, and make its study: if `tested`, that of the term, or of a likely one."""
    result = fit(table, **arguments)
    data, finite = result.data, result.outcome.estimates is not None
    terms = result.terms if finite and len(data.responses) == 1 else []
    if terms == ["intercept"]:  # then the plan says why the first covariate has no estimate
        terms = [*(part.name for part in data.design.parts[:1]), *terms]
    likely = [each for each in terms if TREATMENT.search(name_in_words(each))]
    term = term if term in terms else next(iter([*likely, *terms]), "")
    analysis = TableAnalysis(
        report=result.summary(),
        charts=fit_charts(result) if finite else {},
        table=result.table() if finite else pd.DataFrame(),
        details=result.to_dict(),
        n=data.recruited,
        terms=terms,
        term=term,
        unit=data.unit.name,
        scale=(*data.responses, data.yes, data.model.ratio or data.model.kind),
        reason=data.reason,
    )
    if tested and len(data.responses) > 1:
        return replace(analysis, about_plan=ONE_RESPONSE)
    try:
        study = result.study(term if tested else None)
    except SampleScopeError as error:
        return replace(analysis, about_plan=str(error))
    return replace(analysis, study=study, about_plan=data.assumption.removeprefix(data.reason))


@speaking(as_control)
def analyse_categories(table: Table, arguments: Mapping[str, Any]) -> TableAnalysis:
    """Learn a skeleton."""
    found = learn_skeleton(table, **arguments)
    chart = skeleton_chart(found)
    edges, columns = len(found.edges), len(found.data.names)
    facts = [f"{edges} edges among {columns} columns, from {found.n_used:,} rows."]
    report = Report(f"Skeleton, by {found.settings.method.title}", facts, [], found.notes)
    analysis = TableAnalysis(
        report, {"skeleton": chart}, chart.table, found.to_dict(), found.n_used, skeleton=found
    )
    if not found.arcs:
        return replace(analysis, about_plan="No edge is strong enough to plan a network from.")
    return replace(analysis, study=found.study(), about_plan=found.assumption)


def with_frequencies(analysis: TableAnalysis, resampled: Sequence[Mask]) -> TableAnalysis:
    """Add how often each edge is found again in resampled rows."""
    found, count = analysis.skeleton, len(resampled)
    assert found is not None
    table = found.tabulate_frequencies(resampled)
    title = f"How often each pair is an edge, in {count} bootstrap resamples"
    shown = table[table["found"] | (table["frequency"] >= 0.2)]
    shown = shown.assign(found=shown["found"].map({True: "yes", False: "no"}))
    details = analysis.details | {"edge_frequencies": table.to_dict("records"), "resamples": count}
    chart = skeleton_chart(found, np.array(resampled))
    return replace(
        analysis,
        charts={"skeleton": chart},
        table=chart.table,
        details=details,
        report=replace(analysis.report, tables=[(title, shown)]),
    )
