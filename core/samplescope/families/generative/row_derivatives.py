"""Each row's part in the likelihood of one censored output."""

from functools import cached_property

import numpy as np

from samplescope.arrays import Array
from samplescope.families.generative.normal import log_cdf_and_slope, log_pdf


class RowDerivatives:
    """Each row's log-likelihood and its derivatives, named for what they are taken in."""

    def __init__(
        self, y: Array, mean: Array, sigma: float, lower: Array | float, upper: Array | float
    ) -> None:
        self._exact, self._sigma = (y > lower) & (y < upper), sigma
        self._stretch = (1 - 2.0 * (y >= upper)) / sigma
        self._z = (y - mean) * self._stretch
        self._log_cdf, hazard = log_cdf_and_slope(self._z)
        self._slope: Array = np.where(self._exact, -self._z, hazard)

    @cached_property
    def _curvature(self) -> Array:
        return np.where(self._exact, 1, self._slope * (self._slope + self._z))

    @property
    def value(self) -> Array:
        return np.where(self._exact, log_pdf(self._z) - np.log(self._sigma), self._log_cdf)

    @property
    def mean(self) -> Array:
        return -self._stretch * self._slope

    @property
    def log_sigma(self) -> Array:
        return -self._slope * self._z - self._exact

    @property
    def mean_mean(self) -> Array:
        return -self._curvature / self._sigma**2

    @property
    def mean_log_sigma(self) -> Array:
        return self._stretch * (self._slope - self._curvature * self._z)

    @property
    def log_sigma_log_sigma(self) -> Array:
        return (self._slope - self._curvature * self._z) * self._z
