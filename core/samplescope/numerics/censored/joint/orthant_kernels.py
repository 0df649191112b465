"""Sequential conditioning, and its derivatives, for m rows at once.

With z = Le and e standard normal, z ≤ upper bounds each e in turn, given those before it. Each
point draws e within its bounds, and is weighted by the product of their chances.
"""

import math

import numpy as np

from samplescope.numerics.censored.joint.stacks import divide, subtract_product
from samplescope.numerics.compiled import Cube, Matrix, Vector, inline, kernel
from samplescope.numerics.elementary import exp, log
from samplescope.numerics.normal import cdf_exponent, cdf_rest_and_slope, lower_quantile


@kernel
def draw_within_bounds(
    upper: Matrix,
    factor: Cube,
    lattice: Matrix,
    shifts: Matrix,
    bounds: Cube,
    slopes: Cube,
    draws: Cube,
    weights: Matrix,
    exponents: Matrix,
) -> None:
    """Fill in each e's bound, the slope of log Φ there, and its draw, all (s, points, m).

    A point's weight could underflow, so it comes as `weights` × exp(`exponents`), (points, m).
    """
    size, points, m = bounds.shape
    bell, rest = np.empty(m), np.empty(m)
    for p in range(points):
        for i in range(m):
            weights[p, i], exponents[p, i] = 1.0, 0.0
    # Each long formula has a loop of its own, so that the processor overlaps several rows.
    for j in range(size):
        for p in range(points):
            bound, slope, draw = bounds[j, p], slopes[j, p], draws[j, p]
            if j == 0 and p > 0:  # no draw comes before the first bound, so all points share it
                for i in range(m):
                    bound[i], slope[i] = bounds[0, 0, i], slopes[0, 0, i]
            else:
                for i in range(m):
                    bound[i] = upper[j, i]
                for k in range(j):
                    subtract_product(bound, factor[j, k], draws[k, p])
                divide(bound, factor[j, j])
                for i in range(m):
                    bell[i] = exp(-0.5 * bound[i] * bound[i])
                for i in range(m):
                    rest[i], slope[i] = cdf_rest_and_slope(bound[i], bell[i])
            for i in range(m):
                weights[p, i] *= rest[i]
                exponents[p, i] += cdf_exponent(bound[i])
            if j < size - 1:
                point = lattice[j, p]
                for i in range(m):
                    draw[i] = _log_tail(_fold(point + shifts[j, i]), bound[i], bell[i], rest[i])
                for i in range(m):
                    draw[i] = math.copysign(lower_quantile(-abs(draw[i])), draw[i])


@kernel
def average(weights: Matrix, exponents: Matrix, log_mean: Vector) -> None:
    """Fill in the log of each row's mean weight, and replace each weight by its share."""
    points, m = weights.shape
    peak, total = np.empty(m), np.empty(m)
    for i in range(m):
        peak[i], total[i] = -np.inf, 0.0
    for p in range(points):
        for i in range(m):
            peak[i] = max(peak[i], exponents[p, i])
    for p in range(points):
        for i in range(m):
            weights[p, i] *= exp(exponents[p, i] - peak[i])
            total[i] += weights[p, i]
    for p in range(points):
        divide(weights[p], total)
    for i in range(m):
        log_mean[i] = peak[i] + log(total[i] / points)


@kernel
def differentiate(
    factor: Cube,
    lattice: Matrix,
    shifts: Matrix,
    bounds: Cube,
    slopes: Cube,
    draws: Cube,
    shares: Matrix,
    d_upper: Matrix,
    d_factor: Cube,
) -> None:
    """Add up the log mean weight's derivatives, by taking the draws' steps backwards."""
    size, points, m = bounds.shape
    adjoint = np.empty((size, m))  # in a draw at first, and then in that coordinate's upper limit
    ratio = np.empty(m)
    for p in range(points):
        for j in range(size - 1, -1, -1):
            own, bound, draw = adjoint[j], bounds[j, p], draws[j, p]
            for i in range(m):
                own[i] = 0.0
            if j < size - 1:
                for k in range(j + 1, size):
                    subtract_product(own, factor[k, j], adjoint[k])
                # A draw's derivative in its bound is uniform × φ(bound) / φ(draw), at most 1.
                for i in range(m):
                    ratio[i] = min(0.5 * (draw[i] - bound[i]) * (draw[i] + bound[i]), 700.0)
                for i in range(m):
                    ratio[i] = exp(ratio[i])
                point = lattice[j, p]
                for i in range(m):
                    own[i] *= min(_fold(point + shifts[j, i]) * ratio[i], 1.0)
            for i in range(m):
                own[i] = (own[i] + shares[p, i] * slopes[j, p, i]) / factor[j, j, i]
            for i in range(m):
                d_upper[j, i] += own[i]
            subtract_product(d_factor[j, j], own, bound)
            for k in range(j):
                subtract_product(d_factor[j, k], own, draws[k, p])


@inline()
def _fold(shifted: float) -> float:
    """Fold [0, 2) into (0, 1). That makes the integrand periodic, which a lattice rule rewards."""
    return min(max(abs(abs(2 * shifted - 2) - 1), 1e-15), 1 - 1e-15)


@inline()
def _log_tail(uniform: float, bound: float, bell: float, rest: float) -> float:
    """Return log p for p = uniform × Φ(bound) below ½, and otherwise −log(1 − p)."""
    p = uniform * rest * (bell if bound < 0 else 1.0)
    logarithm = log(uniform * rest if p < 0.5 else 1 - p)
    return logarithm + cdf_exponent(bound) if p < 0.5 else -logarithm
