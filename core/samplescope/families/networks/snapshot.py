"""A copy of a network that cannot be edited, so what a run saves is what its trials drew from."""

from dataclasses import replace

import numpy as np

from samplescope.arrays import make_read_only
from samplescope.errors import SettingError
from samplescope.families.networks.network import BayesianNetwork, Node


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
