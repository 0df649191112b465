"""The likelihood of several censored outputs whose noise is correlated."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array, Indices, Mask
from samplescope.numerics.censored.joint.kernels import (
    condition,
    gather,
    scatter,
    through_conditioning,
)
from samplescope.numerics.censored.joint.orthant import Orthants
from samplescope.numerics.censored.joint.stacks import factorise, through_cholesky
from samplescope.numerics.compiled import packed
from samplescope.numerics.rows import row_sums


@dataclass(frozen=True, eq=False)
class Scores:
    """Each row's log-likelihood, and its derivatives in the row's mean and in Σ."""

    value: Array
    d_mean: Array
    d_covariance: Array


def block_size(d: int, points: int) -> int:
    """Return how many rows to take at a time, so that memory does not grow with n."""
    return max(64, 300_000 // (d * max(d, points)))


@dataclass(frozen=True, eq=False)
class _Group:
    """Rows with equally many zeros."""

    rows: Indices
    order: Indices
    """(d, rows): each row's positive outputs, and then its zeros."""

    shifts: Array
    """(zeros, rows)."""


class JointLikelihood:
    """For each row, the density of its positive outputs times the chance that the rest are ≤ 0.

    The quadrature is fixed once, so values at different parameters are smooth and comparable.
    `guide` holds rough values of −mean / σ, by which each row's zeros are put in order. Where Σ
    is not positive definite, the values are NaN.
    """

    def __init__(self, zero: Mask, guide: Array, points: int, rng: Generator) -> None:
        self._shape, self._points = zero.shape, points
        d = zero.shape[1]
        order = np.argsort(np.where(zero, guide, np.inf), axis=1)
        zeros = row_sums(zero).astype(int)
        self._groups = []
        for size in np.flatnonzero(np.bincount(zeros)):
            rows = np.flatnonzero(zeros == size)
            own = order.take(rows, axis=0).T.take(np.arange(size - d, size), axis=0)
            self._groups.append(_Group(rows, own, packed(rng.random((len(rows), size)).T)))

    def value(self, residual: Array, covariance: Array) -> Array:
        """Return each row's log-likelihood, given y − mean and Σ."""
        return self._evaluate(residual, covariance, None)

    def scores(self, residual: Array, covariance: Array) -> Scores:
        """Return each row's log-likelihood and derivatives, given y − mean and Σ."""
        n, d = self._shape
        derivatives = np.empty((n, d)), np.empty((n, d, d))
        return Scores(self._evaluate(residual, covariance, derivatives), *derivatives)

    def _evaluate(
        self, residual: Array, covariance: Array, derivatives: tuple[Array, Array] | None
    ) -> Array:
        n, d = self._shape
        if residual.shape != (n, d) or covariance.shape != (d, d):
            raise ValueError(f"{residual.shape} and {covariance.shape} do not go with {(n, d)}.")
        residual, covariance, value = packed(residual), packed(covariance), np.empty(n)
        for group in self._groups:
            m, positives = len(group.rows), d - len(group.shifts)
            own, factor, total = np.empty((d, m)), np.empty((d, d, m)), np.zeros(m)
            gather(residual, covariance, group.rows, group.order, own, factor)
            factorise(factor)
            condition(own, factor, positives, total)
            zeros, orthants = slice(positives, d), None
            if positives < d:
                orthants = Orthants(own[zeros], factor[zeros, zeros], group.shifts, self._points)
                total += orthants.log_chance
            value[group.rows] = total
            if derivatives:
                d_own, d_factor = np.zeros((d, m)), np.zeros((d, d, m))
                if orthants:
                    d_own[zeros], d_factor[zeros, zeros] = orthants.gradient()
                through_conditioning(own, factor, positives, d_own, d_factor)
                through_cholesky(factor, d_factor)
                scatter(d_own, d_factor, group.rows, group.order, *derivatives)
        return value
