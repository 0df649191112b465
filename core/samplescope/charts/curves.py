"""Simulated curves: a metric's summary at each value of some setting."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from samplescope.arrays import Array
from samplescope.charts.marks import MARKERS, SERIES, Dots, Line, Mark, Marker, band
from samplescope.engine.study import CONVERGED
from samplescope.engine.summary import Z95, Summary, summarise
from samplescope.engine.trials import Row


@dataclass(frozen=True)
class Curve:
    """The summaries along one curve, in order of x."""

    label: str
    x: Sequence[float]
    summaries: Sequence[Summary]

    @classmethod
    def of(cls, label: str, rows: Mapping[float, Sequence[Row]], metric: str) -> "Curve":
        """Summarise a column of the rows at each x, where they all have it."""
        known = {x: some for x, some in rows.items() if all(metric in row for row in some)}
        summaries = [
            summarise([row[metric] for row in some], [row["status"] != CONVERGED for row in some])
            for some in known.values()
        ]
        return cls(label, list(known), summaries)

    def __getitem__(self, statistic: str) -> Array:
        return np.array([getattr(summary, statistic) for summary in self.summaries], dtype=float)


def curves_table(curves: Iterable[Curve], x_name: str) -> pd.DataFrame:
    """Return a row for each point of each curve."""
    return pd.DataFrame(
        {"curve": curve.label, x_name: x} | vars(summary)
        for curve in curves
        for x, summary in zip(curve.x, curve.summaries, strict=True)
    )


def series_style(index: int) -> tuple[str, Marker]:
    """Return the colour and the marker of one of several curves."""
    return SERIES[index % len(SERIES)], MARKERS[index % len(MARKERS)]


def mean_marks(
    curve: Curve,
    x_name: str,
    color: str,
    marker: Marker = "circle",
    limits: tuple[float, float] = (-np.inf, np.inf),
) -> list[Mark]:
    """Draw the mean with its 95% interval, within any limits. An infinite mean leaves a gap."""
    mean = np.where(np.isfinite(curve["mean"]), curve["mean"], np.nan)
    margin = Z95 * curve["se"]
    hover = [_hover(curve, x_name, *point) for point in zip(curve.x, curve.summaries, strict=True)]
    return [
        band(curve.x, (mean - margin).clip(*limits), (mean + margin).clip(*limits), color, 0.35),
        Line(curve.x, mean, color, curve.label, width=2.5),
        Dots(curve.x, mean, color, curve.label, marker=marker, hover=hover),
    ]


def error_bars(x: ArrayLike, low: ArrayLike, high: ArrayLike, color: str) -> Mark:
    """Draw an upright line from low to high at each x."""
    gaps = np.full(np.shape(x), np.nan)
    return Line(
        np.column_stack([x, x, gaps]).ravel(), np.column_stack([low, high, gaps]).ravel(), color
    )


def spread_mark(curve: Curve, color: str) -> Mark:
    """Draw the range that holds the middle 80% of trials."""
    return band(curve.x, curve["q10"], curve["q90"], color, 0.13, "Middle 80%")


def _hover(curve: Curve, x_name: str, x: float, summary: Summary) -> str:
    margin = f" ± {Z95 * summary.se:.2g}" if np.isfinite(summary.se) else ""
    lines = [
        curve.label,
        f"{x_name} = {x:,.10g}, {summary.trials:,} trials",
        f"mean {summary.mean:.3g}{margin}",
        f"middle 80%: {summary.q10:.3g} to {summary.q90:.3g}",
    ]
    if summary.failed:
        lines.append(f"{summary.failed:.1%} of fits failed, and count in the mean")
    return "\n".join(lines)
