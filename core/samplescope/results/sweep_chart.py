"""The chart of a finished sweep."""

from dataclasses import fields
from itertools import cycle

import numpy as np
import pandas as pd

from samplescope.charts.axes import setting_axis
from samplescope.charts.curves import Curve, mean_marks, spread_mark
from samplescope.charts.marks import MARKERS, SERIES, Chart, Mark, axis_over
from samplescope.charts.theory import theory_lines
from samplescope.engine.summary import Summary
from samplescope.errors import SettingError
from samplescope.results.plan_grid import groups
from samplescope.results.sweep_result import SweepResult


def sweep_chart(result: SweepResult, metric: str | None = None, x: str | None = None) -> Chart:
    """Draw a metric against `x`, with a curve for each combination of whatever else varies."""
    metric = metric or result.study.default_metrics[0]
    summary = result.summary(metric)
    numeric = [name for name in ["n", *result.setup.varied] if summary[name].dtype.kind in "iuf"]
    x = x or next((name for name in numeric if summary[name].nunique() > 1), "n")
    if x not in numeric:
        raise SettingError(f"x must be one of {', '.join(numeric)}; got {x!r}.")
    others = [name for name in ["estimator", *result.setup.varied, "n"] if name != x]
    curves = curves_of(summary, x, [name for name in others if summary[name].nunique() > 1])

    marks: list[Mark] = [spread_mark(curves[0], SERIES[0])] if len(curves) == 1 else []
    for curve, color, marker in zip(curves, cycle(SERIES), cycle(MARKERS)):
        marks += mean_marks(curve, x, color, marker)
    if x == "n" and metric == "tv" and len(result.setup.points) == 1:
        theory = result.setup.points[0].study.theory(np.sort(summary["n"].unique()))
        shown = {name: theory[name] for name in ("rate", "prediction") if name in theory}
        marks += theory_lines(theory["n"], shown)
    kind = result.study.metrics.get(metric)
    y = axis_over(
        kind.label if kind else metric,
        [mark.y for mark in marks],
        log=not (kind and kind.higher_is_better),
        name=metric,
    )
    return Chart(setting_axis(result.study, x, summary[x]), y, marks, table=summary)


def curves_of(summary: pd.DataFrame, x: str, by: list[str]) -> list[Curve]:
    """Split a summary into one curve for each combination of the columns `by`."""
    curves = []
    for place, group in groups(summary, by):
        parts = [
            str(value) if name == "estimator" else f"{name} = {value}"
            for name, value in zip(by, place, strict=True)
        ]
        ordered = group.sort_values(x)
        columns = ordered[[field.name for field in fields(Summary)]]
        summaries = [Summary(*row) for row in columns.itertuples(index=False)]
        curves.append(Curve(", ".join(parts) or "Mean", list(ordered[x]), summaries))
    return curves
