"""How the explorer shows a fitted censored regression."""

from types import MappingProxyType

from samplescope.families.generative.pilot.study import PilotStudy
from samplescope.families.generative.view import SimulationView
from samplescope.results.view import FITTED


class PilotView(SimulationView):
    """A fitted model has no k, d or κ to move."""

    study_class = PilotStudy
    introduction = FITTED
    fixed = ("pilot",)
    axes = MappingProxyType({"n": (46, 10_000)})
