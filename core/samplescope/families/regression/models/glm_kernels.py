"""The compiled fits of a yes/no response and of a count."""

import math
from typing import NamedTuple

import numpy as np

from samplescope.numerics.censored.likelihood import BLOCK
from samplescope.numerics.compiled import Matrix, Vector, kernel, routine
from samplescope.numerics.elementary import exp, log
from samplescope.numerics.linear import (
    add_multiple,
    cholesky,
    dot,
    invert,
    solve,
    total,
    weighted_gram,
)
from samplescope.numerics.newton import maximise, whole_step
from samplescope.numerics.normal import cdf, log_cdf_loops

LOGISTIC, PROBIT, LOG = range(3)
CONVERGED, RANK_DEFICIENT, SEPARATED, NOT_CONVERGED = range(4)
REDUNDANT = 1e-10  # the share of a column's information that those before it leave


class Likelihood(NamedTuple):
    """The data, and room to work in."""

    link: int
    columns: Matrix
    """(k, n). A "no" has the negative of its x, which makes every yes/no row a "yes"."""

    y: Vector
    offset: Vector
    frequencies: Vector
    """How many rows each stands for. This and the offset are empty if there are none."""

    dispersion: float
    weight: float
    """Scales the log-likelihood down where huge counts would drown its last steps in rounding."""

    slopes: Vector
    curvatures: Vector
    """Each row's first derivative in x·w, and minus its second, at the w last evaluated."""

    scratch: Matrix
    """(2, BLOCK)."""


@kernel
def maximise_glm(
    link: int,
    x: Matrix,
    y: Vector,
    offset: Vector,
    frequencies: Vector,
    dispersion: float,
    weights: Vector,
    variance: Matrix,
) -> int:
    """Move the weights to the maximum likelihood, fill in their variance, and say how it ended."""
    n, k = x.shape
    columns, signed_offset, scratch = np.empty((k, n)), offset.copy(), np.empty((2, BLOCK))
    for i in range(n):
        side = 1.0 if link == LOG else 2 * y[i] - 1
        for j in range(k):
            columns[j, i] = side * x[i, j]
        if len(offset):
            signed_offset[i] *= side
    weight = 1 / max(1.0, (total(y) + total(frequencies)) / (1000 * n))
    slopes, curvatures = np.empty(n), np.empty(n)
    likelihood = Likelihood(
        link,
        columns,
        y,
        signed_offset,
        frequencies,
        dispersion,
        weight,
        slopes,
        curvatures,
        scratch,
    )
    converged = maximise(_evaluate, _hessian, whole_step, likelihood, weights, k, 1e-3 * n)

    gradient, step, factor = np.empty(k), np.empty(k), np.empty((k, k))
    _evaluate(likelihood, weights, gradient)
    _hessian(likelihood, weights, variance)
    if not cholesky(variance, k, factor, REDUNDANT):
        for i in range(n):
            curvatures[i] = 1.0
        _hessian(likelihood, weights, variance)
        return SEPARATED if cholesky(variance, k, factor, REDUNDANT) else RANK_DEFICIENT
    solve(factor, k, gradient, step)
    if not _has_a_maximum(likelihood, step):
        return SEPARATED
    add_multiple(weights, 1.0, step)
    invert(factor, weight, variance)
    return CONVERGED if converged else NOT_CONVERGED


@kernel
def draw_bernoulli(link: int, eta: Vector, draws: Vector) -> None:
    """Turn uniform draws into 1 for a yes and 0 for a no."""
    if link == LOGISTIC:
        for i in range(len(eta)):
            odds = exp(-abs(eta[i]))
            draws[i] = draws[i] * (1 + odds) < (odds if eta[i] < 0 else 1.0)
    else:
        for i in range(len(eta)):
            draws[i] = draws[i] < cdf(eta[i])


@routine
def _evaluate(likelihood: Likelihood, weights: Vector, gradient: Vector) -> float:
    link, columns, y, offset, frequencies, dispersion, weight, slopes, curvatures, scratch = (
        likelihood
    )
    k, n = columns.shape
    value = 0.0
    for j in range(k):
        gradient[j] = 0.0
    for start in range(0, n, BLOCK):
        slope, curvature = slopes[start : start + BLOCK], curvatures[start : start + BLOCK]
        z, terms = scratch[0, : len(slope)], scratch[1, : len(slope)]
        _combine(columns, start, weights, z)
        if len(offset):
            add_multiple(z, 1.0, offset[start:])
        if link == LOGISTIC:
            _logistic_rows(z, terms, slope, curvature)
        elif link == PROBIT:
            _probit_rows(z, terms, slope, curvature)
        elif dispersion:
            _negative_binomial_rows(z, y[start:], dispersion, terms, slope, curvature)
        else:
            _poisson_rows(z, y[start:], terms, slope, curvature)
        for i in range(len(z) if len(frequencies) else 0):
            rows = frequencies[start + i]
            terms[i], slope[i], curvature[i] = rows * terms[i], rows * slope[i], rows * curvature[i]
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
def _negative_binomial_rows(
    z: Vector, y: Vector, dispersion: float, terms: Vector, slope: Vector, curvature: Vector
) -> None:
    for i in range(len(z)):
        curvature[i] = exp(min(z[i], 600.0))
    for i in range(len(z)):
        mean, inflation = curvature[i], 1 + dispersion * curvature[i]
        terms[i] = y[i] * min(z[i], 600.0) - (y[i] + 1 / dispersion) * log(inflation)
        slope[i] = (y[i] - mean) / inflation
        curvature[i] = mean / inflation * (1 + dispersion * y[i]) / inflation


@routine
def _hessian(likelihood: Likelihood, weights: Vector, information: Matrix) -> None:
    columns, curvatures, scratch = likelihood.columns, likelihood.curvatures, likelihood.scratch
    weighted_gram(columns, curvatures, likelihood.weight, scratch[0], information)


@routine
def _has_a_maximum(likelihood: Likelihood, step: Vector) -> bool:
    """Tell a finite maximum from a climb that has merely slowed down, given its next Newton step.

    The step changes the rows' slopes, to first order, into numbers that balance exactly. If none
    changes its sign, no direction can raise every row, so the data are not separated. A maximum
    so flat that the climb stops short of it fails too, as it could bound no coefficient.
    """
    link, columns, y, _, _, _, _, slopes, curvatures, scratch = likelihood
    for start in range(0, len(y), BLOCK):
        moves = scratch[0, : len(y) - start]
        _combine(columns, start, step, moves)
        for i in range(len(moves)):
            # Of counts, only a 0 can be predicted with certainty.
            side = 1.0 if link != LOG else -1.0 if y[start + i] == 0 else 0.0
            if not side * (slopes[start + i] - 2 * curvatures[start + i] * moves[i]) >= 0:
                return False
    return True


@routine
def _combine(columns: Matrix, start: int, weights: Vector, z: Vector) -> None:
    for i in range(len(z)):
        z[i] = 0.0
    for j in range(len(weights)):
        add_multiple(z, weights[j], columns[j, start:])
