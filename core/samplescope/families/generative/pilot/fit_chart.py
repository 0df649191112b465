"""A picture of fit: the responses observed, against responses simulated from the model."""

import numpy as np
import pandas as pd

from samplescope.arrays import Array
from samplescope.charts.marks import (
    BLUE,
    GREY,
    VERMILION,
    Area,
    Axis,
    Chart,
    Dots,
    Mark,
    axis_over,
    band,
)
from samplescope.families.generative.pilot.result import Fit

BINS = 20
DRAWS = 100
DRAWN_VALUES = 5_000_000


def fit_charts(fit: Fit) -> dict[str, Chart]:
    """Return, for each response, its histogram over those of data sets drawn from the fit."""
    data = fit.data
    draws = max(10, min(DRAWS, DRAWN_VALUES // data.y.size))
    # Where limits differ by row, only the narrowest pair lets all rows be compared.
    lowers = np.maximum(data.lower, np.where(data.sides < 0, data.y, -np.inf).max(axis=0))
    upper = data.y[data.sides > 0].min(initial=data.upper)
    edges = [_edges(y, lower, upper) for y, lower in zip(data.y.T, lowers, strict=True)]

    def shares(y: Array) -> list[Array]:
        return [_shares(*each, upper) for each in zip(y.T, edges, lowers, strict=True)]

    simulated = [shares(fit.sample(seed=seed).to_numpy()) for seed in range(draws)]
    return {
        name: _chart(name, edges[j], shares(data.y)[j], np.array([each[j] for each in simulated]))
        for j, name in enumerate(data.responses)
    }


def _edges(y: Array, lower: float, upper: float) -> Array:
    low = lower if y.min() <= lower else y.min()
    high = upper if y.max() >= upper else max(np.quantile(y, 0.995), y[y > low].min(initial=np.inf))
    return np.linspace(low, high, BINS + 1)


def _shares(y: Array, edges: Array, lower: float, upper: float) -> Array:
    """Return the share at the lower limit, in each bin (the end ones open), and at the upper."""
    inside = y[(y > lower) & (y < upper)].clip(edges[0], edges[-1])
    counts = [(y <= lower).sum(), *np.histogram(inside, edges)[0], (y >= upper).sum()]
    return np.asarray(np.array(counts) / len(y))


def _chart(name: str, edges: Array, observed: Array, simulated: Array) -> Chart:
    width = edges[1] - edges[0]
    middles = np.concatenate([[edges[0] - width], edges[:-1] + width / 2, [edges[-1] + width]])
    low, high = np.quantile(simulated, [0.025, 0.975], axis=0)
    where = [
        "at the lower limit",
        *(f"{a:.4g} to {a + width:.4g}" for a in edges[:-1]),
        "at the upper limit",
    ]
    table = pd.DataFrame(
        {"values": where, "observed": observed, "simulated low": low, "simulated high": high}
    )
    shown = (observed > 0) | (high > 0)
    shown[1:-1] = True

    def bar(i: int, bottom: float, top: float, color: str, label: str) -> Area:
        return band(middles[i] + np.array([-0.42, 0.42]) * width, bottom, top, color, 0.4, label)

    marks: list[Mark] = []
    for i in np.flatnonzero(shown).tolist():
        marks.append(bar(i, low[i], high[i], BLUE, "95% of simulated tables"))
    odd = (observed < low) | (observed > high)
    hover = np.array(
        [f"{text}: {share:.1%} of rows" for text, share in zip(where, observed, strict=True)]
    )
    usual = shown & ~odd
    marks.append(Dots(middles[usual], observed[usual], GREY, "Observed", hover=list(hover[usual])))
    if odd.any():
        label = "Observed, outside that range"
        marks.append(
            Dots(
                middles[odd],
                observed[odd],
                VERMILION,
                label,
                marker="diamond",
                size=11,
                hover=list(hover[odd]),
            )
        )
    top = 1.1 * max(high.max(), observed.max())
    up = Axis("Share of rows", -0.03 * high.max(), top, name="share")
    across = axis_over(
        "Value (rows at a limit are drawn just beyond it)", [middles[shown]], name="value"
    )
    return Chart(across, up, marks, f"{name}: observed against simulated", table[shown])
