"""The likelihood of one censored output, over θ = (u, v) = (w, 1) / σ.

Each row is a column c = [−x, y], or its negative at an upper limit. With m rows observed exactly,
the log-likelihood is m log(v / √2π) − ½ θᵀGθ + Σ log Φ(θ·c). The exact rows enter through their
Gram matrix G alone, and the sum is over the censored ones.
"""

import math
from typing import Any, NamedTuple

from samplescope.numerics.compiled import Matrix, Vector, routine
from samplescope.numerics.linear import add_multiple, add_products, dot, total
from samplescope.numerics.normal import LOG_ROOT_TWO_PI, log_cdf_loops

BLOCK = 512  # rows at a time, so that they stay in the processor's cache


class CensoredLikelihood(NamedTuple):
    """The data, and room to work in."""

    columns: Matrix
    """(k + 1, n), with the exact rows first."""

    exact_rows: int
    gram: Matrix
    curvature: Vector
    """Of each censored row's log Φ, at the θ last evaluated."""

    scratch: Matrix
    """(3, BLOCK)."""


@routine
def censored_curvature(z: Any, slope: Any) -> Any:
    """Return minus the second derivative of log Φ, given its first: for one row, or an array."""
    return slope * (slope + z)


@routine
def evaluate(likelihood: CensoredLikelihood, theta: Vector, gradient: Vector) -> float:
    """Return the log-likelihood, and fill in its gradient."""
    columns, m, gram, curvatures, scratch = likelihood
    size, n = columns.shape
    value = m * (math.log(theta[-1]) - LOG_ROOT_TWO_PI)
    for j in range(size):
        gradient[j] = -dot(gram[j], theta)
        value += 0.5 * theta[j] * gradient[j]
    gradient[-1] += m / theta[-1]

    for start in range(m, n, BLOCK):
        curvature = curvatures[start - m : start - m + BLOCK]
        count = len(curvature)
        z, log_cdf, slope = scratch[0, :count], scratch[1, :count], scratch[2, :count]
        for i in range(count):
            z[i] = 0.0
        for j in range(size):
            add_multiple(z, theta[j], columns[j, start:])
        log_cdf_loops(z, log_cdf, slope)
        for i in range(count):
            curvature[i] = censored_curvature(z[i], slope[i])
        value += total(log_cdf)
        for j in range(size):
            gradient[j] += dot(slope, columns[j, start:])
    return value


@routine
def hessian(likelihood: CensoredLikelihood, theta: Vector, information: Matrix) -> None:
    """Fill in the lower triangle of minus the Hessian, at the θ last evaluated."""
    columns, m, gram, curvatures, scratch = likelihood
    size, n = columns.shape
    for j in range(size):
        for k in range(j + 1):
            information[j, k] = gram[j, k]
    information[-1, -1] += m / (theta[-1] * theta[-1])

    for start in range(m, n, BLOCK):
        curvature = curvatures[start - m : start - m + BLOCK]
        weighted = scratch[0, : len(curvature)]
        for j in range(size):
            column = columns[j, start:]
            for i in range(len(weighted)):
                weighted[i] = curvature[i] * column[i]
            add_products(information[j, : j + 1], weighted, columns, start)


@routine
def longest_step(theta: Vector, step: Vector) -> float:
    """Return how much of a step keeps v = 1/σ positive."""
    return 1.0 if theta[-1] + step[-1] > 0 else float(-0.9 * theta[-1] / step[-1])
