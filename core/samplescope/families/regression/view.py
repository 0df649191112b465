"""How the explorer shows a regression: power or an error against n."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd

from samplescope.charts.marks import BLUE, GREY, VERMILION, Axis, Chart, Dots, Line, Mark, axis_over
from samplescope.engine.study import Study
from samplescope.engine.trials import Experiment, Row
from samplescope.families.regression.fitted.study import FittedStudy
from samplescope.families.regression.fitted.term import FittedTermStudy
from samplescope.families.regression.inference.analysis import Analysis
from samplescope.families.regression.models.base import Estimated
from samplescope.families.regression.simulation import Regression
from samplescope.families.regression.study import RegressionStudy
from samplescope.families.regression.tested import TestedRegression
from samplescope.numerics.large_sample import critical_value
from samplescope.planning.wording import wording_of
from samplescope.settings.words import percent, written
from samplescope.views import settings as declare
from samplescope.views.parts import SoFar, TrialReport
from samplescope.views.view import View

SHOWN = 20


class Rerun(NamedTuple):
    """A trial's row and what it found."""

    row: Row
    found: Analysis | None


def rerun_trial(experiment: Experiment, n: int, trial: int) -> list[Rerun]:
    """Run a trial again and, where a term is tested, some that follow it."""
    study, count = experiment.study, 1
    if isinstance(study, TestedRegression):
        count = min(SHOWN, 1 + int(200_000 / (n * study.sampling_unit.rows)))
    parts = (experiment.trial(n, trial + i)[0] for i in range(count))
    return [Rerun(part.row, part.estimate.model) for part in parts]


def report_trial(trials: list[Rerun], study: Study) -> TrialReport:
    """Say how the first trial went, and draw the intervals of them all."""
    row, found = trials[0]
    cause = wording_of(study).failures.get(row["status"], row["status"])
    text = f"This fit counts as failed: {cause}."
    if not isinstance(study, TestedRegression):
        return _coefficients(row, found.fit, study) if found and found.fit else TrialReport(text)
    if found and found.inference:
        text = f"The test {'detects' if row['detected'] else 'misses'} the effect."
        if len(found.inference.estimate) == 1:
            estimate, reach = found.inference.estimate.item(), row["half_width"]
            effect = study.tested_effect
            at, low, high = map(effect.written, (estimate, estimate - reach, estimate + reach))
            text = f"The estimated {effect.name} is {at} ({low} to {high}). {text}"
    return TrialReport(text, {"intervals": _intervals(trials, study)}, {"intervals": 340})


def _coefficients(row: Row, fit: Estimated, study: Study) -> TrialReport:
    assert isinstance(study, FittedStudy)
    names = {columns[0]: name for name, columns in study.pilot.terms.items()}
    true, fitted = (study.to_coefficients @ each.weights for each in (study.truth, fit))
    lines = [(names[j], true[j], fitted[j]) for j in sorted(names)]
    scores = (f"{m.label} is {written(row[n])}." for n, m in study.metrics.items() if n in row)
    table = pd.DataFrame(lines, columns=["Term", "Truth", "This fit"])
    return TrialReport(" ".join(scores), table=table)


def _intervals(trials: list[Rerun], study: TestedRegression) -> Chart:
    truths = study.contrast @ study.truth.weights
    j = int(np.abs(truths).argmax())
    lines = []
    for row, found in trials:
        if found and found.inference:
            estimate, variance, df = found.inference
            reach = critical_value(study.alpha, df) * np.sqrt(variance[j, j])
            lines.append((row["trial"], estimate[j], reach, row["detected"]))
    trial, centre, reach, detected = np.array(lines).reshape(-1, 4).T
    first, last = trials[0].row["trial"], trials[-1].row["trial"]
    y = Axis("Trial", first - 1, last + 1, ticks={first: str(first), last: str(last)})
    marks: list[Mark] = [
        Line([0, 0], [y.low, y.high], GREY, width=1),
        Line([truths[j]] * 2, [y.low, y.high], GREY, "The truth", dash="dashed"),
    ]
    for outcome, color, label in [(1, BLUE, "Detected"), (0, VERMILION, "Missed")]:
        if (own := detected == outcome).any():
            ends = np.column_stack([centre - reach, centre + reach, np.nan * centre])[own]
            marks.append(Line(ends.ravel(), trial[own].repeat(3), color))
            marker: Literal["circle", "square"] = "circle" if outcome else "square"
            marks.append(Dots(centre[own], trial[own], color, label, marker=marker))
    label = f"Log of the {ratio}" if (ratio := study.tested_effect.ratio_name) else "Estimate"
    label += " for the level with the largest effect" if len(truths) > 1 else ""
    x = axis_over(label, [[0, truths[j]], centre - reach, centre + reach])
    return Chart(x, y, marks, f"{percent(1 - study.alpha)} intervals, from this trial on")


class RegressionView(View):
    """The errors of a whole regression."""

    study_class: ClassVar[type[Study]] = Regression  # type: ignore[type-abstract]
    main_controls: ClassVar[Sequence[str]] = ("target", "success_rate", "dropout", "n")
    fixed: ClassVar[Sequence[str]] = ("pilot",)
    typed = ("effect", "intercept", "sigma", "n", "half_width_target", "prediction_error_target")
    ratios = MappingProxyType({"effect": TestedRegression.shorthands})
    axes: ClassVar[Mapping[str, Sequence[float]]] = MappingProxyType({"n": (46, 10_000)})
    target_keys = MappingProxyType({"tv": "epsilon"})
    rerun = staticmethod(rerun_trial)

    epsilon = declare.epsilon_parameter(0.05)

    def report(self, trial: Any, study: Study) -> TrialReport:
        return report_trial(trial, study)


class PowerView(RegressionView):
    """Power or an interval's width, beside the large-sample formula."""

    study_class = TestedRegression
    axes = MappingProxyType({"n": (22, 1000)})
    sizes_per_decade, overshoot = 6, 2

    trials = declare.trials_parameter(500)

    def annotate(self, so_far: SoFar) -> tuple[list[Mark], list[str]]:
        def curves_at(study: TestedRegression, ns: list[int]) -> Any:
            formula = so_far.later(study, "formula", study.formula)
            unknown = dict.fromkeys(study.theory_curves, np.full(len(ns), np.nan))
            return formula.curves(np.array(ns)) if formula else unknown

        return self.theory_marks(so_far, curves_at), []


class FittedTermView(PowerView):
    """The view of one term of a pilot's fit."""

    study_class = FittedTermStudy
    main_controls = ("effect", "target", "success_rate", "dropout")
    fixed = ("pilot", "term")


class NoPilotView(PowerView):
    """The view of a regression that the visitor states."""

    study_class = RegressionStudy
    main_controls = (
        *("model", "effect", "success_rate", "metric", "target", "intercept", "sigma"),
        *("dispersion", "x_distribution", "dropout", "alpha", "alternative", "n"),
    )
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
