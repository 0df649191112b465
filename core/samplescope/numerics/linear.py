"""Linear algebra on matrices so small that calling LAPACK would cost more than the work."""

import math

import numpy as np

from samplescope.numerics.compiled.routines import inline, routine
from samplescope.numerics.compiled.signatures import Matrix, Vector


@inline("reassoc")
def dot(a: Vector, b: Vector) -> float:
    """Return Σ aᵢbᵢ over the length of a. The order of the sum depends on that length alone."""
    found = 0.0
    for i in range(len(a)):
        found += a[i] * b[i]
    return found


@inline("reassoc")
def total(a: Vector) -> float:
    """Return Σ aᵢ."""
    found = 0.0
    for i in range(len(a)):
        found += a[i]
    return found


@inline("reassoc")
def _four_dots(a: Vector, b: Vector, c: Vector, d: Vector, e: Vector) -> tuple[float, ...]:
    ab = ac = ad = ae = 0.0
    for i in range(len(a)):
        ab += a[i] * b[i]
        ac += a[i] * c[i]
        ad += a[i] * d[i]
        ae += a[i] * e[i]
    return ab, ac, ad, ae


@routine
def add_products(sums: Vector, a: Vector, matrix: Matrix, start: int) -> None:
    """Add to each sum the dot product of a with that row of the matrix, from `start` on."""
    # Memory is slower than arithmetic, so four rows share each reading of a.
    fours = len(sums) // 4 * 4
    for j in range(0, fours, 4):
        b, c = matrix[j, start:], matrix[j + 1, start:]
        d, e = matrix[j + 2, start:], matrix[j + 3, start:]
        found = _four_dots(a, b, c, d, e)
        for k in range(4):
            sums[j + k] += found[k]
    for j in range(fours, len(sums)):
        sums[j] += dot(a, matrix[j, start:])


@routine
def weighted_gram(
    columns: Matrix, weights: Vector, scale: float, scratch: Vector, gram: Matrix
) -> None:
    """Fill in the lower triangle of scale × Σ weightᵢ cᵢcᵢᵀ, as many i at a time as fit scratch."""
    size, n = columns.shape
    for j in range(size):
        for k in range(j + 1):
            gram[j, k] = 0.0
    for start in range(0, n, len(scratch)):
        some, weighted = weights[start:], scratch[: n - start]
        for j in range(size):
            column = columns[j, start:]
            for i in range(len(weighted)):
                weighted[i] = scale * some[i] * column[i]
            add_products(gram[j, : j + 1], weighted, columns, start)


@inline()
def add_multiple(target: Vector, amount: float, source: Vector) -> None:
    """Add amount × source to the target."""
    for i in range(len(target)):
        target[i] += amount * source[i]


@routine
def cholesky(matrix: Matrix, size: int, factor: Matrix, tolerance: float) -> bool:
    """Factor the first rows of a symmetric matrix as LLᵀ, from and into lower triangles.

    A column is redundant if those before it leave at most `tolerance` of its diagonal entry. It
    gets an infinite pivot, so that `solve` leaves its unknown at 0. Returns whether none was.
    """
    full_rank = True
    for i in range(size):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            if j < i:
                factor[i, j] = rest / factor[j, j]
            elif rest > tolerance * matrix[i, i]:
                factor[i, i] = math.sqrt(rest)
            else:
                factor[i, i], full_rank = math.inf, False
    return full_rank


@routine
def solve(factor: Matrix, size: int, right: Vector, solution: Vector) -> None:
    """Solve LLᵀx = right for the first `size` unknowns, given L."""
    for i in range(size):
        rest = right[i]
        for j in range(i):
            rest -= factor[i, j] * solution[j]
        solution[i] = rest / factor[i, i]
    for i in range(size - 1, -1, -1):
        rest = solution[i]
        for j in range(i + 1, size):
            rest -= factor[j, i] * solution[j]
        solution[i] = rest / factor[i, i]


@routine
def invert(factor: Matrix, scale: float, inverse: Matrix) -> None:
    """Fill in as much of scale × (LLᵀ)⁻¹ as there is room for, given L."""
    size = len(factor)
    unit, column = np.empty(size), np.empty(size)
    for j in range(len(inverse)):
        for i in range(size):
            unit[i] = scale * (i == j)
        solve(factor, size, unit, column)
        for i in range(len(inverse)):
            inverse[j, i] = column[i]
