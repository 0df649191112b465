"""The curse of dimension: how many points leave no place far from all of them?"""

import math
from collections.abc import Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike

from samplescope.arrays import Array
from samplescope.charts.marks import BLUE, VERMILION, Area, Axis, Chart, Line, Mark
from samplescope.engine.metric import Theory
from samplescope.engine.seeding import Purpose, trial_rng
from samplescope.engine.study import Estimate, Estimator, Study
from samplescope.engine.trials import Experiment
from samplescope.families.classics.problem import (
    InDimensions,
    dimension,
    error_metric,
    theory_table,
)
from samplescope.settings.validation import sample_sizes
from samplescope.settings.words import about
from samplescope.views.parts import GridGuide, SoFar, TrialReport
from samplescope.views.settings import trials_parameter
from samplescope.views.view import View

FRESH_POINTS = 1000


class NearestNeighbour(Estimator):
    """Answers at a fresh point as at the nearest one that it has seen."""

    title = "Nearest neighbour"

    def fit(self, data: Array, rng: Generator) -> Estimate[Any]:
        from scipy.spatial import KDTree

        return Estimate(KDTree(data, boxsize=np.ones(data.shape[1]), balanced_tree=False))


class NeighbourStudy(InDimensions):
    """Points fall at random in a cube. How many leave a fresh point close to one of them?

    The cube has side 1, and its opposite faces are joined so that it has no edge. The distance
    bounds the error of learning any function whose slope is at most 1.

    Examples
    --------
    >>> ss.NeighbourStudy(k=5).theory(1000)["distance"].round(4).item()
    0.1654
    """

    family, title = "neighbour", "The curse of dimension"
    estimators = (NearestNeighbour,)
    metrics = error_metric(
        "Distance", "the mean distance from a fresh point to the nearest one that was seen", 0.1
    )
    default_target = ("error", 0.1)
    theory_curves = MappingProxyType(
        {"distance": Theory("A constant over the k-th root of n (asymptotic)", ("error",))}
    )

    k = dimension(3, 12, 50, "How many coordinates a point has.")

    @property
    def constant(self) -> float:
        """The mean distance is this times n^(−1/k). It follows from the volume of a ball."""
        ball = math.pi ** (self.k / 2) / math.gamma(self.k / 2 + 1)
        return float(math.gamma(1 + 1 / self.k) * ball ** (-1 / self.k))

    def generate(self, n: int, rng: Generator) -> Array:
        return rng.random((n, self.k))

    def score(
        self, estimate: Estimate[Any], data: Array, rng: Generator, metrics: Sequence[str]
    ) -> dict[str, float]:
        assert estimate.model is not None
        return {"error": estimate.model.query(rng.random((FRESH_POINTS, self.k)))[0].mean()}

    def theory(self, n: ArrayLike) -> pd.DataFrame:
        """Return n, and the mean `distance` while it is below ½. Further, a ball wraps round."""
        distance = self.constant * sample_sizes(n) ** (-1 / self.k)
        return theory_table(n, distance=np.where(distance < 0.5, distance, np.nan))


class NeighbourView(View):
    """The distance against n, and how far one fresh point is from all the others."""

    study_class = NeighbourStudy
    typed = ("n", "k")
    axes = MappingProxyType({"n": (10, 4640), "k": (1, 2, 3, 4, 6, 8, 12, 20)})
    grid = GridGuide(
        {"k": (1, 2, 3, 4, 5, 6)},
        theory=("Theory: n grows as (1/ε)ᵏ, which is exponential in k and no power of it.",),
    )

    trials = trials_parameter(30)

    def annotate(self, so_far: SoFar) -> tuple[list[Mark], list[str]]:
        study = so_far.study
        assert isinstance(study, NeighbourStudy)
        facts, bound = [], self.target().threshold
        if 1e-3 < bound < 0.5:
            needed = about(math.ceil((study.constant / bound) ** study.k))
            facts.append(f"By the formula, the mean distance falls to {bound:g} at n = {needed}.")
        return super().annotate(so_far)[0], facts

    @staticmethod
    def rerun(experiment: Experiment, n: int, trial: int) -> tuple[Array, int]:
        points = experiment.trial(n, trial)[0].data
        fresh = trial_rng(experiment.seed, Purpose.DISPLAY, n, trial).random(points.shape[1])
        apart = np.abs(points - fresh)
        return np.sort(np.linalg.norm(np.minimum(apart, 1 - apart), axis=1)), len(fresh)

    def report(self, trial: tuple[Array, int], study: Study) -> TrialReport:
        distances, k = trial
        counts, edges = np.histogram(distances, 30, (0, k**0.5 / 2))
        x, y = (
            Axis("Distance from a fresh point", 0, edges[-1]),
            Axis("Points", 0, 1.1 * counts.max()),
        )
        marks = [
            Area(edges.repeat(2), np.pad(counts.repeat(2), 1), BLUE, "All the points", 0.6),
            Line([distances[0]] * 2, [0, y.high], VERMILION, "The nearest"),
        ]
        text = (
            f"The nearest point is {distances[0]:.2g} away, which is "
            f"{distances[0] / np.median(distances):.0%} as far as a typical one."
        )
        return TrialReport(text, {"distances": Chart(x, y, marks)}, {"distances": 280})
