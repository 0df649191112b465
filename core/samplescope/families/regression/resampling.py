"""Recruit a simulated study's units."""

import numpy as np
import param
from numpy.random import Generator

from samplescope.arrays import Array, Indices


def dropout_parameter(default: float | None) -> "param.Number[float | None]":
    """Declare the share of those recruited who give no outcome."""
    return param.Number(
        default,
        bounds=(0, 0.99),
        softbounds=(0, 0.6),
        step=0.01,
        allow_None=True,
        label="Drop-out",
        doc="The share of those recruited who give no outcome. n is the number to recruit. "
        "Auto: the pilot's share of incomplete rows, or none with no pilot.",
    )


def retained(n: int, loss: float, rng: Generator) -> int:
    """Return how many of n give an outcome. That is never 0, since one fails a fit just as well."""
    return max(int(rng.binomial(n, 1 - loss)), 1) if loss else n


class Clusters:
    """A pilot's clusters, in the order of what is compared between them."""

    def __init__(self, opens_cluster: Array, compared: Array) -> None:
        starts = opens_cluster.nonzero()[0]
        sizes = np.diff(starts, append=len(opens_cluster))
        order = np.argsort((np.add.reduceat(compared, starts) / sizes).round(9), kind="stable")
        self._starts, self._sizes = starts[order], sizes[order]

    def rows(self, n: int, rng: Generator) -> Indices:
        """Return the rows of n clusters, one from each nth of that order, which fixes the arms."""
        chosen = ((np.arange(n) + rng.random(n)) * (len(self._sizes) / n)).astype(int)
        starts, sizes = (
            self._starts.take(chosen, mode="clip"),
            self._sizes.take(chosen, mode="clip"),
        )
        ends = sizes.cumsum()
        return np.asarray((starts + sizes - ends).repeat(sizes) + np.arange(ends[-1]))
