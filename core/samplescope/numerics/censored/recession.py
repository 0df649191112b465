"""Directions along which the censored likelihood rises for ever, so that no maximum exists."""

import numpy as np
import scipy

from samplescope.arrays import Array, Mask

RANK_TOLERANCE = 1e-10
_MARGIN = 1e-8


def split_space(matrix: Array) -> tuple[Array, Array]:
    """Return orthonormal bases, as columns, of a matrix's row space and of its null space."""
    if len(matrix) > matrix.shape[1]:
        matrix = np.asarray(np.linalg.qr(matrix, mode="r"))
    _, singular, basis = np.linalg.svd(matrix)
    rank = int((singular > RANK_TOLERANCE * singular.max(initial=0)).sum())
    return basis[:rank].T, basis[rank:].T


def recession_direction(equal: Array, at_least: Array) -> tuple[Array, Mask]:
    """Find δ with `equal @ δ = 0` and `at_least @ δ ≥ 0`, strictly in as many rows as can be.

    Returns δ and the rows where it is strict. If there are none, δ = 0.
    """
    null = split_space(equal)[1]
    rows = at_least @ null
    lengths = np.linalg.norm(rows, axis=1)
    moving = lengths > _MARGIN * np.linalg.norm(at_least, axis=1)
    rows = rows[moving] / lengths[moving, None]

    direction = np.zeros(null.shape[1])
    strict = np.zeros(len(rows), dtype=bool)
    while not strict.all():
        # Project the sum of the rows not yet strict onto the cone of feasible directions. The
        # projection is 0 exactly when no feasible direction makes any of them strict.
        wish = rows[~strict].mean(axis=0)
        projection = (
            wish + rows.T @ scipy.optimize.nnls(rows.T, -wish, maxiter=50 * len(rows) + 100)[0]
        )
        gained = ~strict & (rows @ projection > _MARGIN)
        if not gained.any():
            break
        direction += projection / np.linalg.norm(projection)
        strict |= gained
    found = np.zeros(len(at_least), dtype=bool)
    found[moving] = strict
    return null @ direction, found
