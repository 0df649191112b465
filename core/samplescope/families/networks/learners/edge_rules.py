"""From the block norms of regressions to the edges of a skeleton."""

import math

import numpy as np
from numpy.random import Generator
from scipy.sparse.csgraph import minimum_spanning_tree

from samplescope.arrays import Array, Mask
from samplescope.families.networks.learners.counts import Counts
from samplescope.families.networks.learners.pruning import pruned
from samplescope.families.networks.learners.search import SIGNIFICANCE, hill_climb

CANDIDATE_NORM = 0.02
CANDIDATE_ROWS = 1000
FEW_PAIRS = 15  # among no more, chance seldom passes a test, and a stricter one loses true edges
FALSE_DISCOVERIES = 0.05
CHANCE_PER_DISCOVERY = 0.2
PLAIN, CLOSEST = 1e-6, 3  # a variable's few plainest dependences are tried whatever their blocks


def threshold_edges(norms: Array, threshold: float) -> Mask:
    """Keep a pair when the block in either direction exceeds the threshold."""
    return np.asarray(np.maximum(norms, norms.T) > threshold)


def auto_edges(norms: Array, counts: Counts, rng: Generator) -> Mask:
    """Choose edges with no threshold to tune, and no knowledge of the truth."""
    level, p, g = _level_for_many(counts.cautious_p), counts.cautious_p, counts.pairwise_g
    dependent = p < level
    # A weight's noise falls as 1/√n, so more rows can vouch for a smaller block.
    faint = threshold_edges(norms, CANDIDATE_NORM * math.sqrt(CANDIDATE_ROWS / counts.n))
    # With no intercept, a block can be near 0 for a pair that is plainly dependent.
    is_plain = (p < PLAIN) & (counts.n >= CANDIDATE_ROWS)
    closest = is_plain & (g >= np.sort(g)[:, -min(CLOSEST, len(g))])
    candidates = threshold_edges(norms, CANDIDATE_NORM) | faint & dependent | closest | closest.T
    arcs = hill_climb(counts, rng, allowed=candidates)
    if level < SIGNIFICANCE:  # BIC alone does not allow for how many arcs were tried
        arcs = _significant(arcs, counts, level)
    return pruned(_proposed(norms, dependent, arcs), counts)


def _level_for_many(p: Array) -> float:
    """Return a test's level, which is strict where few of many pairs are surely dependent."""
    ordered = np.sort(p[np.triu_indices(len(p), 1)])
    if (pairs := len(ordered)) <= FEW_PAIRS:
        return SIGNIFICANCE
    ranks = np.arange(1, pairs + 1)
    sure = ranks[ordered <= FALSE_DISCOVERIES * ranks / pairs].max(initial=0)  # Benjamini–Hochberg
    return min(float(FALSE_DISCOVERIES + CHANCE_PER_DISCOVERY * sure) / pairs, SIGNIFICANCE)


def _significant(arcs: Mask, counts: Counts, level: float) -> Mask:
    """Keep an arc whose ends are dependent, alone or given the child's other parents."""
    kept = arcs & (counts.cautious_p < level)
    for parent, child in np.argwhere(arcs & ~kept):
        if others := [each for each in np.flatnonzero(arcs[:, child]).tolist() if each != parent]:
            (p,), _ = counts.g_test(child, others, np.array([parent]))
            kept[parent, child] = p < level / counts.nodes  # they were chosen too
    return np.asarray(kept)


def _proposed(norms: Array, dependent: Mask, arcs: Mask) -> Mask:
    """Join a spanning forest and each target's leading blocks to the arcs of a hill climb."""
    forest = minimum_spanning_tree(-np.maximum(norms, norms.T) * dependent).toarray() != 0
    leading = dependent & (norms > 0) & (norms >= norms.max(axis=0) / 2)
    edges = forest | leading | arcs
    return np.asarray(edges | edges.T)


def oracle_threshold(norms: Array, truth: Mask) -> float:
    """Return the threshold whose edges have the best F1. Only a simulation can know it."""
    pairs = np.triu_indices(len(norms), 1)
    strength = np.maximum(norms, norms.T)[pairs]
    thresholds = np.unique(np.append(strength, 0))
    found, right = (
        len(some) - np.searchsorted(np.sort(some), thresholds, side="right")
        for some in (strength, strength[truth[pairs]])
    )
    total = found + truth[pairs].sum()
    return float(thresholds[np.where(total > 0, 2 * right / np.maximum(total, 1), 1).argmax()])
