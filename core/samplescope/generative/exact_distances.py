"""TV and KL between two normal distributions whose mass beyond a limit sits at that limit."""

import math

import numpy as np
from scipy.special import log_ndtr, ndtr

from samplescope.arrays import Array
from samplescope.compiled import Vector, inline, kernel, packed
from samplescope.generative.normal import cdf, log_pdf


def scalar_tv(
    mean_p: Array,
    sigma_p: float,
    mean_q: Array,
    sigma_q: float,
    lower: float = 0.0,
    upper: float = np.inf,
) -> Array:
    """Return the TV for each pair of means. Without censoring, `lower` is −∞."""
    if mean_p.ndim != 1 or mean_p.shape != mean_q.shape:
        raise ValueError(f"Means of the shapes {mean_p.shape} and {mean_q.shape} do not pair up.")
    if sigma_q < sigma_p:
        mean_p, sigma_p, mean_q, sigma_q = mean_q, sigma_q, mean_p, sigma_p
    tv = np.empty(len(mean_p))
    fill_tv(packed(mean_p), sigma_p, packed(mean_q), sigma_q, lower, upper, tv)
    return tv


@kernel
def fill_tv(
    mean_p: Vector,
    sigma_p: float,
    mean_q: Vector,
    sigma_q: float,
    lower: float,
    upper: float,
    tv: Vector,
) -> None:
    """Fill in the TV for each pair of means, given that p is the narrower."""
    # In units of σ_p, p is N(0, 1) and q is N(shift, ratio²).
    n, ratio, unit = len(tv), sigma_q / sigma_p, 1 / sigma_p
    log_ratio = math.log(ratio)
    shift, gap, cuts = np.empty(n), np.empty(n), np.empty((4, n))
    for i in range(n):
        shift[i] = (mean_q[i] - mean_p[i]) * unit
        low, high = (lower - mean_p[i]) * unit, (upper - mean_p[i]) * unit
        left, right = _crossings(shift[i], ratio, log_ratio)
        cuts[0, i], cuts[1, i] = low, _clip(left, low, high)
        cuts[2, i], cuts[3, i] = _clip(right, low, high), high
    for i in range(n):
        tv[i] = gap[i] = 0.0
    # Between two cuts, and on each atom, p − q keeps one sign.
    for j in range(int(lower == -math.inf), 3 + int(upper < math.inf)):
        for i in range(n):
            below = cdf(cuts[j, i]) - cdf((cuts[j, i] - shift[i]) * (1 / ratio))
            tv[i] += abs(below - gap[i])
            gap[i] = below
    for i in range(n):
        tv[i] = _clip((tv[i] + abs(gap[i])) / 2, 0.0, 1.0)


@inline()
def _crossings(shift: float, ratio: float, log_ratio: float) -> tuple[float, float]:
    """Return the points, in order, where the densities of N(0, 1) and N(shift, ratio²) meet."""
    if ratio == 1:
        return shift / 2, math.inf
    curvature = (ratio - 1) * (ratio + 1)
    root = ratio * math.sqrt(shift * shift + 2 * curvature * log_ratio)
    # This form of the quadratic formula never subtracts nearly equal numbers.
    pivot = -(shift + math.copysign(root, shift))
    one, other = pivot / curvature, -(shift * shift + 2 * ratio * ratio * log_ratio) / pivot
    return (one, other) if one < other else (other, one)


@inline()
def _clip(value: float, low: float, high: float) -> float:
    """Clip a number. Unlike `min` and `max`, this keeps a NaN."""
    return low if value < low else high if value > high else value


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
