"""Find whole rows that do not come from the network behind the others."""

import math

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array, Indices, Mask
from samplescope.families.networks.learners.counts import Counts, row_keys
from samplescope.families.networks.learners.search import hill_climb
from samplescope.families.networks.trimming.mixture import MOST_JUNK, JunkMixture, Split

CLIMBING_ROWS = 10_000  # with more, a hill climb can afford arcs that describe the junk
FIRST_SUSPECTS = 0.15
LEAST_SCATTER = 2 / 3  # a real group that the network misses is about as orderly as the rest
STANDARD_ERRORS = 3
FOREIGN_SHARE = 0.8
FOREIGN_ROUNDS = 3  # the rows that one state takes along can tip another


def junk_copies(counts: Counts, rng: Generator) -> Indices:
    """Return how many copies of each distinct row are junk.

    None are, unless a network with junk predicts the rows clearly better than one without.
    """
    nothing = np.zeros(len(counts.rows), dtype=np.intp)
    whole = JunkMixture(counts, _learn_dag(counts, rng))
    plain = whole.without_junk()
    first = whole.fit(_least_likely(plain, counts))
    if not (copies := _copies(first, counts)).any():
        return nothing

    # The first arcs were partly fitted to the junk.
    cleaner = JunkMixture(counts, _learn_dag(counts.without(copies), rng))
    split = cleaner.fit(first.junk)
    # A luckier climb is no evidence of junk, so the new arcs also compete without any.
    rival = max(plain, cleaner.without_junk(), key=lambda each: float(each @ counts.repeats))
    is_better = _is_clear_gain(split.log_likelihood - rival, counts)
    return _copies(split, counts) if is_better else nothing


def positions_of(copies: Indices, codes: Indices, counts: Counts) -> Indices:
    """Find so many copies of each distinct row. Nothing tells them apart, so take the last."""
    repeats = counts.repeats.astype(np.intp)
    taken = np.arange(counts.n) >= (repeats.cumsum() - copies).repeat(repeats)
    return np.sort(np.argsort(row_keys(codes), kind="stable")[taken])


def _learn_dag(counts: Counts, rng: Generator) -> Mask:
    if counts.n > CLIMBING_ROWS:
        repeats = counts.repeats.astype(np.intp)
        counts = counts.without(repeats - rng.multivariate_hypergeometric(repeats, CLIMBING_ROWS))
    return hill_climb(counts, rng)


def _least_likely(log_likelihood: Array, counts: Counts) -> Array:
    """Return a first guess at the junk, which EM can move either way."""
    order = np.argsort(log_likelihood)
    last = order[np.searchsorted(counts.repeats[order].cumsum(), FIRST_SUSPECTS * counts.n)]
    return np.where(log_likelihood <= log_likelihood[last], 0.9, 0.02)


def _is_clear_gain(gain: Array, counts: Counts) -> bool:
    """Test a difference in log-likelihood against its spread over the rows, and against AIC.

    EM chose the sides after seeing every row, so leaving one out does not pay for all the junk's
    parameters.
    """
    total, parameters = gain @ counts.repeats, 1 + (counts.sizes - 1).sum()
    error = math.sqrt((gain - total / counts.n) ** 2 @ counts.repeats)
    return bool(total > max(STANDARD_ERRORS * error, parameters))


def _copies(split: Split, counts: Counts) -> Indices:
    """Count each distinct row's junk, if the junk is scattered and a minority."""
    copies = _with_foreign_states(split.junk * counts.repeats, counts).round()
    is_junk = split.scatter >= LEAST_SCATTER and copies.sum() <= MOST_JUNK * counts.n
    return np.asarray(copies * is_junk, dtype=np.intp)


def _with_foreign_states(copies: Array, counts: Counts) -> Array:
    """Add every row that has a state which is mostly the junk's.

    A few rows left with such a state would multiply the parameters of every test on its column.
    """
    for _ in range(FOREIGN_ROUNDS):
        junk, clean = counts.by_state(copies), counts.by_state(counts.repeats - copies)
        foreign = (junk > FOREIGN_SHARE * (junk + clean)) & ~counts.two_largest(clean)
        copies = np.where(foreign[counts.running].any(axis=1), counts.repeats, copies)
    return copies
