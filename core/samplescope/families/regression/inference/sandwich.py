"""Standard errors that hold whatever the spread of the rows, and their correlation in clusters.

They are the sandwich with Bell and McCaffrey's (2002) correction for leverage (CR2, which is HC2
for single rows) and their degrees of freedom. For two groups they are Welch's.
"""

import math

import numpy as np

from samplescope.arrays import Array
from samplescope.families.regression.models.base import Linearised
from samplescope.numerics.censored.likelihood import BLOCK
from samplescope.numerics.compiled import Cube, Matrix, Vector, kernel, routine
from samplescope.numerics.linear import add_multiple, cholesky, dot, total, weighted_gram

_SINGLE_ROWS = np.empty(0)
MAX_POWERS = 500
SEEN = 0.99  # the least share of a variance that must show in the residuals


def sandwich(problem: Linearised, contrast: Array) -> tuple[Array, Array]:
    """Return the covariance of some combinations of the parameters, and each one's df.

    That is 0 for one that rests on a single cluster, whose own error no residual can show.
    """
    design, residuals, opens = problem
    units = len(residuals) if opens is None else np.count_nonzero(opens)
    scores, df = np.empty((len(contrast), units)), np.empty(len(contrast))
    _fill_scores(design, residuals, _SINGLE_ROWS if opens is None else opens, contrast, scores, df)
    return scores.dot(scores.T), df


@kernel
def _fill_scores(
    design: Matrix, residuals: Vector, opens: Vector, contrast: Matrix, scores: Matrix, df: Vector
) -> None:
    """Fill in each unit's part in each combination's error, enlarged for its leverage."""
    (n, k), q = design.shape, len(contrast)
    # The design becomes an orthonormal Q, and a combination becomes c, with the variance cᵀc.
    columns, factor, c = np.empty((k, n)), np.empty((k, k)), np.zeros((q, k))
    for i in range(n):
        for j in range(k):
            columns[j, i] = design[i, j]
    weighted_gram(columns, np.ones(n), 1.0, np.empty(BLOCK), factor)
    cholesky(factor, k, factor, 1e-11)
    for j in range(k):
        column = columns[j]
        for other in range(j):
            add_multiple(column, -factor[j, other], columns[other])
        for i in range(n):
            column[i] *= 1 / factor[j, j]
        for s in range(q):
            given = contrast[s, j] if j < contrast.shape[1] else 0.0
            c[s, j] = (given - dot(c[s, :j], factor[j])) / factor[j, j]

    # A unit has M = QᵀQ over its rows, g = (I − M)^(−½) c, u = Mg and d = g·u. The squared scores
    # sum to a quadratic form in the noise, whose matrix is diag(d) less the products uᵢ·uⱼ.
    traces, squares, products = np.zeros(q), np.zeros(q), np.zeros((q, k, k))
    if len(opens):
        _by_cluster(columns, residuals, opens, c, scores, traces, squares, products)
    else:
        _by_row(columns, residuals, c, scores, traces, squares, products)
    for s in range(q):
        for j in range(k):
            squares[s] += 2 * dot(products[s, j, :j], products[s, j]) + products[s, j, j] ** 2
        df[s] = traces[s] ** 2 / squares[s] if traces[s] > SEEN * dot(c[s], c[s]) else 0.0


@routine
def _by_row(
    columns: Matrix,
    residuals: Vector,
    c: Matrix,
    scores: Matrix,
    traces: Vector,
    squares: Vector,
    products: Cube,
) -> None:
    k, n = columns.shape
    left, d, terms = np.ones(n), np.empty(n), np.empty(n)
    for j in range(k):
        for i in range(n):
            left[i] -= columns[j, i] ** 2
    for s in range(len(c)):
        score = scores[s]
        score[:] = 0.0
        for j in range(k):
            add_multiple(score, c[s, j], columns[j])
        for i in range(n):
            influence = score[i] / math.sqrt(left[i]) if left[i] > 1e-8 else 0.0
            score[i], d[i] = influence * residuals[i], influence**2
            terms[i] = d[i] ** 2 * (2 * left[i] - 1)
        traces[s], squares[s] = dot(d, left), total(terms)
        weighted_gram(columns, d, 1.0, np.empty(BLOCK), products[s])


@routine
def _by_cluster(
    columns: Matrix,
    residuals: Vector,
    opens: Vector,
    c: Matrix,
    scores: Matrix,
    traces: Vector,
    squares: Vector,
    products: Cube,
) -> None:
    k, n = columns.shape
    leverage, score, end = np.empty((k, k)), np.empty(k), 0
    g, u, power = np.empty(k), np.empty(k), np.empty(k)
    for cluster in range(scores.shape[1]):
        leverage[:], score[:] = 0.0, 0.0
        start = end
        while end < n and (end == start or not opens[end]):
            for j in range(k):
                score[j] += columns[j, end] * residuals[end]
                for other in range(j + 1):
                    leverage[j, other] += columns[j, end] * columns[other, end]
            end += 1
        for s in range(len(c)):
            _inverse_root(leverage, c[s], g, power, u)
            _multiply(leverage, g, u)
            d, length = dot(g, u), dot(u, u)
            scores[s, cluster] = dot(g, score)
            traces[s] += d - length
            squares[s] += d * (d - 2 * length)
            for j in range(k):
                for other in range(j + 1):
                    products[s, j, other] += u[j] * u[other]


@routine
def _inverse_root(leverage: Matrix, c: Vector, g: Vector, power: Vector, scratch: Vector) -> None:
    """Fill in (I − M)^(−½) c by its power series, leaving out where M is 1 and no residual is."""
    for j in range(len(c)):
        g[j] = power[j] = c[j]
    coefficient, tolerance = 1.0, 1e-13 * dot(c, c)
    for t in range(1, MAX_POWERS):
        _multiply(leverage, power, scratch)
        coefficient *= 1 - 0.5 / t
        change = 0.0
        for j in range(len(c)):
            change += (scratch[j] - power[j]) ** 2
            power[j] = scratch[j]
            g[j] += coefficient * power[j]
        if change < tolerance:
            return


@routine
def _multiply(lower: Matrix, vector: Vector, product: Vector) -> None:
    """Multiply by a symmetric matrix, given its lower triangle."""
    for j in range(len(vector)):
        product[j] = lower[j, j] * vector[j]
        for other in range(j):
            product[j] += lower[j, other] * vector[other]
            product[other] += lower[j, other] * vector[j]
