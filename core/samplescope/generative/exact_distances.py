"""TV and KL between two normal distributions whose mass beyond a limit sits at that limit."""

import numpy as np
from scipy.special import log_ndtr, ndtr

from samplescope.arrays import Array
from samplescope.generative.normal import log_pdf


def scalar_tv(
    mean_p: Array,
    sigma_p: float,
    mean_q: Array,
    sigma_q: float,
    lower: float = 0.0,
    upper: float = np.inf,
) -> Array:
    """Return the TV for each pair of means. Without censoring, `lower` is −∞."""
    if sigma_q < sigma_p:
        mean_p, sigma_p, mean_q, sigma_q = mean_q, sigma_q, mean_p, sigma_p
    # In units of the narrower one, p is N(0, 1) and q is N(shift, ratio²).
    shift, ratio = (mean_q - mean_p) / sigma_p, sigma_q / sigma_p
    low, high = (lower - mean_p) / sigma_p, (upper - mean_p) / sigma_p
    ends = [low, *_crossings(shift, ratio), *([high] if upper < np.inf else [])]
    cuts = np.maximum(ends, low)
    if upper < np.inf:
        np.minimum(cuts, high, out=cuts)
    # Between two cuts, and on each atom, p − q keeps one sign.
    below = ndtr(cuts) - ndtr((cuts - shift) / ratio)
    total: Array = np.abs(below[1:] - below[:-1]).sum(axis=0) + np.abs(below[0]) + np.abs(below[-1])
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
    mean_p: Array,
    sigma_p: Array,
    mean_q: Array,
    sigma_q: Array,
    lower: float = 0.0,
    upper: float = np.inf,
) -> Array:
    """Return KL(p ‖ q) for each pair of means. Without censoring, `lower` is −∞."""
    shift, ratio = (mean_q - mean_p) / sigma_p, sigma_q / sigma_p
    # Between the limits, log p/q is the polynomial c0 + c1 t + c2 t² of a standard normal t.
    c0, c1, c2 = np.log(ratio) + (shift / ratio) ** 2 / 2, -shift / ratio**2, (ratio**-2 - 1) / 2

    def beyond(limit: float, side: int) -> tuple[Array, Array]:
        """Return an atom's term, and the polynomial's integral from its limit upwards."""
        t = (limit - mean_p) / sigma_p
        atom = ndtr(side * t) * (log_ndtr(side * t) - log_ndtr(side * (t - shift) / ratio))
        return atom, (c0 + c2) * ndtr(-t) + (c1 + c2 * t) * np.exp(log_pdf(t))

    total = np.add(*beyond(lower, 1)) if lower > -np.inf else c0 + c2
    if upper < np.inf:
        total = total + np.subtract(*beyond(upper, -1))
    return np.asarray(np.maximum(total, 0))
