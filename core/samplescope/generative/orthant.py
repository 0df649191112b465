"""Normal orthant probabilities by sequential conditioning on quasi-random points (GHK, Genz)."""

import functools

import numpy as np
from scipy.special import ndtri_exp

from samplescope.arrays import Array
from samplescope.generative.normal import log_cdf, log_cdf_and_slope


def log_orthant(upper: Array, covariance: Array, shifts: Array, points: int) -> Array:
    """Return log Pr(z ≤ upper), z ~ N(0, covariance), for each of m rows.

    `upper` and `shifts` are (m, s) and `covariance` is (m, s, s). Each row needs uniform shifts
    of its own: with shared points, the rows' errors would add up to a bias that n never shrinks.
    The error is least with the tightest bound first.
    """
    factor = np.moveaxis(np.linalg.cholesky(covariance), 0, -1)
    log_uniform = _log_uniform(shifts, points)
    draws = np.empty_like(log_uniform)
    log_weight = np.zeros((1, len(upper)))
    for j in range(upper.shape[1]):
        log_chance = log_cdf(_bound(upper, factor, draws, j))
        log_weight = log_weight + log_chance
        if j < len(draws):
            draws[j] = ndtri_exp(log_uniform[j] + log_chance)
    return _average(log_weight)[0]


def log_orthant_gradient(
    upper: Array, covariance: Array, shifts: Array, points: int
) -> tuple[Array, Array, Array]:
    """Return `log_orthant` and its derivatives in `upper` and in `covariance`.

    They are the exact derivatives of the approximation, so a line search can trust them.
    """
    rows, size = upper.shape
    cholesky = np.linalg.cholesky(covariance)
    factor = np.ascontiguousarray(np.moveaxis(cholesky, 0, -1))
    log_uniform = _log_uniform(shifts, points)
    draws = np.empty_like(log_uniform)
    log_weight = np.zeros((1, rows))
    steps = []
    for j in range(size):
        bound = _bound(upper, factor, draws, j)
        log_chance, slope = log_cdf_and_slope(bound)
        steps.append((bound, slope))
        log_weight = log_weight + log_chance
        if j < size - 1:
            draws[j] = ndtri_exp(log_uniform[j] + log_chance)
    value, weight = _average(log_weight)

    # Reverse-mode differentiation of the loop above.
    d_upper = np.empty((size, *weight.shape))
    d_factor = np.zeros_like(factor)
    for j in reversed(range(size)):
        bound, slope = steps[j]
        d_bound = weight * slope
        if j < size - 1:
            d_draw = -np.einsum("im,ipm->pm", factor[j + 1 :, j], d_upper[j + 1 :])
            log_stretch = log_uniform[j] + 0.5 * (draws[j] - bound) * (draws[j] + bound)
            d_bound += d_draw * np.exp(np.minimum(log_stretch, 0))
        d_upper[j] = d_bound / factor[j, j]
        d_factor[j, j] = -(d_upper[j] * bound).sum(axis=0)
        if j:
            d_factor[j, :j] = -np.einsum("pm,ipm->im", d_upper[j], draws[:j])
    return value, d_upper.sum(axis=1).T, _through_cholesky(factor, d_factor)


def _bound(upper: Array, factor: Array, draws: Array, j: int) -> Array:
    """Return the standardised bound on coordinate j, given the draws before it."""
    explained = np.einsum("im,ipm->pm", factor[j, :j], draws[:j]) if j else 0.0
    return np.atleast_2d((upper[:, j] - explained) / factor[j, j])


def _average(log_weight: Array) -> tuple[Array, Array]:
    """Return the log of the mean weight over the points, and each point's share of it."""
    peak = log_weight.max(axis=0)
    weight = np.exp(log_weight - peak)
    total = weight.sum(axis=0)
    return peak + np.log(total / len(weight)), weight / total


def _through_cholesky(factor: Array, d_factor: Array) -> Array:
    """Turn derivatives in L, (s, s, m), into derivatives in LLᵀ, (m, s, s)."""
    size = len(factor)
    half = np.einsum("kim,kjm->ijm", factor, d_factor)
    half *= (np.tri(size) - np.eye(size) / 2)[:, :, None]
    result = (half + half.transpose(1, 0, 2)) / 2
    for _ in range(2):  # L⁻ᵀ from the left, then from the right
        for j in reversed(range(size)):
            result[j] -= np.einsum("im,ijm->jm", factor[j + 1 :, j], result[j + 1 :])
            result[j] /= factor[j, j]
        result = result.transpose(1, 0, 2)
    return np.asarray(np.moveaxis(result, -1, 0))


def _log_uniform(shifts: Array, points: int) -> Array:
    """Return the logs of shifted, folded lattice points, (s − 1, points, m)."""
    dimensions = shifts.shape[1] - 1
    spread = _lattice(points, dimensions)[:, :, None] + shifts.T[:dimensions, None, :]
    # Folding makes the integrand periodic, which is what a lattice rule rewards.
    folded = np.abs(np.abs(2 * spread - 2) - 1)
    return np.asarray(np.log(folded.clip(1e-15, 1 - 1e-15)))


@functools.cache
def _lattice(points: int, dimensions: int) -> Array:
    """Build a rank-1 lattice one coordinate at a time, each with the least worst-case error."""
    candidates = np.outer(np.arange(1, max(points // 2, 2), 2), np.arange(points)) % points / points
    kernel = 2 * np.pi**2 * (candidates**2 - candidates + 1 / 6)
    product = np.ones(points)
    lattice = np.empty((dimensions, points))
    for j in range(dimensions):
        # Rounding breaks exact ties the same way on every machine.
        best = int(np.round(kernel @ product, 6).argmin())
        lattice[j] = candidates[best]
        product *= 1 + 0.2 * 0.8**j * kernel[best]
    return lattice
