"""Marks that the page and the report share."""

import math

from samplescope.charts.marks import PURPLE, Line


def rows_in_hand(n: int) -> Line:
    """Return an upright line at the pilot's own n."""
    label = f"The {n:,} rows in hand"
    return Line([n, n], [-math.inf, math.inf], PURPLE, label, dash="dashdot")
