"""The compiled steps of the joint likelihood, for m rows with equally many positive outputs.

Each row puts its outputs in an order of its own, positives first. The Cholesky factor L of Σ in
that order then holds both the positives' density and the zeros' law given the positives.
"""

from samplescope.numerics.censored.joint.stacks import divide, subtract_product
from samplescope.numerics.compiled import Cube, Integers, Matrix, Table, Vector, kernel
from samplescope.numerics.elementary import log
from samplescope.numerics.normal import LOG_ROOT_TWO_PI


@kernel
def gather(
    residual: Matrix, covariance: Matrix, rows: Integers, order: Table, own: Matrix, stack: Cube
) -> None:
    """Fill in each row's residuals, (d, m), and its Σ, (d, d, m), in its own order."""
    d, m = order.shape
    for j in range(d):
        for i in range(m):
            own[j, i] = residual[rows[i], order[j, i]]
        for k in range(j + 1):
            for i in range(m):
                stack[j, k, i] = covariance[order[j, i], order[k, i]]


@kernel
def condition(residual: Matrix, factor: Cube, positives: int, log_density: Vector) -> None:
    """Add up the positives' log-density, and whiten their residuals.

    What they predict of the zeros is taken from those, which leaves the zeros' upper limits.
    """
    for j in range(positives):
        white, sigma = residual[j], factor[j, j]
        divide(white, sigma)
        for i in range(len(white)):
            log_density[i] -= 0.5 * white[i] * white[i] + log(sigma[i]) + LOG_ROOT_TWO_PI
        for k in range(j + 1, len(residual)):
            subtract_product(residual[k], factor[k, j], white)


@kernel
def through_conditioning(
    residual: Matrix, factor: Cube, positives: int, d_residual: Matrix, d_factor: Cube
) -> None:
    """Extend the derivatives from the zeros to the positives, by undoing `condition`'s steps."""
    for j in range(positives - 1, -1, -1):
        white, sigma, own = residual[j], factor[j, j], d_residual[j]
        for k in range(j + 1, len(residual)):
            subtract_product(own, factor[k, j], d_residual[k])
            subtract_product(d_factor[k, j], d_residual[k], white)
        for i in range(len(white)):
            own[i] = (own[i] - white[i]) / sigma[i]
            d_factor[j, j, i] = -own[i] * white[i] - 1 / sigma[i]


@kernel
def scatter(
    d_residual: Matrix,
    d_stack: Cube,
    rows: Integers,
    order: Table,
    d_mean: Matrix,
    d_covariance: Cube,
) -> None:
    """Put the derivatives back in the outputs' order, as (n, d) and as symmetric (n, d, d)."""
    d, m = order.shape
    for i in range(m):
        row = rows[i]
        for j in range(d):
            a = order[j, i]
            d_mean[row, a] = -d_residual[j, i]
            d_covariance[row, a, a] = d_stack[j, j, i]
            for k in range(j):
                b = order[k, i]
                d_covariance[row, a, b] = d_covariance[row, b, a] = d_stack[j, k, i] / 2
