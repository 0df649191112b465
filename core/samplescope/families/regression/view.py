"""How the explorer shows a regression: power or an error against n, and the checks of the plan."""

from collections.abc import Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np
import param

from samplescope.charts.marks import Mark
from samplescope.engine.inquiry import Inquiry
from samplescope.engine.study import Study
from samplescope.families.generative.view import SimulationView
from samplescope.families.regression.checks import ask_checks
from samplescope.families.regression.fitted import FittedStudy
from samplescope.families.regression.fitted_term import FittedTermStudy
from samplescope.families.regression.justification import ask_justification, of_a_regression
from samplescope.families.regression.pilot.layer_study import PilotStudy
from samplescope.families.regression.simulation import Regression
from samplescope.families.regression.smallest_effect import ask_smallest_effect
from samplescope.families.regression.study import RegressionStudy
from samplescope.families.regression.tested import USUAL_POWER, TestedRegression
from samplescope.families.regression.trial_report import report_trial, rerun_trial
from samplescope.families.regression.view_marks import units_in_hand
from samplescope.results import view_settings as declare
from samplescope.results.view import SoFar, TrialReport, View, WriteUp

EFFECT_PRECISION = 0.03


class ReportingView(View):
    """Writes a plan up, and marks a pilot's own n."""

    has_write_up = True
    typed = ("effect", "intercept", "sigma", "n", "half_width_target", "prediction_error_target")
    ratios = MappingProxyType({"effect": TestedRegression.shorthands})

    def write_up(self, study: Study) -> Inquiry[WriteUp]:
        study = of_a_regression(study)
        largest = min(declare.MAX_N, study.largest_n)
        target = self.target(study)
        found = yield from ask_justification(study, target, self.seed, self.precision, largest)
        return found.to_html

    def _in_hand(self, study: Study) -> list[Mark]:
        if isinstance(study, FittedStudy | PilotStudy) and self.axis == "n":
            return [units_in_hand(study, -np.inf, np.inf)]
        return []


class PilotView(ReportingView, SimulationView):
    """A fitted model has no k, d or κ to move."""

    study_class = PilotStudy
    fixed = ("pilot",)
    axes = MappingProxyType({"n": (46, 10_000)})

    def annotate(self, so_far: SoFar) -> tuple[list[Mark], list[str]]:
        marks, facts = super().annotate(so_far)
        return marks + self._in_hand(so_far.study), facts


class RegressionView(ReportingView):
    """The errors of a whole regression."""

    study_class: ClassVar[type[Study]] = Regression  # type: ignore[type-abstract]
    fixed: ClassVar[Sequence[str]] = ("pilot",)
    axes: ClassVar[Mapping[str, Sequence[float]]] = MappingProxyType({"n": (46, 10_000)})
    target_keys = MappingProxyType({"tv": "epsilon"})
    rerun = staticmethod(rerun_trial)

    epsilon = declare.epsilon_parameter(0.05)

    def annotate(self, so_far: SoFar) -> tuple[list[Mark], list[str]]:
        return self._in_hand(so_far.study), []

    def report(self, trial: Any, study: Study) -> TrialReport:
        return report_trial(trial, study)


class PowerView(RegressionView):
    """Power or an interval's width, beside the large-sample formula."""

    study_class = TestedRegression
    axes = MappingProxyType({"n": (22, 1000)})
    sizes_per_decade, overshoot = 6, 2
    shorthands = (*View.shorthands, "power")  # type: ignore[assignment]

    success_rate = param.Number(
        USUAL_POWER,
        bounds=(0.05, 0.99),
        softbounds=(0.5, 0.99),
        step=0.01,
        label="Power (success rate)",
        doc="The share of trials that must detect the effect, or reach another target.",
    )
    trials = declare.trials_parameter(500)

    @property
    def power(self) -> float:
        """The success rate, by the name that it has for a test."""
        return float(self.success_rate)

    @power.setter
    def power(self, power: float) -> None:
        self.success_rate, self.metric = power, "detected"

    def annotate(self, so_far: SoFar) -> tuple[list[Mark], list[str]]:
        def curves_at(study: TestedRegression, ns: list[int]) -> Any:
            formula = so_far.later(study, "formula", study.formula)
            unknown = dict.fromkeys(study.theory_curves, np.full(len(ns), np.nan))
            return formula.curves(np.array(ns)) if formula else unknown

        marks = self.theory_marks(so_far, curves_at) + self._in_hand(so_far.study)
        assert isinstance(so_far.study, TestedRegression)
        checks = self._checks(so_far) if self.metric == "detected" and so_far.ended else []
        return marks, [so_far.study.in_plain_terms, *checks]

    def _checks(self, so_far: SoFar) -> list[str]:
        study = so_far.study
        assert isinstance(study, TestedRegression)
        target, n, seed = self.target(study), so_far.n_needed, self.seed
        checks = so_far.inquire(("checks", target), partial(ask_checks, study, target, n, seed))
        sentences = list(checks.sentences) if checks else []
        if checks and self.power > study.alpha:
            ask = partial(ask_smallest_effect, study, self.n, self.power, seed, EFFECT_PRECISION)
            if least := so_far.inquire(("smallest effect", self.n, self.power), ask):
                sentences.append(least.sentence)
        return [*filter(None, [study.hopeless]), *sentences]


class FittedTermView(PowerView):
    """The view of one term of a pilot's fit."""

    study_class = FittedTermStudy
    fixed = ("pilot", "term")


class NoPilotView(PowerView):
    """The view of a regression that the visitor states."""

    study_class = RegressionStudy
    introduction = (
        "Plan a study with no pilot table: say what kind of response it has, and the smallest "
        "effect that would matter. With a table, use Your data."
    )
    fixed = ()
    axes = MappingProxyType(
        {
            "n": (22, 1000),
            "effect": (-1.5, -1, -0.6, -0.4, -0.2, -0.1, 0, 0.1, 0.2, 0.4, 0.6, 1, 1.5),
            "intercept": range(-5, 6),
            "k": (1, 2, 3, 5, 8, 12, 20, 30),
        }
    )
