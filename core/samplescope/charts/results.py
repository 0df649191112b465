"""The chart of a finished sweep."""

from dataclasses import fields
from itertools import cycle

import numpy as np
import pandas as pd

from samplescope.charts.curves import Curve, mean_marks, spread_mark
from samplescope.charts.spec import MARKERS, SERIES, Axis, Chart, Mark, axis_over
from samplescope.charts.theory import theory_lines
from samplescope.errors import SettingError
from samplescope.experiments.plans import groups
from samplescope.experiments.results import SweepResult
from samplescope.experiments.study import Study
from samplescope.experiments.summary import Summary

_LABELS = {
    "n": "Samples n",
    "estimator": "Estimator",
    "epsilon": "Target ε",
    "target_f1": "Target F1",
    "success_rate": "Success rate",
}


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


def setting_label(study: Study, name: str) -> str:
    """Return the words for anything that can be on an axis."""
    declared = {key: str(parameter.label) for key, parameter in study.declared().items()}
    return (_LABELS | declared | dict(study.sizes)).get(name, name)


def setting_axis(study: Study, name: str, values: "pd.Series[float] | list[float]") -> Axis:
    """Return the axis for n or a setting: logarithmic when its values span a decade."""
    label = setting_label(study, name)
    log = bool(min(values) > 0 and (name == "n" or max(values) >= 10 * min(values)))
    axis = axis_over(label, [values], log)
    if log or not 1 < len(set(values)) <= 12:
        return axis
    return Axis(label, axis.low, axis.high, ticks={float(v): f"{v:g}" for v in values})
