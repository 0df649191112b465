"""Curves that fill in as the workers deliver trials."""

from collections.abc import Mapping

from samplescope.charts.curves import Curve
from samplescope_dashboard.compute.ledger import Place


class Track:
    """The points of one curve by their x, with the rows that they hold at this moment."""

    def __init__(self, label: str, places: Mapping[float, Place], trials: int) -> None:
        self.label, self.places = label, places
        self.rows = {x: rows for x in sorted(places) if (rows := places[x].rows(trials))}

    def curve(self, metric: str, label: str = "") -> Curve:
        """Summarise a column. `label` serves when the track has none."""
        return Curve.of(self.label or label, self.rows, metric)
