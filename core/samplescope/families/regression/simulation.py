"""What every study of a regression shares, whether its truth is invented or fitted."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.engine.metric import PARAMETER_ERROR, PREDICTION_ERROR, TV
from samplescope.engine.study import Estimate, Estimator, Study
from samplescope.engine.unit import retained
from samplescope.families.regression.inference.analysis import Analysis, Rows, analyse
from samplescope.families.regression.models.base import Coefficients, Model
from samplescope.numerics.censored import FRESH_ROWS, MAX_CELLS, MAX_N


class MaximumLikelihood(Estimator):
    """The weights under which the data are likeliest."""

    key, title = "mle", "Maximum likelihood"

    def fit(self, data: Rows, rng: Generator) -> Estimate[Analysis]:
        return analyse(data)


class Regression(Study):
    """Draws rows from a known regression, and scores its estimate on fresh x."""

    metrics = MappingProxyType(
        {"tv": TV, "prediction_error": PREDICTION_ERROR, "parameter_error": PARAMETER_ERROR}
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

    @abstractmethod
    def draw_rows(self, truth: Coefficients, units: int, rng: Generator) -> Rows:
        """Draw the rows of so many units. In x, the 1 of any intercept comes first."""

    @property
    def largest_n(self) -> int:
        rows = min(MAX_N, MAX_CELLS // (2 * len(self.truth.weights) + 4))
        return int(rows / self.sampling_unit.rows)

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
