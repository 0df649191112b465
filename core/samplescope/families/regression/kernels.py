"""The compiled parts of a trial: yes/no draws, the fits that have no σ, and every variance."""

import math
from typing import NamedTuple

import numpy as np

from samplescope.engine.compiled import Matrix, Vector, kernel, routine
from samplescope.engine.compiled.elementary import exp, log
from samplescope.engine.compiled.linear import (
    add_multiple,
    add_products,
    cholesky,
    dot,
    solve,
    total,
)
from samplescope.engine.compiled.newton import maximise
from samplescope.families.generative.likelihood import BLOCK
from samplescope.families.generative.normal import cdf, log_cdf_loops

LOGISTIC, PROBIT, POISSON = range(3)
CONVERGED, RANK_DEFICIENT, SEPARATED, NOT_CONVERGED = range(4)
REDUNDANT = 1e-10  # the share of a column's information that those before it leave


class Likelihood(NamedTuple):
    """The data, and room to work in."""

    link: int
    columns: Matrix
    """(k, n). A "no" has the negative of its x, which makes every yes/no row a "yes"."""

    y: Vector
    weight: float
    """Scales the log-likelihood down where huge counts would drown its last steps in rounding."""

    slopes: Vector
    curvatures: Vector
    """Each row's first derivative in x·w, and minus its second, at the w last evaluated."""

    scratch: Matrix
    """(2, BLOCK)."""


@kernel
def climb_glm(
    link: int, x: Matrix, y: Vector, weights: Vector, variance: Matrix, slopes: Vector
) -> tuple[int, float]:
    """Move the weights to the maximum likelihood, and fill in their variance and the rows' slopes.

    Returns how the fit ended, and the log-likelihood without the log y! of a count.
    """
    n, k = x.shape
    columns, curvatures, scratch = np.empty((k, n)), np.empty(n), np.empty((2, BLOCK))
    for i in range(n):
        side = 1.0 if link == POISSON else 2 * y[i] - 1
        for j in range(k):
            columns[j, i] = side * x[i, j]
    weight = 1 / max(1.0, total(y) / (1000 * n))
    likelihood = Likelihood(link, columns, y, weight, slopes, curvatures, scratch)
    converged = maximise(_evaluate, _inform, _whole_step, likelihood, weights, k, 1e-3 * n)

    gradient, step, factor = np.empty(k), np.empty(k), np.empty((k, k))
    value = _evaluate(likelihood, weights, gradient) / weight
    _inform(likelihood, weights, variance)
    if not cholesky(variance, k, factor, REDUNDANT):
        for i in range(n):
            curvatures[i] = 1.0
        _inform(likelihood, weights, variance)
        return SEPARATED if cholesky(variance, k, factor, REDUNDANT) else RANK_DEFICIENT, value
    solve(factor, k, gradient, step)
    if not _has_a_maximum(likelihood, step):
        return SEPARATED, value
    add_multiple(weights, 1.0, step)
    _invert(factor, weight, variance)
    return CONVERGED if converged else NOT_CONVERGED, value


@kernel
def normal_variance(
    x: Matrix,
    y: Vector,
    lower: float,
    upper: float,
    weights: Vector,
    sigma: float,
    variance: Matrix,
) -> bool:
    """Fill in the variance of a censored fit's weights. Return whether it is finite.

    It is the inverse information in (w/σ, 1/σ), with the fitted x·w taken off y. Then w/σ is 0,
    so that its variance is that of w, but for a factor σ².
    """
    n, k = x.shape
    columns, curvatures, scratch = np.empty((k + 1, n)), np.empty(n), np.empty((2, BLOCK))
    z, slopes, exact = np.empty(n), np.empty(n), 0
    for i in range(n):
        for j in range(k):
            columns[j, i] = x[i, j]
        columns[k, i] = (y[i] - dot(weights, x[i])) / sigma
        z[i] = columns[k, i] * (1.0 - 2 * (y[i] >= upper))
    log_cdf_loops(z, curvatures, slopes)
    for i in range(n):
        is_exact = (y[i] > lower) & (y[i] < upper)
        curvatures[i] = 1.0 if is_exact else slopes[i] * (slopes[i] + z[i])
        exact += is_exact
    information, factor = np.empty((k + 1, k + 1)), np.empty((k + 1, k + 1))
    _weighted_gram(columns, curvatures, 1.0, scratch[0], information)
    information[k, k] += exact
    finite = cholesky(information, k + 1, factor, REDUNDANT)
    _invert(factor, sigma * sigma, variance)
    return finite


@kernel
def answer(link: int, eta: Vector, draws: Vector) -> None:
    """Turn uniform draws into 1 for a yes and 0 for a no."""
    if link == LOGISTIC:
        for i in range(len(eta)):
            odds = exp(-abs(eta[i]))
            draws[i] = draws[i] * (1 + odds) < (odds if eta[i] < 0 else 1.0)
    else:
        for i in range(len(eta)):
            draws[i] = draws[i] < cdf(eta[i])


