"""How the explorer shows learning a distribution, and testing one."""

from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import Any

import numpy as np

from samplescope.charts.marks import Mark
from samplescope.engine.study import Study
from samplescope.engine.trials import Experiment, Trial
from samplescope.families.discrete.histogram import histogram
from samplescope.families.discrete.learning import DiscreteStudy
from samplescope.families.discrete.uniformity import Collisions, UniformityStudy
from samplescope.results.view import GridGuide, SoFar, TrialReport, View
from samplescope.results.view_settings import epsilon_parameter, n_parameter

IMPOSSIBLE = (
    "The shaded region under the red dashes is impossible, by a theorem: every estimator has some "
    "truth on k symbols on which its mean TV is on those dashes or above them. That is about the "
    "worst case, so a lucky trial, or the curve of an easy truth, may well enter the region."
)
UPPER = (
    "The upper bound is on the empirical estimator's mean TV, for every truth. Single trials do "
    "exceed it, so an answer that must satisfy most trials can lie beyond it."
)
UNSEEN = "Where a symbol is never seen and is given no chance, KL is infinite and not drawn."
SIZES = (2, 4, 10, 20, 50, 100, 200, 500, 1000)


def _first_part(experiment: Experiment, n: int, trial: int) -> Trial:
    return experiment.trial(n, trial)[0]


class DiscreteView(View):
    """Mean TV between its bounds, and one trial's histogram."""

    study_class = DiscreteStudy
    introduction = (
        "A die with k faces is rolled n times, to learn the chance of each face. The error is TV: "
        "0 is perfect, 1 is all wrong. Start by dragging k."
    )
    axes = MappingProxyType({"n": (10, 10_000), "k": SIZES})
    remedies = MappingProxyType({"zipf_exponent": ("Use Zipf", {"distribution": "zipf"})})
    typed = ("k",)
    target_keys = MappingProxyType({"tv": "epsilon"})
    rerun = staticmethod(_first_part)
    grid = GridGuide(
        {"k": (16, 32, 64, 128, 256, 512)},
        {"steps": "6", "precision": "0.04"},
        (
            "Theory: learning takes of the order of k/ε² samples, and no estimator needs fewer on "
            "every truth. So expect an exponent near 1 on the uniform truth. A Zipf truth is "
            "easier, since most of its symbols hardly matter.",
        ),
    )

    epsilon = epsilon_parameter(0.05)

    def annotate(self, so_far: SoFar) -> tuple[list[Mark], list[str]]:
        if self.metric != "tv":
            return [], [UNSEEN] * bool(np.isinf(so_far.curve["mean"]).any())

        def curves_at(study: Study, ns: list[int]) -> Any:
            table = so_far.later(study, f"theory at {ns}", partial(study.theory, ns))
            return (
                dict.fromkeys(study.theory_curves, [np.nan] * len(ns)) if table is None else table
            )

        first, *others = so_far.study.estimators
        labels = {"exact": f"Exact mean TV ({first.title})"} if others else {}
        notes = {"lower_bound": IMPOSSIBLE, "upper_bound": UPPER}
        facts = [note for name, note in notes.items() if name in self.theory]
        return self.theory_marks(so_far, curves_at, labels), facts

    def report(self, trial: Trial, study: Study) -> TrialReport:
        assert isinstance(study, DiscreteStudy)
        if trial.estimate.model is None:
            return TrialReport(f"This fit counts as failed: {trial.estimate.status}.")
        n, tv, unseen = trial.row["n"], trial.row["tv"], int((trial.data == 0).sum())
        text = f"This estimate's TV is {tv:.2g}: the orange parts add up to it."
        text += f" Of the {study.k:,} symbols, {unseen:,} never came up." * bool(unseen)
        title = f"The estimate from {n:,} sample{'s' * (n > 1)}"
        estimate = np.asarray(trial.estimate.model, float)
        chart = histogram(study.truth, estimate, title, "Estimate", "Its excess over the truth")
        return TrialReport(text, {"histogram": chart})


class UniformityView(View):
    """The chance of telling uniform from far, and the two samples of one trial."""

    study_class = UniformityStudy
    introduction = (
        "One die with k faces is fair, and another is at TV ε from fair. A test sees n rolls of "
        "each, and must be right about both. Start by dragging k."
    )
    axes = MappingProxyType({"n": (10, 10_000), "k": (*SIZES, 2000, 5000)})
    sizes_per_decade = 6
    typed = ("k",)
    rerun = staticmethod(_first_part)
    grid = GridGuide(
        {"k": (128, 256, 512, 1024, 2048, 4096)},
        {"steps": "6", "precision": "0.04", "success_rate": "0.9"},
        (
            "Theory: counting collisions takes of the order of √k/ε² samples, and no test needs "
            "fewer. Learning the distribution first takes k/ε². So expect exponents near ½ and 1.",
        ),
    )

    n = n_parameter(220)

    def annotate(self, so_far: SoFar) -> tuple[list[Mark], list[str]]:
        study = so_far.study
        assert isinstance(study, UniformityStudy)
        testing, learning = np.array([study.k**0.5, study.k]) / study.distance**2
        rates = (
            f"The rates are √k/ε² = {testing:,.0f} for testing, and k/ε² = {learning:,.0f} for "
            "learning. They say how n grows, not its size."
        )
        return super().annotate(so_far)[0], [rates]

    def report(self, trial: Trial, study: Study) -> TrialReport:
        assert isinstance(study, UniformityStudy)
        test, n = study.estimators[0], trial.row["n"]
        threshold = test.threshold(n, study.k, study.distance)
        fair, far = map(test.statistic, trial.data.counts)
        found = f"{fair:.3g} from uniform, and the far one {far:.3g}. Above {threshold:.3g}"
        text = f"The uniform sample is {found} a sample is rejected."
        if isinstance(test, Collisions):
            text = (
                f"The uniform sample has {fair:,.0f} equal pairs, and the far one {far:,.0f}. With "
                f"more than {threshold:,.1f} a sample is rejected."
            )
        text += f" So the test is {'right' if trial.row['correct'] else 'not right'} about both."
        truths = {"uniform": study.uniform, "far": study.alternative}
        charts = {
            name: histogram(truth, counts / n, f"The sample of the {name} die", "Share of rolls")
            for (name, truth), counts in zip(truths.items(), trial.data.counts, strict=True)
        }
        tallest = max((chart.y for chart in charts.values()), key=lambda axis: axis.high)
        return TrialReport(text, {name: replace(c, y=tallest) for name, c in charts.items()})
