"""Categories as numbers: s states in s − 1 columns."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag

from samplescope.arrays import Array, Indices


class Encoding:
    """State j is the j-th unit vector; the last is all −1 ("effects") or all 0 ("dummy").

    Every variable has at least two states. They have running numbers over all variables.
    """

    def __init__(self, sizes: Sequence[int], kind: str) -> None:
        self.sizes = np.array(sizes)
        self.nodes = len(sizes)
        self.widths = self.sizes - 1
        self.starts = self.widths.cumsum() - self.widths
        self.first_state = self.sizes.cumsum() - self.sizes
        self.node_of_state = np.repeat(np.arange(self.nodes), self.sizes)
        last = -1.0 if kind == "effects" else 0.0
        self.codes: Array = block_diag(
            *(np.vstack([np.eye(w), np.full(w, last)]) for w in self.widths)
        )
        """A row for each running state: its encoding, among zeros for the other variables."""

        self._compact = [
            self.codes[s : s + size, self.columns(i)]
            for i, (s, size) in enumerate(zip(self.first_state, sizes, strict=True))
        ]

    def columns(self, node: int) -> slice:
        """Return the columns of one variable."""
        return slice(self.starts[node], self.starts[node] + self.widths[node])

    def encode(self, rows: Indices) -> Array:
        """Encode rows of each variable's own state numbers."""
        return np.hstack([code[column] for code, column in zip(self._compact, rows.T, strict=True)])

    def gram(self, rows: Indices, weights: Array) -> Array:
        """Return Σ weight × E(x)E(x)ᵀ, through which alone a distribution enters the loss."""
        total = np.zeros((self.widths.sum(),) * 2)
        for i in range(0, len(rows), 20_000):
            encoded = self.encode(rows[i : i + 20_000])
            total += (encoded.T * weights[i : i + 20_000]) @ encoded
        return total

    @cached_property
    def distances(self) -> Array:
        """The L1 distance between each two running states of one variable; 0 across variables."""
        blocks = (np.abs(code[:, None] - code[None]).sum(axis=2) for code in self._compact)
        return np.asarray(block_diag(*blocks))

    def block_sums(self, matrix: Array) -> Array:
        """Sum a (width, width) matrix over each pair of variables."""
        sums = np.bincount(self._pairs.ravel(), matrix.ravel())
        return np.asarray(sums, float).reshape(self.nodes, self.nodes)

    def spread(self, blocks: Array) -> Array:
        """Repeat each entry of a (nodes, nodes) matrix over its pair of variables."""
        return blocks.take(self._pairs)

    @cached_property
    def _pairs(self) -> Indices:
        """For each two columns, the place of their variables in a flat (nodes, nodes) matrix."""
        node = np.arange(self.nodes).repeat(self.widths)
        return node[:, None] * self.nodes + node
