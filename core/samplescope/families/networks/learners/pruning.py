"""Drop the edges that other variables account for.

A regression on all the other variables also finds a child's other parents, and variables that
stand in for a neighbour. More rows make those weights no smaller, only more significant.
"""

import functools
from collections.abc import Callable
from itertools import combinations

import numpy as np

from samplescope.arrays import Mask
from samplescope.families.networks.learners.counts import Counts
from samplescope.families.networks.learners.search import SIGNIFICANCE

MOST_NEIGHBOURS = 4  # bounds the work at a variable with many edges
ROWS_PER_DF = 50  # with fewer, a test that finds nothing says little
MARGIN = 5.0  # of BIC, which is a Bayes factor of about 150

LocalBic = Callable[[int, tuple[int, ...]], float]


def pruned(edges: Mask, counts: Counts) -> Mask:
    """Return the symmetric `edges` without the indirect ones, trying the least dependent first."""
    edges, dependent = edges.copy(), counts.pairwise_p < SIGNIFICANCE
    bic: LocalBic = functools.cache(counts.local_bic)
    pairs = np.argwhere(np.triu(edges)).tolist()
    for a, b in sorted(pairs, key=lambda pair: counts.pairwise_g[pair[0], pair[1]]):
        edges[a, b] = edges[b, a] = False
        shared = edges[a] & edges[b] & dependent[a] & dependent[b]
        only_share_a_child = not dependent[a, b] and shared.any()
        edges[a, b] = edges[b, a] = not (
            only_share_a_child
            or _screened_off(a, b, edges, counts, bic)
            or _screened_off(b, a, edges, counts, bic)
        )
    return edges


def _screened_off(node: int, other: int, edges: Mask, counts: Counts, bic: LocalBic) -> bool:
    """Say whether one or two neighbours of `node` account for its dependence on `other`."""
    marginal = counts.pairwise_g[other]
    neighbours = sorted(np.flatnonzero(edges[node]).tolist(), key=lambda each: -marginal[each])
    closest = sorted(neighbours[:MOST_NEIGHBOURS])
    for given in [*combinations(closest, 1), *combinations(closest, 2)]:
        df = counts.parameters(node, given) * (counts.sizes[other] - 1)
        if (
            counts.n >= ROWS_PER_DF * df
            and _predict_better(given, other, node, bic)
            and _predict_better(given, node, other, bic)
        ):
            (p,), (g,) = counts.g_test(node, given, np.array([other]))
            if p >= SIGNIFICANCE and g < marginal[node] / 2:
                return True
    return False


def _predict_better(given: tuple[int, ...], rival: int, target: int, bic: LocalBic) -> bool:
    """Say whether `given` predict `target` better than `rival` does, alone or in one's place.

    What lies between two variables must. Without this check, a variable that its parents nearly
    determine would lose its children, since the parents can stand in for it.
    """
    swaps = [tuple(sorted({*given, rival} - {each})) for each in given]
    return all(bic(target, given) > bic(target, each) + MARGIN for each in [(rival,), *swaps])
