"""What the problems about a die with k faces share."""

import numpy as np
import pandas as pd
import param

from samplescope.arrays import Array
from samplescope.charts.marks import BLUE, GREEN, ORANGE, Axis, Chart, Line, Mark, band

MOST_SYMBOLS = 200
MOST_TICKS = 12
MAX_K = 100_000
MAX_N = 100_000_000
SIZES = (2, 4, 10, 20, 50, 100, 200, 500, 1000)


def symbols_parameter(default: int, most_dragged: int) -> "param.Integer[int]":
    """Declare the number of symbols."""
    return param.Integer(
        default,
        bounds=(2, MAX_K),
        softbounds=(2, most_dragged),
        label="Symbols k",
        doc="How many values a sample can take: 2 for a coin, 6 for a die.",
    )


def tv(p: Array, q: Array) -> float:
    """Return the total variation between two distributions."""
    # 55 heads in 100 are off by 0.05 exactly, and the last bit must not put them over that target.
    return min(round(float(np.abs(p - q).sum()) / 2, 12), 1.0)


def histogram(truth: Array, estimate: Array, title: str, name: str, error: str = "") -> Chart:
    """Draw an estimate as bars. With a label for the `error`, shade what it has too much of."""
    k, shown = len(truth), min(len(truth), MOST_SYMBOLS)
    picked = np.linspace(0, k - 1, shown).round().astype(int)
    symbols, p, q = picked + 1, truth[picked], estimate[picked]
    half = (0.4 if k <= 50 else 0.5) * (k - 1) / (shown - 1)
    corners = (symbols[:, None] + half * np.array([-1, -1, 1, 1])).ravel()

    def bars(low: Array, high: Array) -> tuple[Array, Array, Array]:
        return corners, low.repeat(4), np.column_stack([low, high, high, low]).ravel()

    marks: list[Mark] = [band(*bars(0 * q, np.minimum(p, q) if error else q), BLUE, 0.6, name)]
    if error:
        marks.append(band(*bars(np.minimum(p, q), q), ORANGE, 0.85, error))
    ends = (symbols[:, None] + half * np.array([-1, 1, np.nan])).ravel()
    marks.append(Line(ends, p.repeat(3), GREEN, "Truth", width=3))
    ticks = {float(i): str(i) for i in symbols} if k <= MOST_TICKS else None
    label = "Symbol" if shown == k else f"Symbol ({shown} of the {k:,} are drawn)"
    across = Axis(label, 0.8 - half, k + 0.2 + half, ticks=ticks)
    up = Axis("Probability", 0, 1.1 * max(p.max(), q.max()))
    table = pd.DataFrame({"symbol": symbols, "truth": p, "estimate": q})
    return Chart(across, up, marks, title, table)
