"""The likelihood of one censored output, in coordinates where it is concave."""

from dataclasses import dataclass

import numpy as np

from samplescope.arrays import Array
from samplescope.generative.normal import LOG_ROOT_TWO_PI, log_cdf_and_slope

BLOCK = 8192  # censored rows at a time, so that their temporaries stay in the CPU's cache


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
        """Return the log-likelihood, its gradient, and minus its Hessian."""
        m, v = self.exact_rows, float(theta[-1])
        gradient = -(self.gram @ theta)
        value = m * (np.log(v) - LOG_ROOT_TWO_PI) + 0.5 * (theta @ gradient)
        gradient[-1] += m / v
        information = self.gram.copy()
        information[-1, -1] += m / v**2
        for start in range(0, self.censored.shape[1], BLOCK):
            block = self.censored[:, start : start + BLOCK]
            z = theta @ block
            log_cdf, slope = log_cdf_and_slope(z)
            value += log_cdf.sum()
            gradient += block @ slope
            information += (block * (slope * (slope + z))) @ block.T
        return float(value), gradient, information
