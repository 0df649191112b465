"""A fixed figure: what to simulate, and how to draw whatever rows there are so far."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np
import pandas as pd

from samplescope.charts.axes import setting_axis
from samplescope.charts.curves import Curve, curves_table, mean_marks, series_style
from samplescope.charts.marks import SERIES, Area, Chart, Dots, Line, Mark, axis_over
from samplescope.engine.study import Study
from samplescope.engine.trials import Row

RowsByX = Mapping[float, Sequence[Row]]


@dataclass(frozen=True)
class Series:
    """A study with one estimator, and its n unless n is on the horizontal axis."""

    label: str
    study: Study
    n: int = 0


@dataclass(frozen=True)
class Measure:
    """A metric of each row, or a formula of the row that needs the metric."""

    metric: str
    label: str = ""
    formula: Callable[[Row], float] | None = None


@dataclass(frozen=True)
class Plot:
    """One chart of a figure. A median suits a metric that is infinite in some trials."""

    y_label: str
    measures: Sequence[Measure]
    median: bool = False
    log: bool = True
    floor: float = 0.0
    """Where a linear axis starts, unless something lies lower."""


@dataclass(frozen=True)
class Figure:
    """Several series along one axis, drawn in one or more plots."""

    title: str
    caption: str
    x: str
    xs: Sequence[float]
    series: Sequence[Series]
    plots: Sequence[Plot] = (Plot("Mean TV", [Measure("tv")]),)
    trials: int = 200

    @property
    def metrics(self) -> list[str]:
        """The metrics that the rows must have."""
        return [measure.metric for plot in self.plots for measure in plot.measures]

    def point(self, series: Series, x: float) -> tuple[Study, int]:
        """Return the study and the n at one x."""
        if self.x == "n":
            return series.study, int(x)
        return series.study.replace(**{self.x: x}), series.n

    def charts(self, rows: Sequence[RowsByX]) -> list[Chart]:
        """Draw each plot, given the rows of each series."""
        return [self._chart(plot, rows) for plot in self.plots]

    def _chart(self, plot: Plot, rows: Sequence[RowsByX]) -> Chart:
        marks: list[Mark] = []
        curves, tables = [], []
        for i, (series, by_x) in enumerate(zip(self.series, rows, strict=True)):
            for j, measure in enumerate(plot.measures):
                label = ", ".join(filter(None, [series.label, measure.label]))
                curves.append(_curve(label, by_x, measure))
                metric = measure.label if measure.formula else measure.metric
                tables.append(curves_table(curves[-1:], self.x).assign(metric=metric))
                turn = (i if len(self.series) > 1 else j) % len(SERIES)
                marks += self._marks(curves[-1], plot, turn, dashed=j > 0)
        x = setting_axis(self.series[0].study, self.x, list(self.xs))
        heights = [curve["median" if plot.median else "mean"] for curve in curves]
        # An interval from a few trials can reach nearly to 0, which a log axis cannot follow.
        means = np.concatenate(heights)
        least = means[means > 0].min(initial=np.inf) / 3 if plot.log else 0
        heights += [np.maximum(mark.y, least) for mark in marks if isinstance(mark, Area)]
        alone = len(plot.measures) == 1 and not plot.measures[0].formula
        name = plot.measures[0].metric if alone else ""
        y = axis_over(plot.y_label, heights, plot.log, name=name)
        y = y if plot.log else replace(y, low=min(plot.floor, max(y.low, 0)))
        table = pd.concat([each for each in tables if len(each)] or tables, ignore_index=True)
        return Chart(x, y, marks, self.title, table)

    def _marks(self, curve: Curve, plot: Plot, turn: int, dashed: bool) -> list[Mark]:
        color, marker = series_style(turn)
        marks = mean_marks(curve, self.x, color, marker)
        if plot.median:
            y = np.where(np.isfinite(curve["median"]), curve["median"], np.nan)
            hover = [f"{curve.label}\nmedian {value:.3g}" for value in y]
            dots = Dots(curve.x, y, color, curve.label, marker=marker, hover=hover)
            marks = [Line(curve.x, y, color, curve.label, width=2.5), dots]
        return [replace(m, dash="dashed") if dashed and isinstance(m, Line) else m for m in marks]


def _curve(label: str, rows: RowsByX, measure: Measure) -> Curve:
    formula = measure.formula or itemgetter(measure.metric)
    measured = {
        x: [{"status": row["status"], "y": formula(row)} for row in some]
        for x, some in rows.items()
    }
    return Curve.of(label, measured, "y")
