"""A discrete Bayesian network."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Any

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array, Indices, Mask, make_read_only
from samplescope.errors import SettingError


@dataclass(frozen=True, eq=False)
class Node:
    """A variable. Its table has an axis for each parent, and a last one for its own state."""

    name: str
    states: Sequence[str]
    parents: Sequence[int]
    table: Array

    def rows(self, codes: Indices) -> Indices:
        """Return which row of the flattened table each row of codes selects."""
        index = np.zeros(len(codes), dtype=np.intp)
        for parent, size in zip(self.parents, self.table.shape, strict=False):
            index = index * size + codes[:, parent]
        return index

    @cached_property
    def flat(self) -> Array:
        """The table with one row for each setting of the parents."""
        return self.table.reshape(-1, len(self.states))


@dataclass(frozen=True, eq=False, repr=False)
class BayesianNetwork:
    """Nodes whose parents form no cycle. A row of data holds each node's state as a number.

    Examples
    --------
    >>> ss.NetworkStudy(network="cancer").truth
    <BayesianNetwork of 5 nodes and 4 arcs>
    """

    nodes: Sequence[Node]
    notes: Sequence[str] = ()
    """What its file left open, and what was assumed."""

    name: str = "your own"
    """What a legend calls it. It is no part of the saved form."""

    def __repr__(self) -> str:
        return f"<BayesianNetwork of {len(self.nodes)} nodes and {self.dag.sum()} arcs>"

    @property
    def names(self) -> list[str]:
        """The nodes' names."""
        return [node.name for node in self.nodes]

    @property
    def sizes(self) -> list[int]:
        """Each node's number of states."""
        return [len(node.states) for node in self.nodes]

    @cached_property
    def dag(self) -> Mask:
        """dag[i, j] says whether i is a parent of j."""
        dag = np.zeros((len(self.nodes), len(self.nodes)), dtype=bool)
        for child, node in enumerate(self.nodes):
            dag[list(node.parents), child] = True
        return dag

    @property
    def skeleton(self) -> Mask:
        """The arcs without their directions."""
        return self.dag | self.dag.T

    @property
    def arcs(self) -> list[tuple[str, str]]:
        """Pairs of names, parent first."""
        return [(self.nodes[p].name, node.name) for node in self.nodes for p in node.parents]

    @property
    def parameter_count(self) -> int:
        """The number of free probabilities."""
        return sum(node.table.size - len(node.flat) for node in self.nodes)

    @cached_property
    def order(self) -> list[int]:
        """The nodes with parents before their children."""
        parents = {i: node.parents for i, node in enumerate(self.nodes)}
        return list(TopologicalSorter(parents).static_order())

    def sample(self, n: int, rng: Generator) -> Indices:
        """Draw n rows."""
        codes = np.zeros((len(self.nodes), n), dtype=np.intp).T
        for i in self.order:
            node = self.nodes[i]
            cuts = node.flat.cumsum(axis=1).T[:-1]
            codes[:, i] = (rng.random(n) >= cuts[:, node.rows(codes)]).sum(axis=0)
        return codes

    def log_probability(self, codes: Indices) -> Array:
        """Return each row's log-probability; −∞ if it is impossible or has an unknown state."""
        known = np.asarray((codes < self.sizes).all(axis=1))
        codes = codes * known[:, None]
        total = np.where(known, 0, -np.inf)
        with np.errstate(divide="ignore"):
            for i, node in enumerate(self.nodes):
                total += np.log(node.flat[node.rows(codes), codes[:, i]])
        return total

    def weighted_rows(self, most: int, rng: Generator) -> tuple[Indices, Array]:
        """Return every joint state with its probability, or a sample of `most` rows if fewer."""
        if math.prod(self.sizes) > most:
            return self.sample(most, rng), np.full(most, 1 / most)
        codes = all_states(self.sizes)
        return codes, np.exp(self.log_probability(codes))

    @cached_property
    def encoded(self) -> list[dict[str, Any]]:
        """The nodes as JSON-ready data."""
        return [
            {
                "name": n.name,
                "states": list(n.states),
                "parents": list(n.parents),
                "table": n.table.tolist(),
            }
            for n in self.nodes
        ]

    @classmethod
    def decode(cls, nodes: Sequence[Mapping[str, Any]]) -> "BayesianNetwork":
        """Rebuild a network from `encoded`."""
        return cls(
            [Node(n["name"], n["states"], n["parents"], np.array(n["table"])) for n in nodes]
        )


def all_states(sizes: Sequence[int]) -> Indices:
    """Return a row for each joint state."""
    return np.indices(sizes).reshape(len(sizes), -1).T


def snapshot(network: BayesianNetwork) -> BayesianNetwork:
    """Return the network as it is now, read-only. One that is so already is not copied."""
    nodes = network.nodes
    if isinstance(nodes, tuple) and not any(node.table.flags.writeable for node in nodes):
        return network
    copy = replace(network, nodes=tuple(map(_node, nodes)))
    make_read_only(copy.dag, *(node.table for node in copy.nodes))
    return copy


def _node(node: Node) -> Node:
    table = np.array(node.table, float, order="C")
    if not (table.min() >= -1e-9 and np.abs(table.sum(axis=-1) - 1).max() <= 1e-6):
        raise SettingError(
            f"Each row of the table of {node.name!r} must be probabilities that sum to 1. "
            "After editing one entry, edit the rest of its row to match."
        )
    return replace(node, states=list(node.states), parents=tuple(node.parents), table=table)
