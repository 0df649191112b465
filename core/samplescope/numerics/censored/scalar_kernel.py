"""The compiled part of a scalar fit. `likelihood` describes the columns that its stages share."""

import math

import numpy as np

from samplescope.numerics.censored.likelihood import (
    BLOCK,
    CensoredLikelihood,
    evaluate,
    hessian,
    longest_step,
)
from samplescope.numerics.compiled import Matrix, Vector, kernel, routine
from samplescope.numerics.linear import add_multiple, add_products, cholesky, solve
from samplescope.numerics.newton import maximise


@kernel
def fit_censored(
    x: Matrix,
    y: Vector,
    marks: Vector,
    lower: float,
    upper: float,
    weights: Vector,
    sigma: float,
    known: bool,
    from_least_squares: bool,
) -> tuple[float, bool]:
    """Move the weights to the maximum likelihood. Return σ there, and whether it was reached.

    A row is censored at its y if its mark is at `lower` or `upper`. The marks may be y itself.
    The climb starts from the given weights and σ, or else from least squares on the exact rows.
    If those leave a weight open, or leave no residual, σ comes back as 0. A known σ stays as it is.
    """
    n, k = x.shape
    columns, gram, theta = np.empty((k + 1, n)), np.empty((k + 1, k + 1)), np.empty(k + 1)
    m = _arrange(x, y, marks, lower, upper, columns)
    _fill_gram(columns, m, gram, 0)
    if from_least_squares and not (m > k > 0 and _least_squares(gram, weights)):
        return 0.0, False
    # With y itself in the Gram matrix, one huge row would cancel all the residuals' digits.
    rounding = 1e-20 * gram[k, k]
    _subtract_fit(columns, weights)
    _fill_gram(columns, m, gram, k)
    if from_least_squares and not known:
        if not gram[k, k] > rounding:
            return 0.0, False
        sigma = math.sqrt(gram[k, k] / m)

    for j in range(k):
        theta[j] = 0.0
    theta[k] = 1 / sigma
    likelihood = CensoredLikelihood(columns, m, gram, np.empty(n - m), np.empty((3, BLOCK)))
    free = k if known else k + 1
    converged = maximise(evaluate, hessian, longest_step, likelihood, theta, free, 1e-3 * m)
    for j in range(k):
        weights[j] += theta[j] / theta[k]
    return sigma if known else float(1 / theta[k]), converged


@routine
def _arrange(
    x: Matrix, y: Vector, marks: Vector, lower: float, upper: float, columns: Matrix
) -> int:
    """Fill in the columns, those of the exact rows first. Return how many of those there are."""
    n, k = x.shape
    # Which kind a row is cannot be predicted, so arithmetic takes the place of branches.
    m = 0
    for i in range(n):
        m += int((marks[i] > lower) & (marks[i] < upper))
    exact_before = 0
    for i in range(n):
        exact = int((marks[i] > lower) & (marks[i] < upper))
        place = np.uintp(exact * exact_before + (1 - exact) * (m + i - exact_before))
        exact_before += exact
        side = 1.0 - 2 * (marks[i] >= upper)
        for j in range(k):
            columns[j, place] = -side * x[i, j]
        columns[k, place] = side * y[i]
    return m


@routine
def _fill_gram(columns: Matrix, m: int, gram: Matrix, first: int) -> None:
    """Fill in the exact rows' Gram matrix, from its row and column `first` on."""
    size = len(gram)
    for j in range(first, size):
        for k in range(j + 1):
            gram[j, k] = 0.0
    for start in range(0, m, BLOCK):
        for j in range(first, size):
            add_products(gram[j, : j + 1], columns[j, start:m][:BLOCK], columns, start)
    for j in range(first, size):
        for k in range(j):
            gram[k, j] = gram[j, k]


@routine
def _least_squares(gram: Matrix, weights: Vector) -> bool:
    """Fill in the exact rows' least-squares weights. Return whether those are well determined."""
    k = len(weights)
    factor = np.empty((k, k))
    full_rank = cholesky(gram, k, factor, 1e-10)
    solve(factor, k, gram[k], weights)
    for j in range(k):
        weights[j] = -weights[j]
    return full_rank


@routine
def _subtract_fit(columns: Matrix, weights: Vector) -> None:
    """Replace y by y − w·x."""
    for start in range(0, columns.shape[1], BLOCK):
        y = columns[-1, start : start + BLOCK]
        for j in range(len(weights)):
            add_multiple(y, weights[j], columns[j, start:])
