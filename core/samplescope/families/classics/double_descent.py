"""Least squares near n = k, where more data make the error worse."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import pandas as pd
import param
from numpy.random import Generator
from numpy.typing import ArrayLike

from samplescope.arrays import Array
from samplescope.charts.marks import BLUE, GREY, Chart, Dots, Line, Mark, axis_over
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
from samplescope.views.parts import GridGuide, SoFar, TrialReport, whole_trial
from samplescope.views.settings import n_parameter
from samplescope.views.view import View


class Rows(NamedTuple):
    """Inputs, responses, and the σ that ridge is told."""

    x: Array
    y: Array
    sigma: float


def _penalised(data: Rows, penalty: float) -> Estimate[Array]:
    """Solve the smaller of the two systems. With no penalty, this fit has the least norm."""
    (n, k), x = data.x.shape, data.x
    if n <= k:
        return Estimate(x.T @ np.linalg.solve(x @ x.T + penalty * np.eye(n), data.y))
    return Estimate(np.linalg.solve(x.T @ x + penalty * np.eye(k), x.T @ data.y))


class LeastSquares(Estimator):
    """The closest fit. Where many fit exactly, the shortest of those."""

    title = "Least squares"

    def fit(self, data: Rows, rng: Generator) -> Estimate[Array]:
        return _penalised(data, 0)


class Ridge(Estimator):
    """Least squares with the penalty kσ² on the weights' squared length, which is the best one."""

    def fit(self, data: Rows, rng: Generator) -> Estimate[Array]:
        return _penalised(data, data.x.shape[1] * data.sigma**2)


class DoubleDescentStudy(InDimensions):
    """A noisy linear regression has k weights. Do more rows always help?

    The inputs are standard normal, and the true weights have length 1.

    Examples
    --------
    >>> ss.DoubleDescentStudy(k=30).theory([10, 20, 100])["least_squares"].round(3).tolist()
    [0.798, 0.889, 0.109]
    """

    family, title = "double_descent", "Double descent"
    estimators = (LeastSquares, Ridge)
    metrics = error_metric(
        "Error", "the squared distance between the fitted and the true weights", 0.3, steady=False
    )
    default_target = ("error", 0.3)
    theory_curves = MappingProxyType(
        {
            "least_squares": Theory("Least squares (exact)", ("error",), "exact"),
            "ridge": Theory("Ridge (asymptotic)", ("error",)),
        }
    )

    k = dimension(30, 200, 1000, "How many inputs, and so how many weights, there are.")
    sigma = param.Number(
        0.5,
        bounds=(0, 100),
        softbounds=(0, 2),
        step=0.05,
        label="Noise σ",
        doc="The standard deviation of the noise in each response.",
    )

    def generate(self, n: int, rng: Generator) -> Rows:
        x = standard_normal(rng, n, self.k)
        return Rows(x, x.sum(1) / self.k**0.5 + self.sigma * rng.standard_normal(n), self.sigma)

    def score(
        self, estimate: Estimate[Array], data: Rows, rng: Generator, metrics: Sequence[str]
    ) -> dict[str, float]:
        return {"error": np.sum((np.asarray(estimate.model) - self.k**-0.5) ** 2)}

    def theory(self, n: ArrayLike) -> pd.DataFrame:
        """Return n and each method's mean error. That of least squares is infinite near n = k."""
        sizes, k, variance = sample_sizes(n), self.k, self.sigma**2
        gap = np.where(np.abs(sizes - k) > 1, np.abs(sizes - k) - 1, np.nan)
        exact = (1 - sizes / k).clip(0) + variance * np.minimum(sizes, k) / gap
        slack = sizes / k - 1 + variance
        return theory_table(
            n, least_squares=exact, ridge=(np.sqrt(slack**2 + 4 * variance) - slack) / 2
        )


class DoubleDescentView(View):
    """The error against n, and where one trial's error comes from."""

    study_class = DoubleDescentStudy
    typed = ("n", "k")
    axes = MappingProxyType(
        {
            "n": (6, 178),
            "k": (5, 10, 15, 20, 25, 30, 40, 60, 100),
            "sigma": (0, 0.25, 0.5, 1, 1.5, 2),
        }
    )
    sizes_per_decade = 12
    rerun = staticmethod(whole_trial)
    grid = GridGuide(
        {"k": (8, 16, 32, 64, 128, 256), "sigma": (0.25, 0.5, 1, 1.5, 2, 3)},
        theory=("Theory: least squares has a mean error of ε at exactly n = k + 1 + σ²k/ε.",),
    )

    n = n_parameter(20)

    def annotate(self, so_far: SoFar) -> tuple[list[Mark], list[str]]:
        peak = (
            "Within 1 of n = k the mean error of least squares is infinite, so no average settles."
        )
        return super().annotate(so_far)[0], [peak] if so_far.study.sigma else []  # type: ignore[attr-defined]

    def report(self, trial: Trial, study: Study) -> TrialReport:
        (x, _, _), found = trial.data, np.asarray(trial.estimate.model)
        _, reach, directions = np.linalg.svd(x, full_matrices=False)
        errors = (directions @ (found - len(found) ** -0.5)) ** 2
        across = axis_over("How far the inputs spread in a direction", [reach, [0.1, 10]], log=True)
        up = axis_over("Error in that direction", [errors, [0, 0.1]])
        marks = [Line([across.low, across.high], [0, 0], GREY, width=1), Dots(reach, errors, BLUE)]
        whole = trial.row["error"]
        text = (
            f"The error is {whole:.2g}. Of that, {errors[-1]:.2g} lies along the direction "
            f"in which the inputs spread least, and {max(whole - errors.sum(), 0):.2f} in "
            "directions that they miss."
        )
        return TrialReport(text, {"directions": Chart(across, up, marks)}, {"directions": 280})
