"""Marks that the page and the report share."""

from samplescope.charts.marks import PURPLE, Line


def rows_in_hand(n: int, low: float, high: float) -> Line:
    """Return an upright line at the pilot's own n."""
    return Line([n, n], [low, high], PURPLE, f"The {n:,} rows in hand", 0.6, width=5)
