"""What every study of a regression shares, whether its truth is invented or fitted."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.engine.metric import Metric
from samplescope.engine.study import Estimate, Estimator, Study
from samplescope.families.generative.simulation import MAX_CELLS, MAX_N
from samplescope.families.generative.status import EXPLANATIONS, Status
from samplescope.families.regression.inference.analysis import (
    TOO_FEW_UNITS,
    Analysis,
    Rows,
    analyse,
)
from samplescope.families.regression.models.base import Coefficients, Model
from samplescope.families.regression.models.counts import TOO_LARGE
from samplescope.families.regression.resampling import retained

FRESH_ROWS = 1000
PREDICTION_ERROR = Metric("Prediction error", best=0, typical=0.05, steady=True)
_FAILURES = EXPLANATIONS | {
    Status.SEPARATED: "some rows are predicted with certainty, so a weight runs to infinity",
    Status.RANK_DEFICIENT: "a level is not drawn, or the rows are too few for the terms",
    Status.ALL_CENSORED: "every response is at a limit",
    TOO_LARGE: "a count is beyond 10¹⁵",
    TOO_FEW_UNITS: "a group is too small to give a standard error",
}


class MaximumLikelihood(Estimator):
    """The weights under which the data are likeliest."""

    key, title = "mle", "Maximum likelihood"

    def fit(self, data: Rows, rng: Generator) -> Estimate[Analysis]:
        return analyse(data)


class Regression(Study):
    """Draws rows from a known regression, and scores its estimate on fresh x."""

    metrics = MappingProxyType(
        {
            "tv": Metric("TV", worst=1.0, best=0, typical=0.05, steady=True),
            "prediction_error": PREDICTION_ERROR,
            "parameter_error": Metric("Parameter error", best=0, typical=0.2, steady=True),
        }
    )
    core_metrics: ClassVar[tuple[str, ...]] = ("tv",)
    default_metrics: ClassVar[tuple[str, ...]] = core_metrics
    default_target: ClassVar[tuple[str, float | None]] = ("tv", 0.05)
    estimators: Any = (MaximumLikelihood,)

    @property
    @abstractmethod
    def form(self) -> Model:
        """The model, with its limits."""

    @property
    @abstractmethod
    def truth(self) -> Coefficients:
        """The coefficients that generate the data."""

    @property
    @abstractmethod
    def to_coefficients(self) -> Array:
        """The matrix that turns weights on x into coefficients in the user's own units."""

    @property
    @abstractmethod
    def setting(self) -> str:
        """How a trial's rows are drawn, in sentences for a report."""

    @abstractmethod
    def draw_rows(self, truth: Coefficients, units: int, rng: Generator) -> Rows:
        """Draw the rows of so many units. In x, the 1 of any intercept comes first."""

    @property
    def largest_n(self) -> int:
        rows = min(MAX_N, MAX_CELLS // (2 * len(self.truth.weights) + 4))
        return int(rows / self.sampling_unit.rows)

    def explain_failure(self, status: str) -> str:
        return _FAILURES.get(status, "")

    def generate(self, n: int, rng: Generator) -> Rows:
        return self.draw_rows(self.truth, retained(n, self.sampling_unit.loss, rng), rng)

    def score(
        self, estimate: Estimate[Analysis], data: Rows, rng: Generator, metrics: Sequence[str]
    ) -> dict[str, float]:
        assert estimate.model is not None
        truth, fit = self.truth, estimate.model.fit
        if fit is None:
            return {name: m.worst for name, m in Regression.metrics.items() if name in metrics}
        scores = {}
        if "parameter_error" in metrics:
            error = self.to_coefficients @ (fit.weights - truth.weights)
            scores["parameter_error"] = float(np.linalg.norm(error))
        if "tv" in metrics or "prediction_error" in metrics:
            units = max(round(FRESH_ROWS / self.sampling_unit.rows), 20)
            x, _, model, _ = self.draw_rows(truth, units, rng)
            if "tv" in metrics:
                scores["tv"] = model.tv(x, truth, fit)
            if "prediction_error" in metrics:
                true, fitted = (
                    model.mean(model.predictor(x, each.weights), each.sigma)
                    for each in (truth, fit)
                )
                scores["prediction_error"] = math.sqrt(np.mean((fitted - true) ** 2))
        return scores
