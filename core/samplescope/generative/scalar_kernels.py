"""The compiled stages of a scalar fit. `likelihood` describes the columns that they share."""

import numpy as np

from samplescope.compiled import Matrix, Vector, kernel
from samplescope.compiled.linear import add_multiple, add_products, cholesky, solve
from samplescope.compiled.newton import maximise
from samplescope.generative.likelihood import (
    BLOCK,
    CensoredLikelihood,
    evaluate,
    inform,
    longest_step,
)


@kernel
def arrange(x: Matrix, y: Vector, lower: float, upper: float, columns: Matrix) -> int:
    """Fill in the columns, those of the exact rows first. Return how many of those there are."""
    n, k = x.shape
    # Which kind a row is cannot be predicted, so arithmetic takes the place of branches.
    m = 0
    for i in range(n):
        m += int((y[i] > lower) & (y[i] < upper))
    exact_before = 0
    for i in range(n):
        exact = int((y[i] > lower) & (y[i] < upper))
        place = np.uintp(exact * exact_before + (1 - exact) * (m + i - exact_before))
        exact_before += exact
        side = 1.0 - 2 * (y[i] >= upper)
        for j in range(k):
            columns[j, place] = -side * x[i, j]
        columns[k, place] = side * y[i]
    return m


@kernel
def fill_gram(columns: Matrix, m: int, gram: Matrix, first: int) -> None:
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


@kernel
def least_squares(gram: Matrix, weights: Vector) -> bool:
    """Fill in the exact rows' least-squares weights. Return whether those are well determined."""
    k = len(weights)
    factor = np.empty((k, k))
    full_rank = cholesky(gram, k, factor, 1e-10)
    solve(factor, k, gram[k], weights)
    for j in range(k):
        weights[j] = -weights[j]
    return full_rank


@kernel
def subtract_fit(columns: Matrix, weights: Vector) -> None:
    """Replace y by y − w·x."""
    for start in range(0, columns.shape[1], BLOCK):
        y = columns[-1, start : start + BLOCK]
        for j in range(len(weights)):
            add_multiple(y, weights[j], columns[j, start:])


@kernel
def climb(
    columns: Matrix, m: int, gram: Matrix, weights: Vector, sigma: float, known: bool
) -> tuple[float, bool]:
    """Maximise the likelihood from w = 0 and the given σ, and add the w found to the weights.

    Returns σ, and whether that is the maximum.
    """
    k, censored = len(weights), columns.shape[1] - m
    likelihood = CensoredLikelihood(columns, m, gram, np.empty(censored), np.empty((3, BLOCK)))
    theta = np.empty(k + 1)
    for j in range(k):
        theta[j] = 0.0
    theta[k] = 1 / sigma
    free = k if known else k + 1
    converged = maximise(evaluate, inform, longest_step, likelihood, theta, free, 1e-3 * m)
    for j in range(k):
        weights[j] += theta[j] / theta[k]
    return sigma if known else 1 / theta[k], converged
