"""Marks that the page and the report share."""

from samplescope.charts.marks import PURPLE, Line
from samplescope.families.regression.fitted import FittedStudy
from samplescope.families.regression.pilot.layer_study import PilotStudy


def units_in_hand(study: FittedStudy | PilotStudy, low: float, high: float) -> Line:
    """Return an upright line at the pilot's own n."""
    n, unit = study.pilot.n, study.sampling_unit.name
    return Line([n, n], [low, high], PURPLE, f"The {n:,} {unit} in hand", 0.6, width=5)
