"""Each row's part in the likelihood of one censored output."""

import numpy as np

from samplescope.arrays import Array
from samplescope.families.generative.normal import log_cdf_and_slope


class RowDerivatives:
    """The derivatives of each row's log-likelihood, named for what they are taken in."""

    def __init__(
        self, y: Array, mean: Array, sigma: float, lower: Array | float, upper: Array | float
    ) -> None:
        self._exact = (y > lower) & (y < upper)
        self._stretch = (1 - 2.0 * (y >= upper)) / sigma
        self._z = (y - mean) * self._stretch
        hazard = log_cdf_and_slope(self._z)[1]
        self._slope: Array = np.where(self._exact, -self._z, hazard)

    @property
    def mean(self) -> Array:
        return -self._stretch * self._slope

    @property
    def log_sigma(self) -> Array:
        return -self._slope * self._z - self._exact
