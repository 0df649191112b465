"""The chart of a learning curve: what was measured, and then what is forecast."""

from collections.abc import Mapping

import numpy as np

from samplescope.charts.curves import series_style
from samplescope.charts.marks import GREY, Chart, Dots, Line, Mark, Text, axis_over, band
from samplescope.planning.learning.forecast import Trend
from samplescope.settings.words import written


def learning_chart(
    trends: Mapping[str, Trend], n: int, horizon: int, scoring: str, wanted: float | None
) -> Chart:
    """Draw each model's curve, the rows in hand, and any score that is wanted."""
    marks: list[Mark] = []
    heights = [] if wanted is None else [np.array(wanted)]
    for i, (name, trend) in enumerate(trends.items()):
        (color, marker), ahead = series_style(i), np.geomspace(trend.n[-1], horizon, 20)
        score, low, high = trend.at(sizes := np.append(trend.n[:-1], ahead))
        hover = [
            f"{name}\nn = {m:,.0f}: {written(s)}" for m, s in zip(trend.n, trend.score, strict=True)
        ]
        marks += [
            band(sizes, low, high, color, 0.15, f"{name}: forecast, with a 90% band"),
            Line(
                ahead,
                score[-len(ahead) :],
                color,
                f"{name}: forecast, with a 90% band",
                dash="dashed",
            ),
            Line(trend.n, trend.score, color, f"{name}: measured"),
            Dots(trend.n, trend.score, color, f"{name}: measured", marker=marker, hover=hover),
        ]
        heights += [score, low[-len(ahead) :], high[-len(ahead) :]]
    x = axis_over("Rows to fit n", [mark.x for mark in marks], log=True, name="n")
    y = axis_over(scoring, heights, pad=0.08, name="score")
    marks.append(Line([n, n], [y.low, y.high], GREY, f"The {n:,} rows in hand", width=1.5))
    if wanted is not None:
        marks.append(Line([x.low, x.high], [wanted] * 2, GREY, dash="dashed", width=1.5))
        marks.append(
            Text(
                [x.low], [wanted], text=[f"wanted {written(wanted)}"], align="left", offset=(5, 10)
            )
        )
    return Chart(x, y, marks)
