"""The likelihood of one censored output."""

import math
from dataclasses import dataclass

import numpy as np

from samplescope.arrays import Array
from samplescope.generative.normal import LOG_ROOT_TWO_PI, log_cdf_and_slope, log_pdf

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
        # On small arrays, `dot` takes half the time of `@`.
        z = theta.dot(self.censored)
        log_cdf, slope = log_cdf_and_slope(z)
        pull = self.gram.dot(theta)
        value = m * (math.log(v) - LOG_ROOT_TWO_PI) - 0.5 * theta.dot(pull) + np.add.reduce(log_cdf)
        gradient = self.censored.dot(slope) - pull
        gradient[-1] += m / v
        z += slope
        z *= slope
        return float(value), gradient, z

    def information(self, theta: Array, curvature: Array) -> Array:
        """Return minus the Hessian, given the curvature that `evaluate` found at θ."""
        information = self.gram.copy()
        information[-1, -1] += self.exact_rows / theta[-1] ** 2
        for start in range(0, len(curvature), BLOCK):
            block = self.censored[:, start : start + BLOCK]
            information += (block * curvature[start : start + BLOCK]).dot(block.T)
        return information


@dataclass(frozen=True, eq=False)
class RowDerivatives:
    """Each row's log-likelihood, and its first and second derivatives in its mean and in log σ."""

    value: Array
    mean: Array
    log_sigma: Array
    mean_mean: Array
    mean_log_sigma: Array
    log_sigma_log_sigma: Array


def row_derivatives(
    y: Array, mean: Array, sigma: float, lower: float, upper: float
) -> RowDerivatives:
    """Differentiate each row's log-likelihood."""
    exact, side = (y > lower) & (y < upper), np.where(y >= upper, -1, 1)
    z = side * (y - mean) / sigma
    log_cdf, hazard = log_cdf_and_slope(z)
    slope, curvature = np.where(exact, -z, hazard), np.where(exact, 1, hazard * (hazard + z))
    return RowDerivatives(
        np.where(exact, log_pdf(z) - np.log(sigma), log_cdf),
        -side * slope / sigma,
        -slope * z - exact,
        -curvature / sigma**2,
        side * (slope - curvature * z) / sigma,
        (slope - curvature * z) * z,
    )
