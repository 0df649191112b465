"""Minimise the worst of several distributions' losses, plus the group penalty.

Both the maximum and the norms are smoothed by log barriers of weight μ, and Newton's method
follows the minimiser as μ falls. The Hessian is a Kronecker product plus a term of low rank, so a
step costs one inverse of a width × width matrix, whatever the number of the target's states.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dgesv, dpotrf, dpotri

from samplescope.arrays import Array
from samplescope.networks.encoding import Encoding
from samplescope.networks.lasso import dual_value

MAX_STEPS = 40


@dataclass(frozen=True, eq=False)
class _Point:
    weights: Array
    value: float
    losses: Array
    slopes: Array  # each distribution's gradient
    mixture: Array  # the dual weight of each distribution
    norms: Array
    cones: Array  # the barrier's smooth upper bound on each norm


class Minimax:
    """One target's problem. Distributions, given as Gram matrices, are added one by one."""

    def __init__(self, encoding: Encoding, target: int, penalty: float) -> None:
        self.own = encoding.columns(target)
        self.rest = np.delete(np.arange(encoding.widths.sum()), self.own)
        self._widths = np.delete(encoding.widths, target)
        self._starts = self._widths.cumsum() - self._widths
        self._penalty = penalty
        self._xx = np.empty((0, len(self.rest), len(self.rest)))
        self._xy = np.empty((0, len(self.rest), encoding.widths[target]))
        self._yy = np.empty(0)

    def add(self, gram: Array) -> None:
        """Include one more distribution in the maximum."""
        rows = gram[self.rest]
        self._xx = np.concatenate([self._xx, rows[None, :, self.rest]])
        self._xy = np.concatenate([self._xy, rows[None, :, self.own]])
        self._yy = np.append(self._yy, np.trace(gram[self.own, self.own]))

    def smoothing_gap(self, mu: float) -> float:
        """Return about how far the minimiser at μ is from the true minimum."""
        return mu * (len(self._yy) + 2)

    def norms(self, weights: Array) -> Array:
        """Return each block's Frobenius norm."""
        return np.sqrt(np.add.reduceat((weights * weights).sum(axis=1), self._starts))

    def clear_norms(self, weights: Array, mu: float) -> Array:
        """Return the norms, with 0 for blocks that only the barrier holds away from it."""
        norms = self.norms(weights)
        noise = max(1e-5, 20 * self._cone_mu(mu) / self._penalty) if self._penalty else 0
        return np.where(norms > noise, norms, 0)

    def centre(
        self, weights: Array, mu: float, old_mu: float, accuracy: float
    ) -> tuple[Array, float, float]:
        """Return the minimiser at μ, its worst loss, and a lower bound on the true minimum."""
        here = self._at(weights, mu)
        # The first step keeps the old curvature, which makes it follow the path's tangent.
        curved, curved_mu = (self._at(weights, old_mu), old_mu) if old_mu != mu else (here, mu)
        for _ in range(MAX_STEPS):
            gradient = self._gradient(here)
            step = -self._solve(curved, curved_mu, gradient)
            decrement = -float(np.vdot(gradient, step))
            if decrement < accuracy * mu and curved is here:
                break
            size = 1.0
            while (
                there := self._at(here.weights + size * step, mu)
            ).value > here.value - 1e-4 * size * decrement + 1e-14:
                size /= 3
                if size < 1e-9:
                    return here.weights, float(here.losses.max()), self._lower_bound(here)
            here = curved = there
            curved_mu = mu
        return here.weights, float(here.losses.max()), self._lower_bound(here)

    def _cone_mu(self, mu: float) -> float:
        return mu / len(self._widths)

    def _at(self, weights: Array, mu: float) -> _Point:
        slopes = (self._xx.reshape(-1, len(weights)) @ weights).reshape(self._xy.shape) - self._xy
        losses = (self._yy + (slopes - self._xy).reshape(len(slopes), -1) @ weights.ravel()) / 2
        below = (losses.max() - losses) / mu
        level = 1.0  # (t − the worst loss) / μ, at which the dual weights sum to 1
        while (total := (mixture := 1 / (level + below)).sum()) > 1 + 1e-12:
            level += total * (total - 1) / (mixture @ mixture)
        value = losses.max() + mu * (level + np.log(mixture).sum())
        norms = cones = self.norms(weights)
        if self._penalty:
            cone_mu = self._cone_mu(mu)
            cones = (cone_mu + np.hypot(cone_mu, self._penalty * norms)) / self._penalty
            value += self._penalty * cones.sum() - cone_mu * np.log(cones).sum()
        return _Point(weights, float(value), losses, slopes, mixture / total, norms, cones)

    def _gradient(self, at: _Point) -> Array:
        gradient = _mix(at.mixture, at.slopes)
        if self._penalty:
            gradient += (self._penalty / at.cones).repeat(self._widths)[:, None] * at.weights
        return gradient

    def _solve(self, at: _Point, mu: float, gradient: Array) -> Array:
        """Apply the inverse Hessian, by the Woodbury identity."""
        base, penalty, blocks = _mix(at.mixture, self._xx), self._penalty, len(self._widths)
        # Each norm is flat along its own block, which takes a term of rank one away.
        radial = np.zeros_like(at.weights)
        if penalty:
            base.flat[:: len(base) + 1] += (penalty / at.cones).repeat(self._widths)
            bend = penalty / at.cones / np.sqrt(np.hypot(self._cone_mu(mu), penalty * at.norms))
            radial = bend.repeat(self._widths)[:, None] * at.weights
        inverse = _inverse(base)
        stiffness = at.mixture**2
        kinks = at.slopes - _mix(stiffness / stiffness.sum(), at.slopes)
        kinks *= (at.mixture / np.sqrt(mu))[:, None, None]

        solved = inverse @ np.concatenate([kinks, gradient[None]])
        with_radial = np.add.reduceat((solved * radial).sum(axis=2), self._starts, axis=1)
        with_kinks = solved.reshape(len(solved), -1) @ kinks.reshape(len(kinks), -1).T
        pairs = np.add.reduceat(inverse * (radial @ radial.T), self._starts)
        system = np.eye(blocks + len(kinks))
        system[:blocks, :blocks] = np.add.reduceat(pairs, self._starts, axis=1) - np.eye(blocks)
        system[blocks:, :blocks], system[:blocks, blocks:] = with_radial[:-1], with_radial[:-1].T
        system[blocks:, blocks:] += with_kinks[:-1]
        amounts = dgesv(system, np.concatenate([with_radial[-1], with_kinks[-1]]))[2]
        along = inverse @ (amounts[:blocks].repeat(self._widths)[:, None] * radial)
        return np.asarray(solved[-1] - along - _mix(amounts[blocks:], solved[:-1]))

    def _lower_bound(self, at: _Point) -> float:
        """Bound the fit to the mixture from below. The adversary could play that mixture."""
        xy, yy = _mix(at.mixture, self._xy), at.mixture @ self._yy
        if not self._penalty:
            best = np.linalg.lstsq(_mix(at.mixture, self._xx), xy, rcond=1e-13)[0]
            return float(yy - np.vdot(best, xy)) / 2
        squares, agreement = 2 * at.mixture @ at.losses, yy - np.vdot(at.weights, xy)
        strongest = self.norms(_mix(at.mixture, at.slopes)).max()
        return float(dual_value(squares, agreement, strongest, self._penalty))


def _mix(weights: Array, matrices: Array) -> Array:
    return (weights @ matrices.reshape(len(weights), -1)).reshape(matrices.shape[1:])


def _inverse(matrix: Array) -> Array:
    # Columns that are copies of each other leave a flat direction, where the gradient is 0 too.
    matrix.flat[:: len(matrix) + 1] += 1e-10
    upper = dpotri(dpotrf(matrix)[0])[0]
    inverse: Array = upper + upper.T
    inverse.flat[:: len(matrix) + 1] /= 2
    return inverse
