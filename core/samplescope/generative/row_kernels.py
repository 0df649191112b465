"""Small loops over a trial's rows.

NumPy could do each, but not as cheaply. On some processors its widest vector instructions also
lower the clock for a while, which slows the whole trial.
"""

import math

from samplescope.compiled import Matrix, Vector, kernel
from samplescope.compiled.linear import dot, total


@kernel
def all_finite(x: Vector) -> bool:
    """Return whether there is no infinity and no NaN."""
    finite = True
    for i in range(len(x)):
        finite &= abs(x[i]) < math.inf
    return finite


@kernel
def fill_mean(x: Matrix, weights: Matrix, bias: Vector, mean: Matrix) -> None:
    """Fill in w·x + b for a layer with one output."""
    n, k = x.shape
    for i in range(n):
        found = 0.0
        for j in range(k):
            found += x[i, j] * weights[0, j]
        mean[i, 0] = found + bias[0]


@kernel
def add_noise(y: Matrix, sigma: Vector, white: Matrix, lower: float, upper: float) -> None:
    """Turn means into outputs whose noise is independent."""
    n, d = y.shape
    for j in range(d):
        for i in range(n):
            y[i, j] = min(max(y[i, j] + sigma[j] * white[i, j], lower), upper)


@kernel
def mean_and_error(terms: Vector) -> tuple[float, float]:
    """Return the mean of independent terms and its standard error. The terms are left centred."""
    n = len(terms)
    mean = total(terms) / n
    for i in range(n):
        terms[i] -= mean
    return mean, math.sqrt(dot(terms, terms) / (n * max(n - 1, 1)))
