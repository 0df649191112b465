"""The chart of a finished sweep."""

from collections.abc import Iterable
from dataclasses import fields

import numpy as np
import pandas as pd

from samplescope.arrays import Array
from samplescope.charts.axes import metric_label, on_log_scale, setting_axis
from samplescope.charts.curves import Curve, mean_marks, series_style, spread_mark
from samplescope.charts.marks import SERIES, Chart, Mark, axis_over
from samplescope.charts.theory import curves_for, theory_lines
from samplescope.engine.grid import is_several
from samplescope.engine.metric import Metric
from samplescope.engine.storage.setup import Setup
from samplescope.engine.study import Study
from samplescope.engine.summary import Summary
from samplescope.errors import SettingError
from samplescope.planning.rows import groups, place_in_words
from samplescope.settings.validation import short_repr

Curves = bool | str | Iterable[str] | None


def sweep_chart(
    setup: Setup, summary: pd.DataFrame, metric: str, x: str | None, theory: Curves
) -> Chart:
    """Draw a metric against `x`, with a curve for each combination of whatever else varies."""
    numeric = [name for name in ["n", *setup.varied] if summary[name].dtype.kind in "iuf"]
    x = x or next((name for name in numeric if summary[name].nunique() > 1), "n")
    if x not in numeric:
        raise SettingError(f"x must be one of {', '.join(numeric)}; got {x!r}.")
    others = [name for name in ["estimator", *setup.varied, "n"] if name != x]
    others = [name for name in others if summary[name].nunique() > 1]
    curves = curves_of(summary, x, others)
    kind = setup.study.metrics.get(metric) or Metric(metric, best=0)

    one_spread = len(curves) == 1 and not kind.is_event
    marks: list[Mark] = [spread_mark(curves[0], SERIES[0])] if one_spread else []
    for i, curve in enumerate(curves):
        marks += mean_marks(curve, x, *series_style(i), kind.limits)
    settings = [name for name in others if name != "estimator"]
    # A theory curve for each of several settings would bury the simulation, unless it is asked for.
    if names := _chosen(setup.study, metric, False if theory is None and settings else theory):
        marks += _theory_marks(setup, np.unique(summary["n"]), names, x, settings)
    log = on_log_scale(kind, summary["mean"])
    y = axis_over(metric_label(kind), [mark.y for mark in marks], log, name=metric)
    return Chart(setting_axis(setup.study, x, summary[x]), y, marks, table=summary)


def _chosen(study: Study, metric: str, theory: Curves) -> list[str]:
    known = curves_for(study, metric)
    if theory is None:
        return [name for name in known if study.theory_curves[name].usual]
    if isinstance(theory, bool):
        return known if theory else []
    names = list(theory) if is_several(theory) else [str(theory)]
    for name in set(names) - set(known):
        choice = f"any of {', '.join(known)}" if known else "left out, since there is no such curve"
        raise SettingError(f"For {metric}, theory must be {choice}; got {short_repr(name)}.")
    return names


def _theory_marks(
    setup: Setup, sizes: Array, names: list[str], x: str, by: list[str]
) -> list[Mark]:
    study, points = setup.study, setup.points
    table = pd.concat(point.study.theory(sizes).assign(**point.at) for point in points)
    marks = []
    for place, group in groups(table.sort_values(x), by):
        where = place_in_words(dict(zip(by, place, strict=True)))
        labels = {name: f"{study.theory_curves[name].label}, {where}" for name in names if where}
        curves = {name: group[name] for name in names if name in group}
        marks += theory_lines(study, group[x], curves, labels)
    return marks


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
