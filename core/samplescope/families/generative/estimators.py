"""Estimators of a generative model."""

import math
from abc import abstractmethod
from collections.abc import Sequence

import param
from numpy.random import Generator

from samplescope.engine.study import Estimate, Estimator
from samplescope.errors import SettingError
from samplescope.families.generative.layer_fit import (
    independent_outputs,
    known_sigmas,
    maximum_likelihood,
)
from samplescope.families.generative.model import Layer, LayerData, Model
from samplescope.families.generative.status import worst
from samplescope.families.generative.truncated_fit import fit_truncated


class GenerativeEstimator(Estimator):
    """Fits each layer on its observed input and output. Subclass it and write `fit_layer`."""

    @abstractmethod
    def fit_layer(self, data: LayerData, rng: Generator) -> Estimate[Layer]:
        """Fit one layer; `data.layer(coefficients, covariance)` builds the model."""

    def fit(self, data: Sequence[LayerData], rng: Generator) -> Estimate[Model]:
        estimates = [self.fit_layer(layer, rng) for layer in data]
        layers = [each.model for each in estimates if each.model is not None]
        status = worst(each.status for each in estimates)
        return Estimate(layers if len(layers) == len(data) else None, status)


class MaximumLikelihood(GenerativeEstimator):
    """The likeliest model, with a zero read as “at most 0”."""

    key = "mle"
    title = "Maximum likelihood"

    max_kappa = param.Number(
        None,
        bounds=(1, 1e6),
        softbounds=(1, 1000),
        allow_None=True,
        label="Bound on the fitted κ",
        doc="The theorem's estimator keeps the fitted Σ this well conditioned. Auto: no bound.",
    )

    def fit_layer(self, data: LayerData, rng: Generator) -> Estimate[Layer]:
        return maximum_likelihood(data, rng, self.max_kappa)


class Truncated(GenerativeEstimator):
    """Discards the zeros, and fits each output's positive values alone."""

    def fit_layer(self, data: LayerData, rng: Generator) -> Estimate[Layer]:
        if not data.relu:
            return maximum_likelihood(data, rng)
        if data.upper < math.inf:
            raise SettingError("The truncated fit knows no upper limit. Choose another estimator.")
        outputs = zip(data.y.T, known_sigmas(data), strict=True)
        return independent_outputs(data, [fit_truncated(data.design, *each) for each in outputs])


class LeastSquares(GenerativeEstimator):
    """Takes the zeros for exact values, so its error levels off."""

    title = "Least squares"

    def fit_layer(self, data: LayerData, rng: Generator) -> Estimate[Layer]:
        return maximum_likelihood(data, rng, censored=False)
