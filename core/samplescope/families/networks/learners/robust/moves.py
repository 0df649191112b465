"""Where the Wasserstein adversary might move each row: anywhere, or along greedy paths."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from samplescope.arrays import Array, Indices
from samplescope.families.networks.learners.encoding import Encoding
from samplescope.families.networks.network import all_states

SPARE_ROWS = 12
STARTS_PER_ROW = 3
MAX_EDITS = 10


@dataclass(frozen=True, eq=False)
class Moves:
    """For some rows, each option's rise in loss and its cost. Staying put is always allowed."""

    rows: Indices
    gains: Array
    costs: Array
    destination: Callable[[Indices, Indices], Indices]
    """Gives the states reached, from places in `rows` and options."""


class AllMoves:
    """Every joint state, for every row."""

    def __init__(self, encoding: Encoding, rows: Indices) -> None:
        self._states = all_states(encoding.sizes.tolist())
        self._encoded = encoding.encode(self._states)
        here, there = rows + encoding.first_state, self._states + encoding.first_state
        self._costs = encoding.distances[here[:, None, :], there[None]].sum(axis=2)

    def propose(self, residual_map: Array, residuals: Array) -> Moves:
        """Return the options, given the rows' own residuals."""
        losses = ((self._encoded @ residual_map) ** 2).sum(axis=1) / 2
        gains = np.where(self._costs > 0, losses - (residuals**2).sum(axis=1)[:, None] / 2, 0)
        return Moves(
            np.arange(len(gains)), gains, self._costs, lambda _, option: self._states[option]
        )


class GreedyMoves:
    """The most promising single edits, each extended by the edit of best gain per cost."""

    def __init__(self, encoding: Encoding, rows: Indices, within_budget: int) -> None:
        self._encoding = encoding
        self._running = rows + encoding.first_state
        self._count = min(len(rows), SPARE_ROWS + within_budget)
        self._price = np.where(encoding.distances > 0, encoding.distances, np.inf)

    def propose(self, residual_map: Array, residuals: Array) -> Moves:
        """Return the options, given the rows' own residuals."""
        encoding, node_of = self._encoding, self._encoding.node_of_state
        effects = encoding.codes @ residual_map  # what each state adds to the residual
        rows = np.argsort(-self._promise(effects, residuals))[: self._count]
        starts = min(STARTS_PER_ROW, len(node_of) - encoding.nodes)
        origin = self._running[rows].repeat(starts, axis=0)
        residual = residuals[rows].repeat(starts, axis=0)
        changes = effects - effects[origin[:, node_of]]
        own_gain = (changes * changes).sum(axis=2) / 2
        price = self._price[origin[:, node_of], np.arange(len(node_of))]

        paths = np.arange(len(origin))
        depth = min(MAX_EDITS, encoding.nodes)
        edits = np.empty((len(paths), depth), dtype=np.intp)
        gains, costs = np.empty(edits.shape), np.empty(edits.shape)
        for step in range(depth):
            gain = (changes @ residual[:, :, None])[:, :, 0] + own_gain
            ratio = np.where(price < np.inf, gain / price, -np.inf)
            edit = ratio.argmax(axis=1) if step else np.argsort(-ratio)[paths, paths % starts]
            edits[:, step], gains[:, step], costs[:, step] = (
                edit,
                gain[paths, edit],
                price[paths, edit],
            )
            residual = residual + changes[paths, edit]
            price[node_of == node_of[edit, None]] = np.inf

        def destination(places: Indices, options: Indices) -> Indices:
            path, last = np.divmod(places * starts * depth + options, depth)
            states = origin[path]
            for row, made in zip(
                states, (edits[p, : n + 1] for p, n in zip(path, last, strict=True)), strict=True
            ):
                row[node_of[made]] = made
            return np.asarray(states - encoding.first_state)

        totals = (values.cumsum(axis=1).reshape(len(rows), -1) for values in (gains, costs))
        return Moves(rows, next(totals), next(totals), destination)

    def _promise(self, effects: Array, residuals: Array) -> Array:
        """Return each row's best gain per cost from one edit, among the weightiest variables."""
        encoding = self._encoding
        reach = np.maximum.reduceat((effects * effects).sum(axis=1), encoding.first_state)
        best = np.full(len(residuals), -np.inf)
        for node in np.argsort(-reach)[:4]:
            states = np.flatnonzero(encoding.node_of_state == node)
            current = self._running[:, node]
            base = residuals - effects[current]
            after = effects[states] @ base.T + (effects[states] ** 2).sum(axis=1)[:, None] / 2
            gain = after - after[current - states[0], np.arange(len(base))]
            best = np.maximum(best, (gain / self._price[states][:, current]).max(axis=0))
        return best
