"""Corrupt rows with values from random networks on the same nodes."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Indices
from samplescope.families.networks.network import BayesianNetwork, Node

SOURCES = 20
MOST_INVENTED_STATES = 9
MAX_PARENTS = 4  # keeps a random table small


class Corruption:
    """A fixed set of random networks, which may have states that the truth lacks."""

    def __init__(self, sizes: Sequence[int], invent_states: bool, rng: Generator) -> None:
        self._sources = [_random_network(sizes, invent_states, rng) for _ in range(SOURCES)]
        self._alphabet = np.max([sizes, *(source.sizes for source in self._sources)], axis=0)

    def huber(self, codes: Indices, level: float, rng: Generator) -> Indices:
        """Replace each row, with probability `level`, by a row of a random network."""
        hit = rng.random(len(codes)) < level
        corrupted = codes.copy()
        corrupted[hit] = self._foreign(int(hit.sum()), rng)
        return corrupted

    def independent(self, codes: Indices, level: float, rng: Generator) -> Indices:
        """Change each cell with probability `level`: to a random network's value, or to any."""
        hit = rng.random(codes.shape) < level
        foreign = self._foreign(len(codes), rng)
        shift = rng.integers(1, np.maximum(self._alphabet, 2), codes.shape)
        any_other = (codes + shift) % self._alphabet
        use_foreign = (rng.random(codes.shape) < 0.5) & (foreign != codes)
        return np.where(hit, np.where(use_foreign, foreign, any_other), codes)

    def _foreign(self, n: int, rng: Generator) -> Indices:
        choice = rng.integers(SOURCES, size=n)
        rows = np.empty((n, len(self._alphabet)), dtype=np.intp)
        for i in np.unique(choice):
            rows[choice == i] = self._sources[i].sample(int((choice == i).sum()), rng)
        return rows


def _random_network(sizes: Sequence[int], invent_states: bool, rng: Generator) -> BayesianNetwork:
    if invent_states:
        sizes = rng.integers(2, MOST_INVENTED_STATES + 1, len(sizes)).tolist()
    chance, rank = rng.uniform(0, 2 / len(sizes)), rng.permutation(len(sizes))
    nodes = []
    for i, size in enumerate(sizes):
        parents = np.flatnonzero((rank < rank[i]) & (rng.random(len(sizes)) < chance))[:MAX_PARENTS]
        while len(parents) and np.prod([sizes[p] for p in parents]) * size > 100_000:
            parents = parents[:-1]
        table = rng.dirichlet(np.ones(size), [sizes[p] for p in parents])
        nodes.append(Node(str(i), [str(state) for state in range(size)], parents.tolist(), table))
    return BayesianNetwork(nodes)
