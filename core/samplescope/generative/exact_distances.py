"""TV and KL between two normal distributions whose mass below a limit sits at that limit."""

import numpy as np
from scipy.special import log_ndtr, ndtr

from samplescope.arrays import Array
from samplescope.generative.normal import log_pdf


def scalar_tv(
    mean_p: Array, sigma_p: float, mean_q: Array, sigma_q: float, lower: float = 0.0
) -> Array:
    """Return the TV for each pair of means. Without censoring, `lower` is −∞."""
    if sigma_q < sigma_p:
        mean_p, sigma_p, mean_q, sigma_q = mean_q, sigma_q, mean_p, sigma_p
    # In units of the narrower one, p is N(0, 1) and q is N(shift, ratio²).
    shift, ratio = (mean_q - mean_p) / sigma_p, sigma_q / sigma_p
    limit = (lower - mean_p) / sigma_p
    cuts = np.maximum(np.stack([limit, *_crossings(shift, ratio)]), limit)
    atom, first, second = ndtr(cuts) - ndtr((cuts - shift) / ratio)
    total: Array = np.abs(atom) + np.abs(first - atom) + np.abs(second - first) + np.abs(second)
    return np.minimum(total / 2, 1.0)


def _crossings(shift: Array, ratio: float) -> tuple[Array, Array]:
    """Return the points, in order, where the densities of N(0, 1) and N(shift, ratio²) meet."""
    if ratio == 1:
        return shift / 2, np.full_like(shift, np.inf)
    curvature, log_ratio = (ratio - 1) * (ratio + 1), np.log(ratio)
    root = ratio * np.sqrt(shift**2 + 2 * curvature * log_ratio)
    # This form of the quadratic formula never subtracts nearly equal numbers.
    pivot = -(shift + np.copysign(root, shift))
    one, other = pivot / curvature, -(shift**2 + 2 * ratio**2 * log_ratio) / pivot
    return np.minimum(one, other), np.maximum(one, other)


def scalar_kl(
    mean_p: Array, sigma_p: Array, mean_q: Array, sigma_q: Array, lower: float = 0.0
) -> Array:
    """Return KL(p ‖ q) for each pair of means. Without censoring, `lower` is −∞."""
    shift, ratio = (mean_q - mean_p) / sigma_p, sigma_q / sigma_p
    # Above the limit, log p/q is the polynomial c0 + c1 t + c2 t² of a standard normal t.
    c0, c1, c2 = np.log(ratio) + (shift / ratio) ** 2 / 2, -shift / ratio**2, (ratio**-2 - 1) / 2
    if lower == -np.inf:
        return np.maximum(c0 + c2, 0)
    limit = (lower - mean_p) / sigma_p
    above, density = ndtr(-limit), np.exp(log_pdf(limit))
    atom = ndtr(limit) * (log_ndtr(limit) - log_ndtr((limit - shift) / ratio))
    total: Array = atom + c0 * above + c1 * density + c2 * (above + limit * density)
    return np.maximum(total, 0)
