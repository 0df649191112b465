"""Networks by name."""

import functools
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from samplescope.errors import SettingError
from samplescope.families.networks.bif.reader import read_bif
from samplescope.families.networks.network import BayesianNetwork, Node, snapshot

# For each node: its states, its parents, and the chance of each state but the last, with the
# last parent varying fastest.
_TEXTBOOK: Mapping[str, Mapping[str, tuple[str, str, Any]]] = {
    # Lauritzen and Spiegelhalter (1988), Journal of the Royal Statistical Society B 50.
    "asia": {
        "asia": ("yes no", "", [0.01]),
        "tub": ("yes no", "asia", [0.05, 0.01]),
        "smoke": ("yes no", "", [0.5]),
        "lung": ("yes no", "smoke", [0.1, 0.01]),
        "bronc": ("yes no", "smoke", [0.6, 0.3]),
        "either": ("yes no", "lung tub", [1, 1, 1, 0]),
        "xray": ("yes no", "either", [0.98, 0.05]),
        "dysp": ("yes no", "bronc either", [0.9, 0.8, 0.7, 0.1]),
    },
    # This and the next: Korb and Nicholson (2010), Bayesian Artificial Intelligence.
    "cancer": {
        "Pollution": ("low high", "", [0.9]),
        "Smoker": ("True False", "", [0.3]),
        "Cancer": ("True False", "Pollution Smoker", [0.03, 0.001, 0.05, 0.02]),
        "Xray": ("positive negative", "Cancer", [0.9, 0.2]),
        "Dyspnoea": ("True False", "Cancer", [0.65, 0.3]),
    },
    "earthquake": {
        "Burglary": ("True False", "", [0.01]),
        "Earthquake": ("True False", "", [0.02]),
        "Alarm": ("True False", "Burglary Earthquake", [0.95, 0.94, 0.29, 0.001]),
        "JohnCalls": ("True False", "Alarm", [0.9, 0.05]),
        "MaryCalls": ("True False", "Alarm", [0.7, 0.01]),
    },
    # Scutari and Denis (2014), Bayesian Networks: With Examples in R.
    "survey": {
        "A": ("young adult old", "", [0.3, 0.5]),
        "S": ("M F", "", [0.6]),
        "E": ("high uni", "A S", [0.75, 0.64, 0.72, 0.7, 0.88, 0.9]),
        "O": ("emp self", "E", [0.96, 0.92]),
        "R": ("small big", "E", [0.25, 0.2]),
        "T": ("car train other", "O R", [0.48, 0.42, 0.58, 0.24, 0.56, 0.36, 0.7, 0.21]),
    },
}
FROM_EXTRA = ("sachs", "child", "insurance", "water", "alarm", "hailfinder", "hepar2", "win95pts")
NAMES = (*_TEXTBOOK, "tree", *FROM_EXTRA)


@functools.cache
def named_network(name: str) -> BayesianNetwork:
    """Return a fixed network: a textbook one, or a larger one from the `networks` extra."""
    if name in _TEXTBOOK:
        return snapshot(_textbook(_TEXTBOOK[name]))
    # Importing pgmpy takes seconds, and only its files are needed.
    package = find_spec("pgmpy")
    folder = Path(package.origin).parent if package and package.origin else None
    if folder is None or not (path := folder / f"utils/example_models/{name}.bif.gz").exists():
        raise SettingError(
            f"The network {name!r} comes with an extra. In SampleScope's folder, run "
            'pip install ".[networks]"; or read a BIF file of it.'
        )
    return snapshot(read_bif(path))


def random_tree(size: int, rng: Generator) -> BayesianNetwork:
    """Return a binary tree of degree ≤ 3, where a child copies its parent half the time."""
    copy_or_toss = np.array([[0.75, 0.25], [0.25, 0.75]])
    nodes = [Node("x1", "01", [], np.full(2, 0.5))]
    room = {0: 3}
    for child in range(1, size):
        parent = list(room)[rng.integers(len(room))]
        room |= {parent: room[parent] - 1, child: 2}
        if room[parent] == 0:
            del room[parent]
        nodes.append(Node(f"x{child + 1}", "01", [parent], copy_or_toss))
    return snapshot(BayesianNetwork(nodes))


def _textbook(entries: Mapping[str, tuple[str, str, Any]]) -> BayesianNetwork:
    nodes: list[Node] = []
    for name, (state_names, parent_names, chances) in entries.items():
        states = state_names.split()
        parents = [list(entries).index(parent) for parent in parent_names.split()]
        given = np.reshape(chances, [*(len(nodes[p].states) for p in parents), len(states) - 1])
        table = np.concatenate([given, 1 - given.sum(axis=-1, keepdims=True)], axis=-1)
        nodes.append(Node(name, states, parents, table.astype(float)))
    return BayesianNetwork(nodes)
