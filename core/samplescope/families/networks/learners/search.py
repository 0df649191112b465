"""Classical structure learning: BIC hill climbing, and max-min parents and children."""

import math
from itertools import combinations

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array, Mask
from samplescope.families.networks.learners.counts import Counts

SIGNIFICANCE = 0.01
MAX_CONDITIONING = 3


def hill_climb(counts: Counts, rng: Generator, allowed: Mask | None = None) -> Mask:
    """Add, remove or reverse the best arc until BIC stops rising, within `allowed` edges."""
    size = counts.nodes
    allowed = ~np.eye(size, dtype=bool) if allowed is None else allowed
    dag = np.zeros((size, size), dtype=bool)
    reaches = np.eye(size, dtype=bool)
    gain = np.column_stack([_toggle_gains(counts, dag, allowed, j) for j in range(size)])
    # An arc and its reverse often tie. Columns tend to be listed parents first, so breaking
    # ties by position would leak the truth.
    nudge = 1e-7 * rng.random((size, size))
    while True:
        toggle = np.where(dag | ~reaches.T, gain + nudge, -np.inf)
        parents, children = np.nonzero(dag)
        one_path = (dag[parents] & reaches[:, children].T).sum(axis=1) == 1
        reverse = np.where(one_path, gain[parents, children] + gain[children, parents], -np.inf)
        if max(toggle.max(), reverse.max(initial=-np.inf)) < 1e-6:
            return dag
        if toggle.max() >= reverse.max(initial=-np.inf):
            i, j = divmod(int(toggle.argmax()), size)
            dag[i, j] = not dag[i, j]
            changed = [j]
        else:
            i, j = parents[reverse.argmax()], children[reverse.argmax()]
            dag[i, j], dag[j, i] = False, True
            changed = [i, j]
        reaches = reaches | np.outer(reaches[:, i], reaches[j]) if dag[i, j] else _reachable(dag)
        for node in changed:
            gain[:, node] = _toggle_gains(counts, dag, allowed, node)


def _toggle_gains(counts: Counts, dag: Mask, allowed: Mask, child: int) -> Array:
    """Return what BIC gains if each node becomes, or stops being, a parent of `child`."""
    parents = np.flatnonzero(dag[:, child]).tolist()
    others = np.flatnonzero(allowed[:, child] & ~dag[:, child])
    cost = math.log(counts.n) / 2 * counts.parameters(child, parents) * counts.sizes[others]
    scores = np.full(counts.nodes, -np.inf)
    scores[others] = counts.log_likelihood_adding(child, parents, others) - cost
    for parent in parents:
        scores[parent] = counts.local_bic(child, [p for p in parents if p != parent])
    scores -= counts.local_bic(child, parents)
    return scores


def _reachable(dag: Mask) -> Mask:
    reaches = dag | np.eye(len(dag), dtype=bool)
    while ((wider := reaches.astype(np.float32) @ reaches > 0) != reaches).any():
        reaches = wider
    return reaches


def mmpc(counts: Counts) -> Mask:
    """Return the edges that both ends keep (Tsamardinos, Brown and Aliferis, 2006)."""
    kept = np.zeros((counts.nodes, counts.nodes), dtype=bool)
    for target in range(counts.nodes):
        kept[target, _parents_and_children(counts, target)] = True
    return kept & kept.T


def _parents_and_children(counts: Counts, target: int) -> list[int]:
    candidates = np.delete(np.arange(counts.nodes), target)
    p, g = counts.g_test(target, [], candidates)
    chosen: list[int] = []
    while (alive := p < SIGNIFICANCE).any():
        candidates, p, g = candidates[alive], p[alive], g[alive]
        best = np.lexsort((-g, p))[0]  # G settles ties between p-values that underflow
        newest = int(candidates[best])
        candidates, p, g = np.delete(candidates, best), np.delete(p, best), np.delete(g, best)
        for given in _subsets(chosen, MAX_CONDITIONING - 1):
            new_p, new_g = counts.g_test(target, [*given, newest], candidates)
            p, g = np.maximum(p, new_p), np.minimum(g, new_g)
        chosen.append(newest)
    for node in list(chosen):
        subsets = _subsets([other for other in chosen if other != node], MAX_CONDITIONING)
        if any(counts.g_test(target, s, np.array([node]))[0] >= SIGNIFICANCE for s in subsets):
            chosen.remove(node)
    return chosen


def _subsets(items: list[int], largest: int) -> list[tuple[int, ...]]:
    return [subset for size in range(largest + 1) for subset in combinations(items, size)]
