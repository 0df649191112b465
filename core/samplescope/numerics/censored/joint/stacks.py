"""Stacks of small matrices, (d, d, m). The long axis is the last, so that loops over it vectorise.

Only their lower triangles are read or written.
"""

import math

from samplescope.numerics.compiled.kernels import kernel
from samplescope.numerics.compiled.routines import routine
from samplescope.numerics.compiled.signatures import Cube, Vector


@kernel
def factorise(stack: Cube) -> None:
    """Replace each matrix by its Cholesky factor, with NaN if it is not positive definite."""
    for i in range(len(stack)):
        for j in range(i + 1):
            entry = stack[i, j]
            for k in range(j):
                subtract_product(entry, stack[i, k], stack[j, k])
            if j < i:
                divide(entry, stack[j, j])
            else:
                for row in range(len(entry)):
                    entry[row] = math.sqrt(entry[row]) if entry[row] > 0 else math.nan


@kernel
def through_cholesky(factor: Cube, slope: Cube) -> None:
    """Turn derivatives in L into derivatives in LLᵀ, by taking `factorise`'s steps backwards.

    An entry below the diagonal stands for itself and its mirror image together.
    """
    for i in range(len(factor) - 1, -1, -1):
        for j in range(i, -1, -1):
            entry = slope[i, j]
            divide(entry, factor[j, j])
            if j < i:
                subtract_product(slope[j, j], entry, factor[i, j])
            else:
                for row in range(len(entry)):
                    entry[row] /= 2
            for k in range(j):
                subtract_product(slope[i, k], entry, factor[j, k])
                subtract_product(slope[j, k], entry, factor[i, k])


@routine
def subtract_product(target: Vector, a: Vector, b: Vector) -> None:
    """Do `target -= a * b`."""
    for i in range(len(target)):
        target[i] -= a[i] * b[i]


@routine
def divide(target: Vector, divisor: Vector) -> None:
    """Do `target /= divisor`."""
    for i in range(len(target)):
        target[i] /= divisor[i]
