"""Estimating a covariance matrix: each entry is nearly right long before the whole is."""

from collections.abc import Sequence
from types import MappingProxyType

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike

from samplescope.arrays import Array
from samplescope.charts.marks import BLUE, GREEN, GREY, Area, Axis, Chart, Line, axis_over
from samplescope.engine.metric import Theory
from samplescope.engine.study import Estimate, Estimator, Study
from samplescope.engine.trials import Trial
from samplescope.families.classics.problem import (
    InDimensions,
    dimension,
    error_metric,
    theory_table,
)
from samplescope.numerics.draws.ziggurat import standard_normal
from samplescope.settings.validation import sample_sizes
from samplescope.views.parts import GridGuide, TrialReport, whole_trial
from samplescope.views.view import View


class SampleCovariance(Estimator):
    """The average of xxᵀ. The mean is known to be 0."""

    title = "Sample covariance"

    def fit(self, data: Array, rng: Generator) -> Estimate[Array]:
        return Estimate(data.T @ data / len(data))


class CovarianceStudy(InDimensions):
    """k independent measurements each have variance 1. How many rows show that in every direction?

    Examples
    --------
    >>> ss.CovarianceStudy(k=50).theory(1000)["edge"].round(3).item()
    0.497
    """

    family, title = "covariance", "Covariance"
    estimators = (SampleCovariance,)
    metrics = error_metric(
        "Error",
        "the largest error in the variance along any direction, which is the operator norm",
        0.3,
    )
    default_target = ("error", 0.3)
    theory_curves = MappingProxyType(
        {
            "edge": Theory("2√(k/n) + k/n (asymptotic)", ("error",)),
            "bound": Theory("Upper bound on the mean", ("error",), "bound"),
        }
    )

    k = dimension(20, 200, 1000, "How many measurements a row has.")

    def generate(self, n: int, rng: Generator) -> Array:
        return standard_normal(rng, n, self.k)

    def score(
        self, estimate: Estimate[Array], data: Array, rng: Generator, metrics: Sequence[str]
    ) -> dict[str, float]:
        assert estimate.model is not None
        return {"error": np.abs(np.linalg.eigvalsh(estimate.model) - 1).max()}

    def theory(self, n: ArrayLike) -> pd.DataFrame:
        """Return n, the Marchenko–Pastur `edge` less 1, and a `bound` on the mean error."""
        sizes, root = sample_sizes(n), np.sqrt(self.k)
        # Every singular value is within √k + Z of √n, where P(Z > z) ≤ 2 exp(−z²/2) (Davidson and
        # Szarek, 2001). So Z has a mean below 1.8, and a mean square below 3.4.
        bound = 2 * (root + 1.8) / np.sqrt(sizes) + (self.k + 3.6 * root + 3.4) / sizes
        return theory_table(n, edge=2 * root / np.sqrt(sizes) + self.k / sizes, bound=bound)


class CovarianceView(View):
    """The error against n, and the spread of one trial's eigenvalues."""

    study_class = CovarianceStudy
    typed = ("n", "k")
    axes = MappingProxyType({"n": (10, 4640), "k": (1, 2, 5, 10, 20, 50, 100, 200)})
    rerun = staticmethod(whole_trial)
    grid = GridGuide(
        {"k": (8, 16, 32, 64, 128, 256)},
        theory=("Theory: for large k it takes about 4k/ε² rows, though there are k²/2 entries.",),
    )

    def report(self, trial: Trial, study: Study) -> TrialReport:
        estimate, (n, k) = np.asarray(trial.estimate.model), trial.data.shape
        values = np.linalg.eigvalsh(estimate)
        low, high = (1 + np.array([-1, 1]) * np.sqrt(k / n)) ** 2
        x = axis_over("Variance along an axis of the estimate", [values, [low, high, 0.5, 1.5]])
        counts, edges = np.histogram(
            values, min(5 + k // 5, 30), (min(values[0], low), max(values[-1], high))
        )
        at = np.linspace(low, high, 202)[1:-1]
        law = np.sqrt((high - at) * (at - low)) * n / (2 * np.pi * at) * (edges[1] - edges[0])
        y = Axis("Eigenvalues", 0, 1.25 * counts.max())
        marks = [
            Area(edges.repeat(2), np.pad(counts.repeat(2), 1), BLUE, "This trial", 0.6),
            Line(at, law, GREEN, "Marchenko–Pastur (asymptotic)", dash="dashed"),
            Line([1, 1], [0, y.high], GREY, "The truth: all are 1"),
        ]
        typical = np.sqrt(np.mean((estimate - np.eye(k)) ** 2))
        text = (
            f"A typical entry is off by {typical:.2g}, but the "
            f"eigenvalues run from {values[0]:z.2f} to {values[-1]:.2f}."
        )
        return TrialReport(text, {"eigenvalues": Chart(x, y, marks)}, {"eigenvalues": 280})
