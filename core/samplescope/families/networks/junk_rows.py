"""Find whole rows that do not come from the network behind the others."""

import math

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array, Indices, Mask
from samplescope.families.networks.counts import Counts, row_keys
from samplescope.families.networks.mixture import Mixture, Split
from samplescope.families.networks.search import hill_climb

FIRST_SUSPECTS = 0.15
LEAST_SCATTER = 2 / 3  # a real group that the network misses is about as orderly as the rest
STANDARD_ERRORS = 3
FOREIGN_SHARE = 0.9


def junk_rows(codes: Indices, counts: Counts, rng: Generator) -> Mask:
    """Mark the junk, if a network with junk predicts the rows clearly better than one without."""
    nothing = np.zeros(counts.n, dtype=bool)
    whole = Mixture(counts, hill_climb(counts, rng))
    plain = whole.without_junk()
    first = whole.fit(_least_likely(plain, counts))
    kept = counts.rows.repeat(counts.repeats.astype(np.intp) - _junk_copies(first, counts), axis=0)
    if first.scatter < LEAST_SCATTER or not counts.n / 2 <= len(kept) < counts.n:
        return nothing

    # The first arcs were partly fitted to the junk.
    cleaner = Mixture(counts, hill_climb(Counts(kept), rng))
    split = cleaner.fit(first.junk)
    # A luckier climb is no evidence of junk, so the new arcs also compete without any.
    rival = max(plain, cleaner.without_junk(), key=lambda each: float(each @ counts.repeats))
    copies = _junk_copies(split, counts)
    if (
        split.scatter < LEAST_SCATTER
        or copies.sum() > counts.n / 2
        or not _is_clear_gain(split.log_likelihood - rival, counts)
    ):
        return nothing
    return _last_copies(codes, copies, counts)


def _least_likely(log_likelihood: Array, counts: Counts) -> Array:
    """Return a first guess at the junk, which EM can move either way."""
    order = np.argsort(log_likelihood)
    last = order[np.searchsorted(counts.repeats[order].cumsum(), FIRST_SUSPECTS * counts.n)]
    return np.where(log_likelihood <= log_likelihood[last], 0.9, 0.02)


def _is_clear_gain(gain: Array, counts: Counts) -> bool:
    """Test a difference in log-likelihood against its spread over the rows."""
    total = gain @ counts.repeats
    return bool(
        total > STANDARD_ERRORS * math.sqrt((gain - total / counts.n) ** 2 @ counts.repeats)
    )


def _junk_copies(split: Split, counts: Counts) -> Indices:
    """Count each distinct row's junk. A state that is nearly always junk takes all its rows.

    A few left behind would multiply the parameters of every test on their column.
    """
    copies = split.junk * counts.repeats
    junk, clean = counts.by_state(copies), counts.by_state(counts.repeats - copies)
    foreign = (junk > FOREIGN_SHARE * (junk + clean)) & ~counts.two_largest(clean)
    whole = foreign[counts.running].any(axis=1)
    return np.where(whole, counts.repeats, copies.round()).astype(np.intp)


def _last_copies(codes: Indices, copies: Indices, counts: Counts) -> Mask:
    """Mark so many copies of each distinct row. Nothing tells them apart, so the last go."""
    repeats = counts.repeats.astype(np.intp)
    first_to_go = (repeats.cumsum() - copies).repeat(repeats)
    marked = np.empty(counts.n, dtype=bool)
    marked[np.argsort(row_keys(codes), kind="stable")] = np.arange(counts.n) >= first_to_go
    return marked
