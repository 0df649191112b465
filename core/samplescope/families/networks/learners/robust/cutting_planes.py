"""Distributionally robust regressions, by cutting planes.

The fit minimises the worst loss over the distributions found so far, which bounds the optimum
from below. The adversary's answer to that fit bounds it from above, and joins the others.
"""

import numpy as np

from samplescope.arrays import Array
from samplescope.families.networks.learners.lasso import TOLERANCE, Regressions, group_lasso
from samplescope.families.networks.learners.robust.adversaries import Adversary
from samplescope.families.networks.learners.robust.minimax import Minimax

MAX_ROUNDS = 150
MAX_GREEDY_ROUNDS = 15  # the greedy bound is no certificate, so more would buy little
MU_FALL = 30


def robust_regressions(adversary: Adversary, penalty: float) -> Regressions:
    """Minimise worst-case risk + penalty × Σ‖block‖ for each target, starting from the lasso."""
    encoding = adversary.encoding
    start = group_lasso(adversary.gram, encoding, penalty)
    if adversary.epsilon == 0:
        return start
    weights, norms = np.zeros_like(start.weights), np.zeros_like(start.norms)
    objectives, gaps = np.empty((2, encoding.nodes))
    for target in range(encoding.nodes):
        problem = Minimax(encoding, target, penalty)
        floor = start.objectives[target] - start.gaps[target]
        block, mu, objectives[target], lower = _solve(
            problem, adversary, penalty, start.weights[problem.rest, problem.own], floor
        )
        weights[problem.rest, problem.own] = block
        norms[np.arange(encoding.nodes) != target, target] = problem.clear_norms(block, mu)
        gaps[target] = max(objectives[target] - lower, 0)
    return Regressions(weights, norms, objectives, gaps, adversary.greedy)


def residual_map(weights: Array, own: slice) -> Array:
    """Return M with E(x) @ M = prediction − target, from all of a target's weights."""
    mapping = weights.copy()
    mapping[own] = -np.eye(weights.shape[1])
    return mapping


def _solve(
    problem: Minimax, adversary: Adversary, penalty: float, block: Array, lower: float
) -> tuple[Array, float, float, float]:
    """Return the best weights, their μ, their objective, and the best lower bound."""
    padded = np.zeros((len(adversary.gram), block.shape[1]))
    best = block, 0.0, np.inf
    mu, modelled = 0.0, -np.inf
    for _ in range(MAX_GREEDY_ROUNDS if adversary.greedy else MAX_ROUNDS):
        padded[problem.rest] = block
        attack = adversary.attack(residual_map(padded, problem.own))
        upper = max(attack.risk, modelled) + penalty * problem.norms(block).sum()
        if upper < best[2]:
            best = block, mu, float(upper)
        if best[2] - lower <= TOLERANCE:
            break
        surprise = attack.risk - modelled
        if surprise > TOLERANCE / 10:
            problem.add(attack.gram())
        # Smoothing finer than the model's own error would only slow Newton down.
        old_mu = mu or min((upper - lower) / 20, 1e-4)
        wanted = max(surprise / 2, TOLERANCE / 4) / problem.smoothing_gap(1)
        mu = min(old_mu, max(wanted, old_mu / MU_FALL))
        final = problem.smoothing_gap(mu) < TOLERANCE
        block, modelled, bound = problem.centre(block, mu, old_mu, 1e-8 if final else 0.05)
        lower = max(lower, bound)
    return *best, lower
