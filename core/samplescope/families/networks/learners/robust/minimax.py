"""Minimise the worst of several distributions' losses, plus the group penalty.

Both the maximum and the norms are smoothed by log barriers of weight μ, and Newton's method
follows the minimiser as μ falls. The Hessian is a Kronecker product plus a term of low rank, so a
step costs one inverse of a width × width matrix, whatever the number of the target's states.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import dgemm
from scipy.linalg.lapack import dgesv, dpotrf, dtrtri

from samplescope.arrays import Array
from samplescope.families.networks.learners.encoding import Encoding
from samplescope.families.networks.learners.lasso import dual_value
from samplescope.families.networks.learners.robust import woodbury
from samplescope.families.networks.learners.robust.barrier import smooth_maximum, smooth_penalty
from samplescope.numerics.compiled import packed

MAX_STEPS = 40


@dataclass(frozen=True, eq=False)
class _Point:
    weights: Array  # a row for each of the target's columns
    mu: float
    value: float
    gradient: Array
    losses: Array
    slopes: Array  # each distribution's gradient
    mixture: Array  # the dual weight of each distribution
    cones: Array  # the barrier's smooth upper bound on each norm


class Minimax:
    """One target's problem. Distributions, given as Gram matrices, are added one by one."""

    def __init__(self, encoding: Encoding, target: int, penalty: float) -> None:
        self.own = encoding.columns(target)
        self.rest = np.delete(np.arange(encoding.widths.sum()), self.own)
        self._widths = np.delete(encoding.widths, target)
        self._edges = np.append(0, self._widths.cumsum())
        self._penalty = penalty
        self._xx: Array = np.empty((0, len(self.rest), len(self.rest)))
        self._xy: Array = np.empty((0, encoding.widths[target], len(self.rest)))
        self._yy = np.empty(0)

    def add(self, gram: Array) -> None:
        """Include one more distribution in the maximum."""
        columns = gram.take(self.rest, axis=1)
        self._xx = packed(np.concatenate([self._xx, columns[None, self.rest]]))
        self._xy = packed(np.concatenate([self._xy, columns[None, self.own]]))
        self._yy = np.append(self._yy, np.trace(gram[self.own, self.own]))

    def smoothing_gap(self, mu: float) -> float:
        """Return about how far the minimiser at μ is from the true minimum."""
        return mu * (len(self._yy) + 2)

    def norms(self, weights: Array) -> Array:
        """Return each block's Frobenius norm."""
        return np.sqrt(np.add.reduceat((weights * weights).sum(axis=1), self._edges[:-1]))

    def clear_norms(self, weights: Array, mu: float) -> Array:
        """Return the norms, with 0 for blocks that only the barrier holds away from it."""
        norms = self.norms(weights)
        noise = max(1e-5, 20 * self._cone_mu(mu) / self._penalty) if self._penalty else 0
        return np.where(norms > noise, norms, 0)

    def centre(
        self, weights: Array, mu: float, old_mu: float, accuracy: float
    ) -> tuple[Array, float, float]:
        """Return the minimiser at μ, its worst loss, and a lower bound on the true minimum."""
        if weights.shape != self._xy.shape[:0:-1]:
            raise ValueError(f"Weights of the shape {weights.shape} do not fit this target.")
        here = self._at(packed(weights.T), mu)
        # The first step keeps the old curvature, which makes it follow the path's tangent.
        curved = self._at(here.weights, old_mu) if old_mu != mu else here
        for _ in range(MAX_STEPS):
            step = self._step(curved, here.gradient)
            decrement = -float(np.vdot(here.gradient, step))
            if decrement < accuracy * mu and curved is here:
                break
            size = 1.0
            while (
                there := self._at(here.weights + size * step, mu)
            ).value > here.value - 1e-4 * size * decrement + 1e-14:
                size /= 3
                if size < 1e-9:
                    return self._outcome(here)
            here = curved = there
        return self._outcome(here)

    def _cone_mu(self, mu: float) -> float:
        return mu / len(self._widths)

    def _at(self, weights: Array, mu: float) -> _Point:
        losses, mixture = np.empty(len(self._yy)), np.empty(len(self._yy))
        slopes, gradient = np.empty(self._xy.shape), np.zeros(weights.shape)
        cones = np.empty(len(self._widths))
        value = smooth_maximum(
            self._xx, self._xy, self._yy, weights, mu, losses, slopes, mixture, gradient
        )
        if self._penalty:
            value += smooth_penalty(
                weights, self._edges, self._penalty, self._cone_mu(mu), cones, gradient
            )
        return _Point(weights, mu, value, gradient, losses, slopes, mixture, cones)

    def _step(self, at: _Point, gradient: Array) -> Array:
        """Return Newton's step for a gradient, with the curvature at a point."""
        m, t, w = at.slopes.shape
        base, radial, terms = np.zeros((w, w)), np.zeros((t, w)), np.empty((m + 1, t, w))
        terms[m] = gradient
        woodbury.curve_maximum(self._xx, at.slopes, at.mixture, at.mu, base, terms)
        if self._penalty:
            cone_mu = self._cone_mu(at.mu)
            woodbury.curve_penalty(
                at.weights, self._edges, self._penalty, cone_mu, at.cones, base, radial
            )
        inverse, size = _inverse(base), len(self._widths) + m
        solved, system, step = np.zeros(terms.shape), np.zeros((size + 1, size)), np.zeros((t, w))
        woodbury.fill_system(inverse, radial, self._edges, terms, solved, system)
        amounts = dgesv(system[:-1], system[-1])[2]
        woodbury.fill_step(inverse, radial, self._edges, solved, amounts, step)
        return step

    def _outcome(self, at: _Point) -> tuple[Array, float, float]:
        return at.weights.T, float(at.losses.max()), self._lower_bound(at)

    def _lower_bound(self, at: _Point) -> float:
        """Bound the fit to the mixture from below. The adversary could play that mixture."""
        xy, yy = _mix(at.mixture, self._xy), at.mixture @ self._yy
        if not self._penalty:
            best = np.linalg.lstsq(_mix(at.mixture, self._xx), xy.T, rcond=1e-13)[0]
            return float(yy - np.vdot(best, xy.T)) / 2
        squares, agreement = 2 * at.mixture @ at.losses, yy - np.vdot(at.weights, xy)
        strongest = self.norms(_mix(at.mixture, at.slopes).T).max()
        return float(dual_value(squares, agreement, strongest, self._penalty))


def _mix(weights: Array, matrices: Array) -> Array:
    return (weights @ matrices.reshape(len(weights), -1)).reshape(matrices.shape[1:])


def _inverse(matrix: Array) -> Array:
    """Invert a symmetric matrix, which is overwritten."""
    # Columns that are copies of each other leave a flat direction, where the gradient is 0 too.
    matrix.flat[:: len(matrix) + 1] += 1e-10
    # LAPACK stores columns where NumPy stores rows, so the transpose needs no copy.
    factor = dpotrf(matrix.T, lower=True, overwrite_a=True)[0]
    root = dtrtri(factor, lower=True, overwrite_c=True)[0]
    return packed(dgemm(1.0, root, root, trans_a=True).T)
