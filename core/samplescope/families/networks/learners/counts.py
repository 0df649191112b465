"""Categorical rows, and the likelihoods and tests that follow from counting them."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, xlogy

from samplescope.arrays import Array, Indices, Mask

THIN = 20  # rows per cell

States = Sequence[Indices]


class Counts:
    """The distinct rows of a table and how often each occurs, over the states that occur.

    States of all columns also have one running number, so that a column's own start at
    `starts[column]`.
    """

    def __init__(self, codes: Indices) -> None:
        _, first, repeats = np.unique(row_keys(codes), return_index=True, return_counts=True)
        distinct = codes[first].astype(np.intp)
        states = [np.flatnonzero(np.bincount(column)) for column in distinct.T]
        rows = [np.searchsorted(*pair) for pair in zip(states, distinct.T, strict=True)]
        self._hold(np.column_stack(rows), repeats.astype(float), first, states)

    def by_frequency(self) -> "Counts":
        """Renumber each column's states from commonest to rarest, with ties by first appearance."""
        first = np.full(len(self.columns), self._first.max())
        np.minimum.at(first, self.running.ravel(), self._first.repeat(self.nodes))
        order = np.lexsort((first, -self.by_state(self.repeats), self.columns))
        rows = np.argsort(order)[self.running] - self.starts
        states = np.split(np.concatenate(self.states)[order], self.starts[1:])
        return self._of(rows, self.repeats, self._first, states)

    def without(self, copies: Indices) -> "Counts":
        """Take away so many copies of each distinct row, and any state that is left with none."""
        left = self.repeats - copies
        occurs = self.by_state(left) > 0
        before = occurs.cumsum() - occurs
        rows = before[self.running[left > 0]] - before[self.starts]
        states = np.split(np.concatenate(self.states)[occurs], before[self.starts[1:]])
        return self._of(rows, left[left > 0], self._first[left > 0], states)

    @classmethod
    def _of(cls, rows: Indices, repeats: Array, first: Indices, states: States) -> "Counts":
        counts = cls.__new__(cls)
        counts._hold(rows, repeats, first, states)
        return counts

    def _hold(self, rows: Indices, repeats: Array, first: Indices, states: States) -> None:
        self.n, self.nodes = int(repeats.sum()), rows.shape[1]
        self.rows, self.repeats, self._first = rows, repeats, first
        self.states = states
        """For each column, the original codes of its states."""

        self.sizes = np.array([len(each) for each in states])
        self.starts = self.sizes.cumsum() - self.sizes

    @cached_property
    def running(self) -> Indices:
        """The rows, with states by their running numbers."""
        return np.asarray(self.rows + self.starts)

    @cached_property
    def columns(self) -> Indices:
        """The column of each running state."""
        return np.arange(self.nodes).repeat(self.sizes)

    def by_state(self, weights: Array) -> Array:
        """Add up a weight for each distinct row, over the rows that have each running state."""
        return np.asarray(np.bincount(self.running.ravel(), weights.repeat(self.nodes)), float)

    def together(self) -> Array:
        """Count the rows that have each two running states."""
        total, weights = len(self.columns), self.repeats.repeat(self.nodes)
        blocks = [
            np.bincount((column[:, None] * total + self.running).ravel(), weights, size * total)
            for column, size in zip(self.rows.T, self.sizes, strict=True)
        ]
        return np.concatenate(blocks, dtype=float).reshape(total, total)

    def two_largest(self, values: Array) -> Mask:
        """Mark the two running states of each column that have the largest values."""
        ranks = np.argsort(np.lexsort((values, self.columns)))
        return np.asarray(ranks >= (self.starts + self.sizes - 2)[self.columns])

    def log_likelihood(self, child: int, parents: Sequence[int]) -> float:
        """Return the maximised log-likelihood of one column given some others."""
        family, settings = self.family(child, parents)
        table = np.bincount(family, self.repeats, settings * self.sizes[child])
        table = table.reshape(settings, -1)
        margin = table.sum(axis=1)
        return float(xlogy(table, table).sum() - xlogy(margin, margin).sum())

    def log_likelihood_adding(self, child: int, parents: Sequence[int], others: Indices) -> Array:
        """Return the same with each of `others`, in turn, as one more parent."""
        if len(others) == 0:
            return np.empty(0)
        family, settings = self.family(child, parents)
        sizes = self.sizes[others]
        starts, total = sizes.cumsum() - sizes, int(sizes.sum())
        cells = (family * total)[:, None] + starts + self.rows[:, others]
        weights = np.repeat(self.repeats, len(others))
        table = np.bincount(cells.ravel(), weights, settings * self.sizes[child] * total)
        table = table.reshape(settings, -1, total)
        margin = table.sum(axis=1)
        by_state = xlogy(table, table).sum(axis=(0, 1)) - xlogy(margin, margin).sum(axis=0)
        return np.asarray(np.add.reduceat(by_state, starts))

    def parameters(self, child: int, parents: Sequence[int]) -> float:
        """Return the free probabilities of a table, counting settings never seen."""
        return float(self.sizes[child] - 1) * math.prod(float(self.sizes[p]) for p in parents)

    def local_bic(self, child: int, parents: Sequence[int]) -> float:
        """Return one node's part of BIC = log-likelihood − ½ ln n × free parameters."""
        cost = math.log(self.n) / 2 * self.parameters(child, parents)
        return self.log_likelihood(child, parents) - cost

    def bic(self, dag: Mask) -> float:
        """Return the BIC of a DAG, where dag[i, j] makes i a parent of j."""
        return sum(self.local_bic(j, np.flatnonzero(dag[:, j]).tolist()) for j in range(self.nodes))

    def g_test(self, child: int, given: Sequence[int], others: Indices) -> tuple[Array, Array]:
        """Return the p-value and G for each of `others` being independent of `child`."""
        gain = self.log_likelihood_adding(child, given, others) - self.log_likelihood(child, given)
        g = np.maximum(2 * gain, 0)
        df = self.parameters(child, given) * (self.sizes[others] - 1)
        return _p_value(g, df), g

    @cached_property
    def pairwise_g(self) -> Array:
        """The statistic of each pair's marginal G-test."""
        g = np.zeros((self.nodes, self.nodes))
        for j in range(self.nodes):
            g[j, :j] = self.g_test(j, [], np.arange(j))[1]
        return g + g.T

    @cached_property
    def pairwise_p(self) -> Array:
        """The p-value of each pair's marginal G-test."""
        return _p_value(self.pairwise_g, np.outer(self.sizes - 1.0, self.sizes - 1.0))

    @cached_property
    def cautious_p(self) -> Array:
        """Each pair's p-value by G or, in a thin table, where G is too eager, by χ² if larger."""
        if not (is_thin := self.n < THIN * np.outer(self.sizes, self.sizes)).any():
            return self.pairwise_p
        together, margins = self.together(), self.by_state(self.repeats)
        terms = together**2 / np.outer(margins, margins)
        sums = np.add.reduceat(np.add.reduceat(terms, self.starts), self.starts, axis=1)
        df = np.outer(self.sizes - 1.0, self.sizes - 1.0)
        pearson = _p_value((self.n * (sums - 1)).clip(0), df)
        return np.maximum(self.pairwise_p, np.where(is_thin, pearson, 0))

    def family(self, child: int, parents: Sequence[int]) -> tuple[Indices, int]:
        """Number each row's (parents, child) cell, and count the parents' settings."""
        setting, settings = np.zeros(len(self.rows), dtype=np.intp), 1
        for parent in parents:
            setting = setting * self.sizes[parent] + self.rows[:, parent]
            settings *= int(self.sizes[parent])
            if settings > len(self.rows):  # only the settings that occur need a cell
                seen, setting = np.unique(setting, return_inverse=True)
                settings = len(seen)
        return setting * self.sizes[child] + self.rows[:, child], settings


def row_keys(codes: Indices) -> NDArray[np.void]:
    """Return a key for each row. The distinct rows of `Counts` are in the order of their keys."""
    return np.ascontiguousarray(codes, dtype=np.uint16).view(f"V{2 * codes.shape[1]}").ravel()


def _p_value(g: Array, df: Array) -> Array:
    return np.where(df > 0, chdtrc(np.maximum(df, 1), g), 1.0)
