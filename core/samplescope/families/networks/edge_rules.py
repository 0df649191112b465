"""From the block norms of regressions to the edges of a skeleton."""

import math

import numpy as np
from numpy.random import Generator
from scipy.sparse.csgraph import minimum_spanning_tree

from samplescope.arrays import Array, Mask
from samplescope.families.networks.counts import Counts
from samplescope.families.networks.pruning import pruned
from samplescope.families.networks.search import SIGNIFICANCE, hill_climb

CANDIDATE_NORM = 0.02
CANDIDATE_ROWS = 1000


def threshold_edges(norms: Array, threshold: float) -> Mask:
    """Keep a pair when the block in either direction exceeds the threshold."""
    return np.asarray(np.maximum(norms, norms.T) > threshold)


def auto_edges(norms: Array, counts: Counts, rng: Generator) -> Mask:
    """Choose edges with no threshold to tune, and no knowledge of the truth."""
    # A weight's noise falls as 1/√n, so more rows can vouch for a smaller block.
    faint = threshold_edges(norms, CANDIDATE_NORM * math.sqrt(CANDIDATE_ROWS / counts.n))
    candidates = threshold_edges(norms, CANDIDATE_NORM) | faint & (counts.pairwise_p < SIGNIFICANCE)
    return pruned(_proposed(norms, counts, rng, candidates), counts)


def unpruned_edges(norms: Array, counts: Counts, rng: Generator) -> Mask:
    """Return the edges of the rule that files of format 1 call "auto". It must not change."""
    return _proposed(norms, counts, rng, threshold_edges(norms, CANDIDATE_NORM))


def _proposed(norms: Array, counts: Counts, rng: Generator, candidates: Mask) -> Mask:
    """Join a spanning forest, each target's leading blocks, and a hill climb over `candidates`."""
    dependent = counts.pairwise_p < SIGNIFICANCE
    forest = minimum_spanning_tree(-np.maximum(norms, norms.T) * dependent).toarray() != 0
    leading = dependent & (norms > 0) & (norms >= norms.max(axis=0) / 2)
    edges = forest | leading | hill_climb(counts, rng, allowed=candidates)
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
