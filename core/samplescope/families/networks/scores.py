"""How close a learned structure, and the network fitted on it, come to the truth."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Indices, Mask
from samplescope.families.networks.network import BayesianNetwork, Node

TV_ROWS = 4096


def f1(truth: Mask, found: Mask) -> float:
    """Return F1 on edges or on arcs. Two empty graphs score 1."""
    total = truth.sum() + found.sum()
    return float(2 * (truth & found).sum() / total) if total else 1.0


def skeleton_scores(truth: Mask, found: Mask) -> dict[str, float]:
    """Return F1, exact recovery, precision and recall. With nothing to get wrong, they are 1."""
    right = (truth & found).sum()
    return {
        "f1": f1(truth, found),
        "exact": float(np.array_equal(truth, found)),
        "precision": float(right / found.sum()) if found.any() else 1.0,
        "recall": float(right / truth.sum()) if truth.any() else 1.0,
    }


def fit_tables(
    dag: Mask, codes: Indices, names: Sequence[str], states: Sequence[Sequence[str]]
) -> BayesianNetwork:
    """Fit each table by its frequencies. A setting of the parents never seen gets equal ones."""
    nodes = []
    for child, name in enumerate(names):
        parents = np.flatnonzero(dag[:, child]).tolist()
        shape = [len(states[i]) for i in [*parents, child]]
        cells = np.ravel_multi_index(tuple(codes[:, [*parents, child]].T), shape)
        table = np.bincount(cells, minlength=math.prod(shape)).reshape(shape).astype(float)
        table[table.sum(axis=-1) == 0] = 1
        nodes.append(Node(name, states[child], parents, table / table.sum(axis=-1, keepdims=True)))
    return BayesianNetwork(nodes)


def network_tv(truth: BayesianNetwork, fit: BayesianNetwork, rng: Generator) -> tuple[float, float]:
    """Return TV and its standard error: exact for few joint states, and sampled otherwise."""
    rows, weights = truth.weighted_rows(TV_ROWS, rng)
    rows, weights = rows[weights > 0], weights[weights > 0]
    log_ratio = fit.log_probability(rows) - truth.log_probability(rows)
    shortfall = -np.expm1(np.minimum(log_ratio, 0))
    exact = math.prod(truth.sizes) <= TV_ROWS
    se = 0.0 if exact else float(shortfall.std(ddof=1) / math.sqrt(len(rows)))
    return min(float(weights @ shortfall), 1.0), se
