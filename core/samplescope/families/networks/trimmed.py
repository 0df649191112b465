"""The trimmed lasso: set aside what looks corrupt, and fit the rest."""

import copy
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Indices, Mask
from samplescope.engine.study import Estimate
from samplescope.families.networks.counts import Counts
from samplescope.families.networks.estimators import Lasso, NetworkData, Structure
from samplescope.families.networks.junk_rows import junk_rows
from samplescope.families.networks.junk_states import junk_states
from samplescope.families.networks.set_aside import SetAside, states_missing


class Trimmed(Lasso):
    """The lasso without the rows and states that look corrupt. Ours, not the paper's."""

    title = "Trimmed lasso (ours)"
    _gives_way = True

    def fit(self, data: NetworkData, rng: Generator) -> Estimate[Structure]:
        kept, lost, replaced = data.codes, {}, {}
        rest = _by_frequency(kept, data)
        # With a copy, the edge rule breaks its ties as it does for the lasso.
        rows = np.flatnonzero(junk_rows(rest.codes, rest.counts, copy.deepcopy(rng)))
        if len(rows):
            kept = np.delete(kept, rows, axis=0)
            rest, lost = _by_frequency(kept, data), states_missing(data.codes, kept)
        if (junk := junk_states(rest.counts)).any():
            before, kept = kept, _with_commonest(kept, rest, junk)
            rest, replaced = _by_frequency(kept, data), states_missing(before, kept)
        estimate = super().fit(rest, rng)
        assert estimate.model is not None
        structure = replace(estimate.model, set_aside=SetAside(rows, replaced, lost, kept))
        return Estimate(structure, estimate.status)


def _by_frequency(codes: Indices, data: NetworkData) -> NetworkData:
    """Renumber each column's states from rarest to commonest, with ties by first appearance.

    The encoding singles out the last state, so the labels would otherwise sway the edges.
    """
    sizes = codes.max(axis=0) + 1
    starts, columns = sizes.cumsum() - sizes, np.arange(len(sizes)).repeat(sizes)
    running = (codes + starts).ravel()
    first = np.full(len(columns), len(running))
    np.minimum.at(first, running, np.arange(len(running)))
    cells = np.bincount(running)
    ranks = np.argsort(np.lexsort((first, cells, columns)))
    absent = np.bincount(columns[cells == 0], minlength=len(sizes))
    ranked = ranks[running].reshape(codes.shape) - starts - absent
    return NetworkData(ranked, Counts(ranked), data.tuning)


def _with_commonest(codes: Indices, ranked: NetworkData, junk: Mask) -> Indices:
    """Give the cells of junk states their column's commonest state."""
    commonest = codes[ranked.codes.argmax(axis=0), np.arange(codes.shape[1])]
    return np.where(junk[ranked.codes + ranked.counts.starts], commonest, codes)
