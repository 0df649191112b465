"""Small loops over a trial's rows.

NumPy could do each, but not as cheaply. On some processors its widest vector instructions also
lower the clock for a while, which slows the whole trial.
"""

import math

import numpy as np

from samplescope.arrays import Array, Mask
from samplescope.numerics.compiled import Matrix, Vector, kernel, routine
from samplescope.numerics.linear import dot, total


@kernel
def all_finite(x: Matrix) -> bool:
    """Return whether there is no infinity and no NaN."""
    finite = True
    for value in x.flat:
        finite &= math.isfinite(value)
    return finite


@kernel
def respond(
    x: Matrix, weights: Vector, bias: float, sigma: float, lower: float, upper: float, y: Matrix
) -> None:
    """Turn a column y of standard normal draws into clip(w·x + b + σy, lower, upper)."""
    mean = linear_mean(x, weights, bias)
    for i in range(len(mean)):
        y[i, 0] = min(max(mean[i] + sigma * y[i, 0], lower), upper)


@routine
def linear_mean(x: Matrix, weights: Vector, bias: float) -> Vector:
    """Return w·x + b for each row."""
    n, k = x.shape
    mean = np.empty(n)
    # A row is too short to keep the processor busy, so four are summed side by side.
    for i in range(0, n, 4):
        b, c, d = min(i + 1, n - 1), min(i + 2, n - 1), min(i + 3, n - 1)
        at_i = at_b = at_c = at_d = bias
        for j in range(k):
            at_i += x[i, j] * weights[j]
            at_b += x[b, j] * weights[j]
            at_c += x[c, j] * weights[j]
            at_d += x[d, j] * weights[j]
        mean[i], mean[b], mean[c], mean[d] = at_i, at_b, at_c, at_d
    return mean


@routine
def mean_and_error(terms: Vector) -> tuple[float, float]:
    """Return the mean of independent terms and its standard error."""
    n = len(terms)
    mean, centred = total(terms) / n, np.empty(n)
    for i in range(n):
        centred[i] = terms[i] - mean
    return mean, math.sqrt(dot(centred, centred) / (n * max(n - 1, 1)))


def row_sums(table: Array | Mask) -> Array:
    """Return `table.sum(axis=1)`, as floats."""
    total = np.zeros(len(table))
    for column in table.T:
        total += column
    return total
