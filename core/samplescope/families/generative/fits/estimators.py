"""Estimators of a generative model."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import param
from numpy.random import Generator

from samplescope.engine.study import FAILED, Estimate, Estimator
from samplescope.errors import SettingError
from samplescope.families.generative.fits.layer import (
    independent_outputs,
    known_sigmas,
    maximum_likelihood,
)
from samplescope.families.generative.fits.truncated import fit_truncated
from samplescope.families.generative.model import Layer, LayerData, Model
from samplescope.numerics.censored.status import worst
from samplescope.settings.validation import short_repr


class GenerativeEstimator(Estimator):
    """Fits each layer on its observed input and output. Subclass it and write `fit_layer`.

    Examples
    --------
    >>> class Guess(ss.GenerativeEstimator):
    ...     def fit_layer(self, data, rng):
    ...         d, columns = data.y.shape[1], data.design.shape[1]
    ...         return ss.Estimate(data.layer(np.zeros((d, columns)), np.eye(d)))
    >>> ss.GenerativeStudy(estimators=["mle", "guess"])
    GenerativeStudy(estimators=['mle', 'guess'])
    """

    _kind = "generative estimator"

    @abstractmethod
    def fit_layer(self, data: LayerData, rng: Generator) -> Estimate[Layer] | None:
        """Fit one layer; `data.layer(coefficients, covariance)` builds the model."""

    def fit(self, data: Sequence[LayerData], rng: Generator) -> Estimate[Model]:
        estimates = [self._as_estimate(self.fit_layer(layer, rng)) for layer in data]
        layers = [each.model for each in estimates if each.model is not None]
        status = worst(each.status for each in estimates)
        return Estimate(layers if len(layers) == len(data) else None, status)

    def _as_estimate(self, found: object) -> Estimate[Layer]:
        if found is not None and not isinstance(found, Estimate):
            raise self._misfit(short_repr(found))
        return found or Estimate(None, FAILED)

    def _check_model(self, model: Any, data: Sequence[LayerData]) -> None:
        for layer, each in zip(model, data, strict=True):
            if not isinstance(layer, Layer):
                raise self._misfit(f"ss.Estimate({short_repr(layer)})")
            d, k = each.y.shape[1], each.x.shape[1]
            if (shapes := (layer.weights.shape, layer.covariance.shape)) != ((d, k), (d, d)):
                raise self._misfit(f"weights and Σ of shapes {shapes}, not {(d, k), (d, d)}")

    def _misfit(self, found: str) -> SettingError:
        return SettingError(
            f"{type(self).__name__}.fit_layer must return ss.Estimate(data.layer(coefficients, "
            f"covariance)), or None if the fit fails; got {found}."
        )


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
