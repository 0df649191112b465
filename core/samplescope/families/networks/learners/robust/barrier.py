"""The compiled objective of `minimax`: the worst loss and the norms, smoothed by log barriers.

With t columns for the target, w for the other variables and m distributions, the weights are
(t, w), the Gram matrices xx are (m, w, w) and xy are (m, t, w). Variable b has the columns from
`edges[b]` up to `edges[b + 1]`.
"""

import math

from samplescope.numerics.compiled import Cube, Integers, Matrix, Vector, kernel
from samplescope.numerics.linear import add_multiple, add_products, dot


@kernel
def smooth_maximum(
    xx: Cube,
    xy: Cube,
    yy: Vector,
    weights: Matrix,
    mu: float,
    losses: Vector,
    slopes: Cube,
    mixture: Vector,
    gradient: Matrix,
) -> float:
    """Return the smoothed worst loss, and add its gradient to `gradient`.

    Fills in each distribution's loss, that loss's gradient, and its dual weight.
    """
    m, t, w = xy.shape
    worst = -math.inf
    for a in range(m):
        twice = yy[a]
        for c in range(t):
            for i in range(w):
                slopes[a, c, i] = -xy[a, c, i]
            add_products(slopes[a, c], weights[c], xx[a], 0)
            twice += dot(weights[c], slopes[a, c]) - dot(weights[c], xy[a, c])
        losses[a] = twice / 2
        worst = max(worst, losses[a])

    level = 1.0  # (the smooth bound − the worst loss) / μ, at which the dual weights sum to 1
    while True:
        total = squares = 0.0
        for a in range(m):
            mixture[a] = 1 / (level + (worst - losses[a]) / mu)
            total += mixture[a]
            squares += mixture[a] * mixture[a]
        if not total > 1 + 1e-12:
            break
        level += total * (total - 1) / squares
    for a in range(m):
        level += math.log(mixture[a])
        mixture[a] /= total
        for c in range(t):
            add_multiple(gradient[c], mixture[a], slopes[a, c])
    return worst + mu * level


@kernel
def smooth_penalty(
    weights: Matrix, edges: Integers, penalty: float, mu: float, cones: Vector, gradient: Matrix
) -> float:
    """Return the smoothed penalty, and add its gradient to `gradient`.

    Fills in the cones, which are the barrier's smooth upper bounds on the blocks' norms.
    """
    value = 0.0
    for b in range(len(cones)):
        squares = 0.0
        for c in range(len(weights)):
            for i in range(edges[b], edges[b + 1]):
                squares += weights[c, i] * weights[c, i]
        cones[b] = (mu + math.sqrt(mu * mu + penalty * penalty * squares)) / penalty
        value += penalty * cones[b] - mu * math.log(cones[b])
        for c in range(len(weights)):
            for i in range(edges[b], edges[b + 1]):
                gradient[c, i] += penalty / cones[b] * weights[c, i]
    return value
