"""Rows as a mixture of a Bayesian network and of junk, whose columns are independent.

Each row is scored by tables counted without it. So a model gains nothing from parameters that
only memorise rows, and two models can be compared as they stand.
"""

import math
from dataclasses import dataclass

import numpy as np

from samplescope.arrays import Array, Indices, Mask
from samplescope.families.networks.learners.counts import Counts

MAX_ROUNDS = 30
SETTLED = 1e-3  # the share of rows that may still change sides in the last round
MOST_JUNK = 0.5  # beyond it, the junk would be the data


@dataclass(frozen=True, eq=False)
class Split:
    """A fitted mixture. Each array has an entry for each distinct row."""

    junk: Array
    """The share of its copies that are junk."""

    log_likelihood: Array
    scatter: float
    """The junk's entropy, from 0 at the network's to 1 at that of uniform rows."""


class JunkMixture:
    """The mixture whose network has the arcs of `dag`."""

    def __init__(self, counts: Counts, dag: Mask) -> None:
        self._counts, self._sizes = counts, counts.sizes[:, None]
        self._states = np.ascontiguousarray(counts.running.T)
        self._cells, self._settings = np.empty_like(self._states), np.empty_like(self._states)
        cells = settings = 0
        for child, size in enumerate(counts.sizes):
            family, more = counts.family(child, np.flatnonzero(dag[:, child]).tolist())
            self._cells[child], self._settings[child] = cells + family, settings + family // size
            cells, settings = cells + more * size, settings + more

    def without_junk(self) -> Array:
        """Return each distinct row's log-likelihood if every row is the network's."""
        return self._network(np.ones(len(self._counts.rows)))

    def fit(self, junk: Array) -> Split:
        """Run EM from a first guess at each distinct row's share of junk."""
        n, repeats = self._counts.n, self._counts.repeats
        for _ in range(MAX_ROUNDS):
            level = min(float(junk @ repeats + 0.5) / (n + 1), MOST_JUNK)
            network, scattered = self._network(1 - junk), self._independent(junk)
            as_junk = scattered + math.log(level)
            either = np.logaddexp(network + math.log(1 - level), as_junk)
            # Junk seldom repeats itself, so this spares a rare group that the arcs miss.
            most_copies = 1 + n * np.exp(as_junk)
            before, junk = junk, np.minimum(np.exp(as_junk - either), most_copies / repeats)
            if abs(junk - before) @ repeats < SETTLED * n:
                break
        low, entropy = self._entropy(network, 1 - junk), self._entropy(scattered, junk)
        room = np.log(self._sizes).sum() - low
        return Split(junk, either, float((entropy - low) / room) if room > 0 else 0.0)

    def _network(self, share: Array) -> Array:
        cell, setting = self._others(self._cells, share), self._others(self._settings, share)
        return np.asarray(np.log((cell + 1 / self._sizes) / (setting + 1)).sum(axis=0))

    def _independent(self, share: Array) -> Array:
        others = share @ self._counts.repeats - share
        chances = (self._others(self._states, share) + 1) / (others + self._sizes)
        return np.asarray(np.log(chances).sum(axis=0))

    def _others(self, cells: Indices, share: Array) -> Array:
        """Return the weight of the other rows that fall in the same cell, for each column."""
        weights = np.empty(cells.shape)
        weights[:] = share * self._counts.repeats
        return np.asarray(np.bincount(cells.ravel(), weights.ravel())[cells] - share)

    def _entropy(self, log_likelihood: Array, share: Array) -> float:
        weights = share * self._counts.repeats
        return float(-(log_likelihood @ weights) / max(weights.sum(), np.finfo(float).tiny))
