"""Sums over a row's few outputs. Along so short an axis, NumPy's own are several times slower."""

import numpy as np

from samplescope.arrays import Array, Mask


def row_sums(table: Array | Mask) -> Array:
    """Return `table.sum(axis=1)`, as floats."""
    total = np.zeros(len(table))
    for column in table.T:
        total += column
    return total
