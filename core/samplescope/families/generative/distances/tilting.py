"""Importance sampling that meets positive outputs often, however rare they are.

Where a row expects μ < ½ positives, a share of draws forces one output to be positive, chosen in
proportion to its chance. Such a draw has density p(y) S / μ, where S counts the positives of y
(Owen, Maximov and Chertkov, 2019).
"""

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from samplescope.arrays import Array
from samplescope.families.generative.distances.density import RARE
from samplescope.families.generative.model import Layer
from samplescope.numerics.normal import chances
from samplescope.numerics.rows import row_sums

NEVER = 1e-20


class TiltedLayer:
    """A layer at fixed inputs, with up to `strength` / 2 of its draws forced to be positive."""

    def __init__(self, layer: Layer, x: Array, strength: float = 1.0) -> None:
        self._layer = layer
        self._mean = layer.mean(x)
        # One output with a mean above 0 already makes positives common.
        self._rows = np.flatnonzero((row_sums(self._mean >= 0) == 0) & layer.relu)
        self._chances = chances(self._mean.take(self._rows, axis=0) / layer.sigma)
        expected = row_sums(self._chances)
        self._expected = np.maximum(expected, NEVER)
        self._share = strength * np.maximum(RARE - expected, 0) * (expected > NEVER)

    def sample(self, rng: Generator) -> Array:
        """Draw one y for each input."""
        layer = self._layer
        z = self._mean + layer.noise(len(self._mean), rng)
        forced = np.flatnonzero(rng.random(len(self._rows)) < self._share)
        rows, cumulative = self._rows[forced], self._chances[forced].cumsum(axis=1)
        pick, depth = 1 - rng.random((2, len(rows)))
        j = (cumulative < pick[:, None] * cumulative[:, -1:]).sum(axis=1)
        value = self._mean[rows, j] - layer.sigma[j] * ndtri(depth * self._chances[forced, j])
        z[rows] += layer.covariance[j] * ((value - z[rows, j]) / layer.sigma[j] ** 2)[:, None]
        z[rows, j] = np.maximum(value, np.finfo(float).tiny)
        return layer.activate(z)

    def tilt(self, y: Array) -> Array:
        """Return the density of `sample` at y, over the layer's own density."""
        ratio = np.ones(len(y))
        positives = row_sums(y.take(self._rows, axis=0) > 0)
        ratio[self._rows] += self._share * (positives / self._expected - 1)
        return ratio
