"""The likelihood of one censored output, in coordinates where it is concave."""

from dataclasses import dataclass

import numpy as np

from samplescope.arrays import Array
from samplescope.generative.normal import LOG_ROOT_TWO_PI, log_cdf_and_slope

BLOCK = 1024  # censored rows at a time, so that their temporaries stay in the CPU's cache


@dataclass(frozen=True, eq=False)
class CensoredLikelihood:
    """m log v − ½ θᵀGθ + Σ log Φ(θ·c) over θ = (u, v) = (w, 1) / σ, up to a constant.

    The m rows observed exactly enter through G alone, the Gram matrix of [x, −y]. A row at a
    lower limit gives the column c = [−x, limit], and a row at an upper limit its negative.
    """

    gram: Array
    exact_rows: int
    censored: Array

    def evaluate(self, theta: Array) -> tuple[float, Array, Array]:
        """Return the log-likelihood, its gradient, and each censored row's curvature."""
        m, v = self.exact_rows, float(theta[-1])
        z = theta @ self.censored
        log_cdf, slope = log_cdf_and_slope(z)
        pull = self.gram @ theta
        value = m * (np.log(v) - LOG_ROOT_TWO_PI) - 0.5 * (theta @ pull) + log_cdf.sum()
        gradient = self.censored @ slope - pull
        gradient[-1] += m / v
        return float(value), gradient, slope * (slope + z)

    def information(self, theta: Array, curvature: Array) -> Array:
        """Return minus the Hessian, given the curvature that `evaluate` found at θ."""
        information = self.gram.copy()
        information[-1, -1] += self.exact_rows / theta[-1] ** 2
        for start in range(0, len(curvature), BLOCK):
            block = self.censored[:, start : start + BLOCK]
            information += (block * curvature[start : start + BLOCK]) @ block.T
        return information
