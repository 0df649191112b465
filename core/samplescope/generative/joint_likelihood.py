"""The likelihood of several censored outputs whose noise is correlated."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array, Mask
from samplescope.generative.normal import LOG_ROOT_TWO_PI
from samplescope.generative.orthant import log_orthant, log_orthant_gradient


@dataclass(frozen=True, eq=False)
class Scores:
    """Each row's log-likelihood, and its derivatives in the row's mean and in Σ."""

    value: Array
    d_mean: Array
    d_covariance: Array


def block_size(d: int, points: int) -> int:
    """Return how many rows to take at a time, so that memory does not grow with n."""
    return max(64, 300_000 // (d * max(d, points)))


class JointLikelihood:
    """For each row, the density of its positive outputs times the chance that the rest are ≤ 0.

    The quadrature is fixed once, so values at different parameters are smooth and comparable.
    `guide` holds rough values of −mean / σ, by which each row's zeros are put in order.
    """

    def __init__(self, zero: Mask, guide: Array, points: int, rng: Generator) -> None:
        self._points = points
        codes = zero @ (1 << np.arange(zero.shape[1]))
        _, first, self._pattern = np.unique(codes, return_index=True, return_inverse=True)
        self._positive = ~zero[first]
        order = np.argsort(np.where(zero, guide, np.inf), axis=1)
        zeros = zero.sum(axis=1)
        self._groups = []
        for size in np.unique(zeros[zeros > 0]):
            rows = np.flatnonzero(zeros == size)
            self._groups.append((rows, order[rows, :size], rng.random((len(rows), size))))

    def value(self, residual: Array, covariance: Array) -> Array:
        """Return each row's log-likelihood, given y − mean and Σ."""
        return self._evaluate(residual, covariance, derivatives=False).value

    def scores(self, residual: Array, covariance: Array) -> Scores:
        """Return each row's log-likelihood and derivatives, given y − mean and Σ."""
        return self._evaluate(residual, covariance, derivatives=True)

    def _evaluate(self, residual: Array, covariance: Array, derivatives: bool) -> Scores:
        n, d = residual.shape
        # For each pattern: the inverse of the positives' block of Σ, padded with zeros, and the
        # map that takes from each output what the positives predict of it.
        both = self._positive[:, :, None] & self._positive[:, None, :]
        padded = np.where(both, covariance, np.eye(d))
        precision = np.linalg.inv(padded) * both
        unexplained = np.eye(d) - covariance @ precision
        # Going through Σ⁻¹ keeps the zeros' conditional covariance positive definite.
        neither = ~self._positive[:, :, None] & ~self._positive[:, None, :]
        conditional = np.linalg.inv(np.where(neither, np.linalg.inv(covariance), np.eye(d)))
        constant = np.linalg.slogdet(padded)[1] / 2 + LOG_ROOT_TWO_PI * self._positive.sum(axis=1)

        row_precision = precision[self._pattern]
        pull = np.einsum("nij,nj->ni", row_precision, residual)
        value = -0.5 * np.einsum("ni,ni->n", pull, residual) - constant[self._pattern]
        upper = residual - pull @ covariance
        d_upper, d_conditional = np.zeros((n, d)), np.zeros((n, d, d))
        for rows, columns, shifts in self._groups:
            vector = rows[:, None], columns
            pairs = columns[:, :, None], columns[:, None, :]
            block = conditional[self._pattern[rows, None, None], *pairs]
            if derivatives:
                log_chance, d_upper[vector], d_conditional[rows[:, None, None], *pairs] = (
                    log_orthant_gradient(upper[vector], block, shifts, self._points)
                )
            else:
                log_chance = log_orthant(upper[vector], block, shifts, self._points)
            value[rows] += log_chance
        if not derivatives:
            return Scores(value, d_upper, d_conditional)

        maps = unexplained[self._pattern]
        push = np.einsum("ni,nij->nj", d_upper, maps)
        outer = (pull / 2 - push)[:, :, None] * pull[:, None, :]
        d_covariance = (outer + outer.transpose(0, 2, 1) - row_precision) / 2
        d_covariance += maps.transpose(0, 2, 1) @ d_conditional @ maps
        return Scores(value, pull - push, d_covariance)
