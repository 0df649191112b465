"""The compiled parts of a Newton step of `minimax`, in the shapes that `barrier` describes.

The Hessian is I ⊗ base, less a term of rank one along each block's radial direction, plus one for
each distribution's kink. The Woodbury identity turns its inverse into the base's and a small
system, which has an unknown for each of those terms.
"""

import math

import numpy as np

from samplescope.numerics.compiled import Cube, Integers, Matrix, Vector, kernel
from samplescope.numerics.linear import add_multiple, add_products, dot


@kernel
def curve_maximum(
    xx: Cube, slopes: Cube, mixture: Vector, mu: float, base: Matrix, kinks: Cube
) -> None:
    """Add the smoothed maximum's curvature to the base, and fill in its kinks."""
    m, t, w = slopes.shape
    for a in range(m):
        add_multiple(base.reshape(w * w), mixture[a], xx[a].reshape(w * w))
    stiffness = dot(mixture, mixture)
    for c in range(t):
        for i in range(w):
            centre = 0.0
            for a in range(m):
                centre += mixture[a] * mixture[a] * slopes[a, c, i]
            for a in range(m):
                kinks[a, c, i] = (slopes[a, c, i] - centre / stiffness) * mixture[a] / math.sqrt(mu)


@kernel
def curve_penalty(
    weights: Matrix,
    edges: Integers,
    penalty: float,
    mu: float,
    cones: Vector,
    base: Matrix,
    radial: Matrix,
) -> None:
    """Add the smoothed norms' curvature to the base. Each is flat along its own radial."""
    for b in range(len(cones)):
        curvature = penalty / cones[b]
        bend = curvature / math.sqrt(penalty * cones[b] - mu)
        for i in range(edges[b], edges[b + 1]):
            base[i, i] += curvature
            for c in range(len(weights)):
                radial[c, i] = bend * weights[c, i]


@kernel
def fill_system(
    inverse: Matrix, radial: Matrix, edges: Integers, terms: Cube, solved: Cube, system: Matrix
) -> None:
    """Add up the small system, with its right-hand side as a last row.

    `terms` are the kinks and then the gradient, and `solved` becomes the base's inverse times
    them.
    """
    (count, t, w), blocks = terms.shape, len(edges) - 1
    by_column = np.zeros((blocks, w))
    for b in range(blocks):
        for i in range(edges[b], edges[b + 1]):
            for c in range(t):
                own = radial[c, i]
                for j in range(w):
                    by_column[b, j] += own * inverse[i, j] * radial[c, j]
    for b in range(blocks):
        system[b, b] = -1.0
        for i in range(edges[b], edges[b + 1]):
            for other in range(blocks):
                system[b, other] += by_column[other, i]

    for a in range(count):
        row = system[blocks + a]
        for c in range(t):
            add_products(solved[a, c], terms[a, c], inverse, 0)
            for b in range(blocks):
                for i in range(edges[b], edges[b + 1]):
                    row[b] += solved[a, c, i] * radial[c, i]
            for other in range(count - 1):
                row[blocks + other] += dot(solved[a, c], terms[other, c])
        if a < count - 1:
            row[blocks + a] += 1
            for b in range(blocks):
                system[b, blocks + a] = row[b]


@kernel
def fill_step(
    inverse: Matrix, radial: Matrix, edges: Integers, solved: Cube, amounts: Vector, step: Matrix
) -> None:
    """Add up minus the inverse Hessian times the gradient, given the small system's solution."""
    (count, t, _), blocks = solved.shape, len(edges) - 1
    for c in range(t):
        for b in range(blocks):
            for i in range(edges[b], edges[b + 1]):
                add_multiple(step[c], amounts[b] * radial[c, i], inverse[i])
        for a in range(count):
            add_multiple(step[c], amounts[blocks + a] if a < count - 1 else -1.0, solved[a, c])
