"""How many trials succeeded at each n, and what that shows without any model of the curve."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, bdtrc, xlogy

from samplescope.arrays import Array, Indices


@dataclass(frozen=True)
class Fall:
    """Evidence that more samples can hurt: success is lower at `n` than at the smaller `best_n`."""

    best_n: int
    """Where success was highest, among the smaller sizes that were tried."""

    n: int
    """A larger size at which success is plainly below the rate. The fall may begin before it."""

    success: float
    """The share of trials that succeeded at `n`."""


@dataclass(frozen=True)
class Plateau:
    """Evidence that more samples do not help: from `n` on, success stays near `success`."""

    n: int
    success: float


class Tally:
    """The trials and the successes at each n, to be held against a success rate."""

    def __init__(self, success_rate: float) -> None:
        self.success_rate = success_rate
        self.trials: dict[int, int] = {}
        self.successes: dict[int, int] = {}
        self.smallest = 1
        """Smaller sizes no longer count: success fell after them, and then rose again."""

    def sizes(self, largest: float = math.inf) -> list[int]:
        """Return the sizes that were tried and still count, in order."""
        return sorted(n for n in self.trials if self.smallest <= n <= largest)

    def counts(self, sizes: Iterable[int]) -> Indices:
        """Return a row for each of some sizes, with its successes and its trials."""
        return np.array([(self.successes[n], self.trials[n]) for n in sizes], int).reshape(-1, 2)

    def pooled(self, sizes: Iterable[int]) -> tuple[int, int]:
        """Return the successes and the trials of some sizes together."""
        won, run = self.counts(sizes).sum(axis=0).tolist()
        return won, run

    def differs(self, n: int, others: Iterable[int]) -> float:
        """Return how many standard errors lie between success at n and at some other sizes."""
        return float(_apart(*np.array([*self.pooled([n]), *self.pooled(others)])))

    def share(self, n: int) -> float:
        """Return the share of trials that succeeded."""
        return self.successes[n] / self.trials[n]

    def merit(self, n: int) -> float:
        """Return the share less about one standard error, so that a lucky few do not lead."""
        count = self.trials[n] + 2
        share = (self.successes[n] + 1) / count
        return share - float(np.sqrt(share * (1 - share) / count))

    def short(self, n: int, level: float) -> bool:
        """Whether success is below the rate, by a one-sided test at this level."""
        return bool(bdtr(self.successes[n], self.trials[n], self.success_rate) < level)

    def ample(self, n: int, level: float) -> bool:
        """Whether success is above the rate, by a one-sided test at this level."""
        return bool(bdtrc(self.successes[n] - 1, self.trials[n], self.success_rate) < level)

    def bracket(self, largest: int, level: float = 0.005) -> tuple[int, int | None]:
        """Return the largest n that plainly misses the rate, and the first after it that meets it.

        Each rests on a run of sizes pooled, and assumes only that success does not fall.
        """
        sizes = np.array(self.sizes(largest))
        totals = np.cumsum([(0, 0), *self.counts(sizes)], axis=0)
        first, last = np.triu_indices(len(sizes))
        won, run = (totals[last + 1] - totals[first]).T
        low = sizes[first[bdtr(won, run, self.success_rate) < level]].max(initial=self.smallest)
        met = sizes[last[bdtrc(won - 1, run, self.success_rate) < level]]
        return int(low), min(met[met > low].tolist(), default=None)

    def drops(self) -> dict[int, float]:
        """Return each n that beats some n at least twice as large, where the rate is missed.

        The value is the size of the largest such drop, in standard errors. On a rising curve
        there are few, and they are small.
        """
        sizes = self.sizes()
        n = np.array(sizes)
        counts = self.counts(sizes)
        # Trials are spread over many close sizes, so the later side pools a doubling of n.
        later_won, later_run = (((n >= n[:, None]) & (n <= 2 * n[:, None])) @ counts).T
        won, run = counts.T[:, :, None]
        missed = bdtr(later_won, later_run, self.success_rate) < 0.01
        dropped = (n >= 2 * n[:, None]) & missed & (won / run > later_won / later_run)
        if not dropped.any():
            return {}
        errors = np.where(dropped, _apart(won, run, later_won, later_run), 0).max(axis=1)
        return {sizes[i]: float(errors[i]) for i in np.flatnonzero(dropped.any(axis=1))}


def _apart(won: Array, run: Array, other_won: Array, other_run: Array) -> Array:
    """The likelihood-ratio test that two shares are equal, as a number of standard errors."""
    apart = _log_likelihood(won, run) + _log_likelihood(other_won, other_run)
    gain = apart - _log_likelihood(won + other_won, run + other_run)
    return np.asarray(np.sqrt(2 * gain.clip(0)))


def _log_likelihood(won: Array, run: Array) -> Array:
    return np.asarray(xlogy(won, won / run) + xlogy(run - won, 1 - won / run))
