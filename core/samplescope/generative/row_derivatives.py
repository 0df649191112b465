"""Each row's part in the likelihood of one censored output."""

from dataclasses import dataclass

import numpy as np

from samplescope.arrays import Array
from samplescope.generative.normal import log_cdf_and_slope, log_pdf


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
