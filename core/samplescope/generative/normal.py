"""The standard normal distribution, accurate far into its tail."""

import numpy as np
from scipy.special import erfcx, log_ndtr, ndtr

from samplescope.arrays import Array

LOG_ROOT_TWO_PI = 0.5 * float(np.log(2 * np.pi))


def log_pdf(z: Array) -> Array:
    """Return log φ(z)."""
    return -0.5 * z * z - LOG_ROOT_TWO_PI


def log_cdf(z: Array) -> Array:
    """Return log Φ(z), with a small absolute error."""
    # The direct route is nearly twice as fast, but underflows near z = −38.
    result: Array = np.log(ndtr(z)) if z.min(initial=0) > -30 else log_ndtr(z)
    return result


def log_cdf_and_slope(z: Array) -> tuple[Array, Array]:
    """Return log Φ(z) and its derivative, φ(z) / Φ(z)."""
    if z.size == 0 or z.flat[z.argmin()] > -30:  # argmin has a fraction of min's overhead
        cdf, slope = ndtr(z), z * z
        slope *= -0.5
        slope -= LOG_ROOT_TWO_PI
        np.exp(slope, out=slope)
        slope /= cdf
        return np.log(cdf, out=cdf), slope
    # erfcx cancels the exponential that both parts of the ratio share.
    return log_ndtr(z), np.sqrt(2 / np.pi) / erfcx(-z / np.sqrt(2))
