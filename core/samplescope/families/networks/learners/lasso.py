"""The group lasso of every variable on the others, by ADMM on the Gram matrix."""

from dataclasses import dataclass

import numpy as np

from samplescope.arrays import Array
from samplescope.families.networks.learners.encoding import Encoding

TOLERANCE = 1e-7
MAX_ITERATIONS = 5000
RELAXATION = 1.7


@dataclass(frozen=True, eq=False)
class Regressions:
    """Each variable's regression on the others."""

    weights: Array
    """(width, width): a column block for each target, with zeros in its own rows."""

    norms: Array
    """norms[i, j] is the size of variable i's block in the regression of target j."""

    objectives: Array
    gaps: Array
    """How far each objective can be above its optimum."""

    greedy: bool = False
    """Whether objectives and gaps rest on a greedy search for the worst case."""

    @property
    def converged(self) -> bool:
        """Whether every target reached the tolerance."""
        return bool(self.gaps.max(initial=0) <= TOLERANCE)


def group_lasso(gram: Array, encoding: Encoding, penalty: float) -> Regressions:
    """Minimise mean loss + penalty × Σ‖block‖ for all targets at once."""
    if penalty == 0:
        return _least_squares(gram, encoding)
    eigenvalues, axes = np.linalg.eigh(gram)
    rho = 4 * penalty * np.sqrt(np.median(np.diag(gram))) + 0.01
    inverse = (axes / (eigenvalues + rho)) @ axes.T
    pull, push = inverse @ gram, rho * inverse
    off_diagonal = 1 - np.eye(encoding.nodes)
    weights, dual = np.zeros_like(gram), np.zeros_like(gram)
    for iteration in range(1, MAX_ITERATIONS + 1):
        free = pull + push @ (weights - dual)
        mixed = RELAXATION * free + (1 - RELAXATION) * weights + dual
        lengths = np.sqrt(encoding.block_sums(mixed * mixed))
        shrink = 1 - (penalty / rho) / np.maximum(lengths, penalty / rho)
        weights = mixed * encoding.spread(shrink * off_diagonal)
        dual = mixed - weights
        if iteration % 20 == 0:
            result = _certified(gram, encoding, penalty, weights)
            if result.converged:
                break
    return result


def _least_squares(gram: Array, encoding: Encoding) -> Regressions:
    weights = np.zeros_like(gram)
    for target in range(encoding.nodes):
        own = encoding.columns(target)
        rest = np.delete(np.arange(len(gram)), own)
        among_rest, with_target = gram[np.ix_(rest, rest)], gram[rest, own]
        weights[rest, own] = np.linalg.lstsq(among_rest, with_target, rcond=1e-11)[0]
    return _certified(gram, encoding, 0, weights)


def _certified(gram: Array, encoding: Encoding, penalty: float, weights: Array) -> Regressions:
    residual_map = np.eye(len(gram)) - weights
    correlation = gram @ residual_map
    squares = np.add.reduceat((residual_map * correlation).sum(axis=0), encoding.starts)
    norms = np.sqrt(encoding.block_sums(weights * weights))
    objectives = squares / 2 + penalty * norms.sum(axis=0)
    if penalty == 0:
        return Regressions(weights, norms, objectives, np.zeros_like(objectives))
    strengths = np.sqrt(encoding.block_sums(correlation * correlation))
    np.fill_diagonal(strengths, 0)
    agreement = np.add.reduceat(correlation.diagonal(), encoding.starts)
    lower = dual_value(squares, agreement, strengths.max(axis=0), penalty)
    return Regressions(weights, norms, objectives, np.maximum(objectives - lower, 0))


def dual_value(squares: Array, agreement: Array, strongest: Array, penalty: float) -> Array:
    """Bound the optimum from below, by shrinking the residual R until it is dual feasible.

    The arguments are E‖R‖², E⟨R, target⟩ and the largest block norm of E[x Rᵀ].
    """
    scale = penalty / np.maximum(strongest, penalty)
    return np.asarray(scale * agreement - scale**2 * squares / 2)
