"""TV between two laws of one output. Given x, it follows from where their densities cross."""

import math

import numpy as np

from samplescope.numerics.compiled import Matrix, Vector, inline, kernel, routine
from samplescope.numerics.normal import cdf
from samplescope.numerics.rows import linear_mean, mean_and_error


@kernel
def mean_tv(
    x: Matrix,
    weights_p: Vector,
    bias_p: float,
    sigma_p: float,
    weights_q: Vector,
    bias_q: float,
    sigma_q: float,
    lower: float,
    upper: float,
    terms: Vector,
) -> tuple[float, float]:
    """Return the mean TV over the rows of x, and its standard error.

    The first rows' own TVs go into `terms`, as many as it has room for.
    """
    mean_p, mean_q = linear_mean(x, weights_p, bias_p), linear_mean(x, weights_q, bias_q)
    if sigma_q < sigma_p:
        mean_p, sigma_p, mean_q, sigma_q = mean_q, sigma_q, mean_p, sigma_p
    tv = _each_tv(mean_p, sigma_p, mean_q, sigma_q, lower, upper)
    for i in range(min(len(terms), len(tv))):
        terms[i] = tv[i]
    return mean_and_error(tv)


@routine
def _each_tv(
    mean_p: Vector, sigma_p: float, mean_q: Vector, sigma_q: float, lower: float, upper: float
) -> Vector:
    """Return the TV for each pair of means, given that p is the narrower."""
    # In units of σ_p, p is N(0, 1) and q is N(shift, ratio²).
    n, ratio, unit = len(mean_p), sigma_q / sigma_p, 1 / sigma_p
    log_ratio = math.log(ratio)
    tv, shift, gap, cuts = np.empty(n), np.empty(n), np.empty(n), np.empty((4, n))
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
    return tv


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
