"""A picture of fit: the responses observed, against responses simulated from the model."""

import math
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from samplescope.arrays import Array, Mask
from samplescope.charts import marks
from samplescope.charts.marks import Chart
from samplescope.families.regression.models.base import Kind
from samplescope.families.regression.pilot.result import FitResult

BINS = 20
DRAWS = 100
DRAWN_VALUES = 5_000_000


class _Bars(NamedTuple):
    """Where the groups of rows are drawn, what they are called, and the axes' labels."""

    middles: Array
    width: float
    where: list[str]
    across: str
    up: str = "Share of rows"


def fit_charts(fit: FitResult) -> dict[str, Chart]:
    """Return, for each response, its histogram over those of data sets drawn from the fit."""
    data = fit.data
    draws = max(10, min(DRAWS, DRAWN_VALUES // data.y.size))
    return _CHARTS[data.model.kind](fit, draws)


def _measurement_charts(fit: FitResult, draws: int) -> dict[str, Chart]:
    data = fit.data
    # Where limits differ by row, only the narrowest pair lets all rows be compared.
    lowers = np.maximum(data.lower, np.where(data.sides < 0, data.y, -np.inf).max(axis=0))
    upper = data.y[data.sides > 0].min(initial=data.upper)
    edges = [_edges(y, lower, upper) for y, lower in zip(data.y.T, lowers, strict=True)]

    def shares(y: Array) -> list[Array]:
        return [_shares(*each, upper) for each in zip(y.T, edges, lowers, strict=True)]

    simulated = [shares(fit.sample(seed=seed).to_numpy()) for seed in range(draws)]
    return {
        name: _histogram(name, edges[j], shares(data.y)[j], np.array([s[j] for s in simulated]))
        for j, name in enumerate(data.responses)
    }


def _yes_no_chart(fit: FitResult, draws: int) -> dict[str, Chart]:
    """Compare the share of yeses among rows with a like fitted chance."""
    tenths = (10 * fit.predict()["observed_mean"].to_numpy()).astype(int).clip(0, 9)
    used, group, sizes = np.unique(tenths, return_inverse=True, return_counts=True)
    shares = np.array([np.bincount(group, each) / sizes for each in _tables(fit, draws)])
    where = [f"fitted chance {tenth / 10:g} to {(tenth + 1) / 10:g}" for tenth in used]
    bars = _Bars((used + 0.5) / 10, 0.1, where, "Fitted chance of a yes", "Share of yeses")
    return {name: _chart(name, bars, shares[0], shares[1:]) for name in fit.data.responses}


def _count_chart(fit: FitResult, draws: int) -> dict[str, Chart]:
    """Compare the share of each count."""
    y, *_ = tables = _tables(fit, draws)
    first, last = np.quantile(y, [0.005, 0.995], method="nearest")
    width = math.ceil((last - first + 1) / BINS)
    starts = np.arange(first, last + 1, width)
    bins = (((each.clip(first, last) - first) // width).astype(int) for each in tables)
    shares = np.array([np.bincount(each, minlength=len(starts)) / len(y) for each in bins])
    where = [f"{a:,.0f} to {a + width - 1:,.0f}" if width > 1 else f"{a:,.0f}" for a in starts]
    bars = _Bars(starts + (width - 1) / 2, width, where, "Count (the end bars take all beyond)")
    return {name: _chart(name, bars, shares[0], shares[1:]) for name in fit.data.responses}


_CHARTS = {
    Kind.MEASUREMENT: _measurement_charts,
    Kind.YES_NO: _yes_no_chart,
    Kind.COUNT: _count_chart,
}


def _tables(fit: FitResult, draws: int) -> list[Array]:
    """Return the responses in the table's order, and then some that are drawn from the fit."""
    observed = fit.data.y[fit.data.places.argsort(), 0]
    return [observed, *(fit.sample(seed=seed).to_numpy()[:, 0] for seed in range(draws))]


def _edges(y: Array, lower: float, upper: float) -> Array:
    low = lower if y.min() <= lower else y.min()
    high = upper if y.max() >= upper else max(np.quantile(y, 0.995), y[y > low].min(initial=np.inf))
    return np.linspace(low, high, BINS + 1)


def _shares(y: Array, edges: Array, lower: float, upper: float) -> Array:
    """Return the share at the lower limit, in each bin (the end ones open), and at the upper."""
    inside = y[(y > lower) & (y < upper)].clip(edges[0], edges[-1])
    counts = [(y <= lower).sum(), *np.histogram(inside, edges)[0], (y >= upper).sum()]
    return np.asarray(np.array(counts) / len(y))


def _histogram(name: str, edges: Array, observed: Array, simulated: Array) -> Chart:
    width = edges[1] - edges[0]
    middles = np.concatenate([[edges[0] - width], edges[:-1] + width / 2, [edges[-1] + width]])
    where = [
        "at the lower limit",
        *(f"{a:.4g} to {a + width:.4g}" for a in edges[:-1]),
        "at the upper limit",
    ]
    bars = _Bars(middles, width, where, "Value (rows at a limit are drawn just beyond it)")
    return _chart(name, bars, observed, simulated)


def _chart(name: str, bars: _Bars, observed: Array, simulated: Array) -> Chart:
    middles, width, where = bars[:3]
    low, high = np.quantile(simulated, [0.025, 0.975], axis=0)
    table = pd.DataFrame(
        {"values": where, "observed": observed, "simulated low": low, "simulated high": high}
    )
    shown = (observed > 0) | (high > 0)
    shown[1:-1] = True

    drawn: list[marks.Mark] = []
    for i in np.flatnonzero(shown).tolist():
        ends = middles[i] + np.array([-0.42, 0.42]) * width
        drawn.append(marks.band(ends, low[i], high[i], marks.BLUE, 0.4, "95% of simulated tables"))
    hover = [f"{text}: {share:.1%} of rows" for text, share in zip(where, observed, strict=True)]

    def dots(rows: Mask, color: str, label: str, **style: Any) -> marks.Dots:
        texts = list(compress(hover, rows))
        return marks.Dots(middles[rows], observed[rows], color, label, hover=texts, **style)

    odd = (observed < low) | (observed > high)
    drawn.append(dots(shown & ~odd, marks.GREY, "Observed"))
    if odd.any():
        label = "Observed, outside that range"
        drawn.append(dots(odd, marks.VERMILION, label, marker="diamond", size=11))
    top = 1.1 * max(high.max(), observed.max())
    up = marks.Axis(bars.up, -0.03 * high.max(), top, name="share")
    extent = [middles[shown] - width / 2, middles[shown] + width / 2]
    across = marks.axis_over(bars.across, extent, name="value")
    return Chart(across, up, drawn, f"{name}: observed against simulated", table[shown])
