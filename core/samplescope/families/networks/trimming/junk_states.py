"""Find the states that corruption of single cells has scattered over a table."""

import math

import numpy as np
from scipy.special import gammaln

from samplescope.arrays import Array, Mask
from samplescope.families.networks.learners.counts import Counts
from samplescope.families.networks.trimming.junk_rows import STANDARD_ERRORS

STRONG_EVIDENCE = math.log(20)  # of a Bayes factor
MOST_OVER_TYPICAL = 3  # a real state has its own cells as well as its share of the corrupt ones


def junk_states(counts: Counts) -> Mask:
    """Mark, by running number, the rare states that say nothing about any other column.

    One such state is no sign of corruption. Several in most columns are.
    """
    nothing, cells = np.zeros(counts.sizes.sum(), dtype=bool), counts.by_state(counts.repeats)
    rare = (cells < counts.n / counts.sizes[counts.columns]) & ~counts.two_largest(cells)
    if not _is_widespread(rare, counts):
        return nothing
    rare &= cells < MOST_OVER_TYPICAL * np.median(cells[rare])
    together = counts.together()
    evidence = _evidence(counts, together, rare)
    junk = rare & (evidence < STRONG_EVIDENCE)
    if not _is_widespread(rare & (evidence < 0), counts) or _hold_the_links(junk, together, counts):
        return nothing
    return np.asarray(junk)


def _is_widespread(marked: Mask, counts: Counts) -> bool:
    several = np.bincount(counts.columns[marked], minlength=counts.nodes) >= 2
    return bool(several.sum() > max((counts.sizes > 1).sum() / 2, 1))


def _hold_the_links(marked: Mask, together: Array, counts: Counts) -> bool:
    """Say whether some states, pooled, hold most of the table's χ² beyond chance.

    The ends of a rating scale do, though each alone may be too rare to show it.
    """
    shares = together.diagonal() / counts.n
    expected, by_chance = counts.n * np.outer(shares, shares), np.outer(1 - shares, 1 - shares)
    excess = (together - expected) ** 2 / expected - by_chance
    pairs, touched = counts.columns[:, None] < counts.columns, marked[:, None] | marked
    noise = STANDARD_ERRORS * math.sqrt(2 * by_chance[pairs & touched].sum())
    return bool(excess[pairs & touched].sum() > max(noise, excess[pairs & ~touched].sum()))


def _evidence(counts: Counts, together: Array, rare: Mask) -> Array:
    """Return each state's log Bayes factor for changing the common states of some other column.

    If it does, their frequencies beside it have a Dirichlet prior around the overall ones.
    """
    common, cells = np.flatnonzero(~rare), together.diagonal()
    widths = np.bincount(counts.columns[common])
    starts, columns = widths.cumsum() - widths, counts.columns[common]
    overall = cells[common] / np.add.reduceat(cells[common], starts)[columns]
    prior = overall * widths[columns]
    beside = together[:, common]
    by_state = gammaln(beside + prior) - gammaln(prior) - beside * np.log(overall)
    totals = np.add.reduceat(beside, starts, axis=1)
    factors = np.add.reduceat(by_state, starts, axis=1) + gammaln(widths) - gammaln(widths + totals)
    others = (counts.columns[:, None] != np.arange(counts.nodes)) & (widths > 1)
    summed = np.logaddexp.reduce(np.where(others, factors, -np.inf), axis=1)
    return np.asarray(summed - np.log(others.sum(axis=1)))
