"""Who is in a study and who gives an outcome: groups, drop-out and clusters, for any design."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from samplescope.arrays import Array
from samplescope.families.designs.shared.counts import binomial_outcomes
from samplescope.families.designs.shared.moments import Moments

FEW_RETAINED, GAUSS_NODES = 12, 5


@dataclass(frozen=True)
class Recruits:
    """The units of many trials at once. A unit is a subject, or else a cluster of them."""

    groups: tuple[int, ...]
    """How many units each group recruits."""

    dropout: float
    cluster_size: int | None
    icc: float
    trials: int
    rng: Generator

    def retained(self) -> Array:
        """Draw how many subjects of each group give an outcome, with the axes (trial, group)."""
        return self._kept(self.groups, (self.trials, len(self.groups)))

    def members(self) -> list[Array]:
        """Draw how many of each unit's subjects give an outcome: (trial, unit) for each group."""
        return [self._kept(self.cluster_size or 1, (self.trials, n)) for n in self.groups]

    def normals(self, variables: int = 1) -> list[Array]:
        """Draw each unit's mean of standard normal variables. A unit with no one left has NaN."""
        return [
            self.rng.standard_normal((*members.shape, variables))
            * np.sqrt(variance_of_a_mean(np.where(members, members, np.nan), self.icc))[..., None]
            for members in self.members()
        ]

    def moments(self, variables: int = 1) -> Moments:
        """Draw the sums of those, and the units themselves only where their variances differ."""
        if not self.cluster_size:
            return Moments.of_normals(self.retained(), variables, self.rng)
        if self.dropout:
            return Moments.of(self.normals(variables))
        size = np.tile(self.groups, (self.trials, 1))
        factor = np.sqrt(variance_of_a_mean(self.cluster_size, self.icc)) * np.eye(variables)
        return Moments.of_normals(size, variables, self.rng).mapped(0, factor)

    def cluster_shares(self, chances: ArrayLike) -> Moments:
        """Draw the sums of the clusters' shares of yeses. Their own chances follow a beta law."""
        shares = []
        for members, chance in zip(self.members(), np.ravel(chances), strict=True):
            if self.icc:
                weight = 1 / self.icc - 1
                chance = self.rng.beta(weight * chance, weight * (1 - chance), members.shape)
            shares.append((self.rng.binomial(members.astype(int), chance) / members)[..., None])
        return Moments.of(shares)

    def _kept(self, recruited: ArrayLike, shape: tuple[int, int]) -> Array:
        if not self.dropout:
            return np.full(shape, recruited, float)
        return self.rng.binomial(np.asarray(recruited), 1 - self.dropout, shape).astype(float)


def variance_of_a_mean(members: ArrayLike, icc: float) -> Array:
    """Return the variance of a cluster's mean, as a share of one subject's."""
    return np.asarray(icc + (1 - icc) / np.asarray(members, float))


def retention(groups: tuple[int, ...], dropout: float) -> tuple[Array, Array]:
    """Return group sizes and weights over which to average a power that is smooth in the sizes."""
    each = [_retained_nodes(n, 1 - dropout) if dropout else ([n], [1]) for n in groups]
    sizes = np.array(list(itertools.product(*(nodes for nodes, _ in each))), float)
    weights = np.prod(list(itertools.product(*(weights for _, weights in each))), axis=1)
    return sizes[weights > 1e-8], weights[weights > 1e-8]


def _retained_nodes(n: int, kept: float) -> tuple[Array, Array]:
    if n * kept < FEW_RETAINED:
        return binomial_outcomes(n, kept)
    # Gauss's quadrature for the binomial law, from the recurrence of Krawtchouk's polynomials.
    k = np.arange(GAUSS_NODES)
    beside = np.sqrt(k * kept * (1 - kept) * (n - k + 1))[1:]
    nodes, vectors = np.linalg.eigh(np.diag(kept * (n - k) + k * (1 - kept)) + np.diag(beside, -1))
    return nodes, vectors[0] ** 2
