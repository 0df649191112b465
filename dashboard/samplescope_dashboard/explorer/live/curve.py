"""Curves that fill in as the workers deliver trials."""

from collections.abc import Mapping

from samplescope.engine.trials import Row
from samplescope_dashboard.compute.cache import TrialsAt

STEADY_TRIALS = 10


class LiveCurve:
    """The points of one curve by their x, with the rows that they hold at this moment."""

    def __init__(self, label: str, places: Mapping[float, TrialsAt], trials: int) -> None:
        self.label, self.places, self.trials = label, places, trials
        self.rows = {x: rows for x in sorted(places) if (rows := places[x].rows(trials))}

    @property
    def complete(self) -> bool:
        """Whether there are points, and each has all its trials."""
        return 0 < sum(map(len, self.rows.values())) == self.trials * len(self.places)

    @property
    def is_steady(self) -> bool:
        """Whether each point has enough trials for the curve to pass as a result."""
        counts = [len(self.rows.get(x, ())) for x in self.places]
        return min(counts, default=0) >= min(STEADY_TRIALS, self.trials)

    def table(self, axis: str) -> list[Row]:
        """Return the rows, each with its place on the horizontal axis."""
        return [{axis: x} | row for x, rows in self.rows.items() for row in rows]