@kernel
def contrasted(contrast: Vector, weights: Vector, variance: Matrix) -> tuple[float, float]:
    """Return a combination of the weights, and its standard error."""
    square = 0.0
    for j in range(len(contrast)):
        square += contrast[j] * dot(contrast, variance[j])
    return dot(contrast, weights), math.sqrt(square)


@routine
def _evaluate(likelihood: Likelihood, weights: Vector, gradient: Vector) -> float:
    link, columns, y, weight, slopes, curvatures, scratch = likelihood
    k, n = columns.shape
    value = 0.0
    for j in range(k):
        gradient[j] = 0.0
    for start in range(0, n, BLOCK):
        slope, curvature = slopes[start : start + BLOCK], curvatures[start : start + BLOCK]
        z, terms = scratch[0, : len(slope)], scratch[1, : len(slope)]
        _combine(columns, start, weights, z)
        if link == LOGISTIC:
            _logistic_rows(z, terms, slope, curvature)
        elif link == PROBIT:
            _probit_rows(z, terms, slope, curvature)
        else:
            _poisson_rows(z, y[start:], terms, slope, curvature)
        value += total(terms)
        for j in range(k):
            gradient[j] += weight * dot(slope, columns[j, start:])
    return weight * value


@routine
def _logistic_rows(z: Vector, terms: Vector, slope: Vector, curvature: Vector) -> None:
    for i in range(len(z)):
        curvature[i] = exp(-abs(z[i]))
    for i in range(len(z)):
        odds = curvature[i]  # of the less likely answer
        likelier = 1 / (1 + odds)
        terms[i] = log(likelier) + (z[i] if z[i] < 0 else 0.0)
        slope[i] = likelier if z[i] < 0 else odds * likelier
        curvature[i] = odds * likelier * likelier


@routine
def _probit_rows(z: Vector, terms: Vector, slope: Vector, curvature: Vector) -> None:
    log_cdf_loops(z, terms, slope)
    for i in range(len(z)):
        curvature[i] = slope[i] * (slope[i] + z[i])


@routine
def _poisson_rows(z: Vector, y: Vector, terms: Vector, slope: Vector, curvature: Vector) -> None:
    for i in range(len(z)):
        mean = exp(z[i]) if z[i] < 700 else math.inf
        terms[i], slope[i], curvature[i] = y[i] * z[i] - mean, y[i] - mean, mean


@routine
def _inform(likelihood: Likelihood, weights: Vector, information: Matrix) -> None:
    _, columns, _, weight, _, curvatures, scratch = likelihood
    _weighted_gram(columns, curvatures, weight, scratch[0], information)


@routine
def _whole_step(weights: Vector, step: Vector) -> float:
    return 1.0


@routine
def _has_a_maximum(likelihood: Likelihood, step: Vector) -> bool:
    """Tell a finite maximum from a climb that has merely slowed down, given its next Newton step.

    The step changes the rows' slopes, to first order, into numbers that balance exactly. If none
    changes its sign, no direction can raise every row, so the data are not separated. A maximum
    so flat that the climb stops short of it fails too, as it could bound no coefficient.
    """
    link, columns, y, _, slopes, curvatures, scratch = likelihood
    for start in range(0, len(y), BLOCK):
        moves = scratch[0, : len(y) - start]
        _combine(columns, start, step, moves)
        for i in range(len(moves)):
            # Of counts, only a 0 can be predicted with certainty.
            side = 1.0 if link != POISSON else -1.0 if y[start + i] == 0 else 0.0
            if not side * (slopes[start + i] - 2 * curvatures[start + i] * moves[i]) >= 0:
                return False
    return True


@routine
def _combine(columns: Matrix, start: int, weights: Vector, z: Vector) -> None:
    for i in range(len(z)):
        z[i] = 0.0
    for j in range(len(weights)):
        add_multiple(z, weights[j], columns[j, start:])


@routine
def _weighted_gram(
    columns: Matrix, weights: Vector, scale: float, scratch: Vector, gram: Matrix
) -> None:
    """Fill in the lower triangle of scale × Σ weightᵢ cᵢcᵢᵀ."""
    size, n = columns.shape
    for j in range(size):
        for k in range(j + 1):
            gram[j, k] = 0.0
    for start in range(0, n, BLOCK):
        some, weighted = weights[start:], scratch[: n - start]
        for j in range(size):
            column = columns[j, start:]
            for i in range(len(weighted)):
                weighted[i] = scale * some[i] * column[i]
            add_products(gram[j, : j + 1], weighted, columns, start)


@routine
def _invert(factor: Matrix, scale: float, inverse: Matrix) -> None:
    """Fill in as much of scale × (LLᵀ)⁻¹ as there is room for, given L."""
    size = len(factor)
    unit, column = np.empty(size), np.empty(size)
    for j in range(len(inverse)):
        for i in range(size):
            unit[i] = scale * (i == j)
        solve(factor, size, unit, column)
        for i in range(len(inverse)):
            inverse[j, i] = column[i]
