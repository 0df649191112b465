"""The trimmed lasso: set aside what looks corrupt, and fit the rest."""

import copy
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Indices, Mask
from samplescope.engine.study import Estimate
from samplescope.families.networks.learners.counts import Counts
from samplescope.families.networks.learners.estimators import (
    Lasso,
    NetworkData,
    Structure,
    check_states,
)
from samplescope.families.networks.learners.set_aside import SetAside
from samplescope.families.networks.trimming.junk_rows import junk_copies, positions_of
from samplescope.families.networks.trimming.junk_states import junk_states


class Trimmed(Lasso):
    """The lasso without the rows and states that look corrupt. Ours, not the paper's."""

    title = "Trimmed lasso (ours)"
    _gives_way = True

    def fit(self, data: NetworkData, rng: Generator) -> Estimate[Structure]:
        check_states(data.counts)
        # By frequency, so that no label can give an invented state away.
        kept, counts = data.codes, data.counts.by_frequency()
        rows: Indices = np.empty(0, dtype=np.intp)
        lost, replaced = {}, {}
        # With a copy, the edge rule breaks its ties as it does for the lasso.
        if (copies := junk_copies(counts, copy.deepcopy(rng))).any():
            rows = positions_of(copies, kept, counts)
            kept, rest = np.delete(kept, rows, axis=0), counts.without(copies).by_frequency()
            lost, counts = _states_gone(counts, rest), rest
        if (junk := junk_states(counts)).any():
            kept = _with_commonest(kept, counts, junk)
            rest = Counts(kept).by_frequency()
            replaced, counts = _states_gone(counts, rest), rest
        trimmed = NetworkData(kept, counts, data.tuning) if len(rows) or replaced else data
        estimate = super().fit(trimmed, rng)
        assert estimate.model is not None
        structure = replace(estimate.model, set_aside=SetAside(rows, replaced, lost, kept))
        return Estimate(structure, estimate.status)


def _with_commonest(codes: Indices, counts: Counts, junk: Mask) -> Indices:
    """Give the cells of junk states their column's first state, which is its commonest."""
    filled = np.empty_like(codes)
    for column, states in enumerate(counts.states):
        becomes = np.arange(states.max() + 1)
        becomes[states[junk[counts.columns == column]]] = states[0]
        filled[:, column] = becomes[codes[:, column]]
    return filled


def _states_gone(before: Counts, after: Counts) -> dict[int, list[int]]:
    pairs = zip(before.states, after.states, strict=True)
    gone = [sorted({*had.tolist()} - {*has.tolist()}) for had, has in pairs]
    return {column: codes for column, codes in enumerate(gone) if codes}
