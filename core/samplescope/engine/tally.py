"""How many trials succeeded at each n, and what that shows without any model of the curve."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, bdtrc, xlogy

from samplescope.arrays import Array


@dataclass(frozen=True)
class Fall:
    """Evidence that more samples can hurt: success is lower at `n` than at the smaller `best_n`."""

    best_n: int
    """Where success was highest, among the smaller sizes that were tried."""

    n: int
    """A larger size at which success is plainly below the rate. The fall may begin before it."""

    success: float
    """The share of trials that succeeded at `n`."""


class Tally:
    """The trials and the successes at each n, to be held against a success rate."""

    def __init__(self, success_rate: float) -> None:
        self.success_rate = success_rate
        self.trials: dict[int, int] = {}
        self.successes: dict[int, int] = {}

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

    def drops(self) -> dict[int, float]:
        """Return each n that beats some n at least twice as large, where the rate is missed.

        The value is the size of the largest such drop, in standard errors. On a rising curve
        there are few, and they are small.
        """
        sizes = sorted(self.trials)
        n = np.array(sizes)
        counts = np.array([(self.successes[size], self.trials[size]) for size in sizes])
        # Trials are spread over many close sizes, so the later side pools a doubling of n.
        later_won, later_run = (((n >= n[:, None]) & (n <= 2 * n[:, None])) @ counts).T
        won, run = counts.T[:, :, None]
        missed = bdtr(later_won, later_run, self.success_rate) < 0.01
        dropped = (n >= 2 * n[:, None]) & missed & (won / run > later_won / later_run)
        if not dropped.any():
            return {}
        apart = _log_likelihood(won, run) + _log_likelihood(later_won, later_run)
        gain = apart - _log_likelihood(won + later_won, run + later_run)
        errors = np.sqrt(2 * np.where(dropped, gain, 0).max(axis=1).clip(0))
        return {sizes[i]: float(errors[i]) for i in np.flatnonzero(dropped.any(axis=1))}


def _log_likelihood(won: Array, run: Array) -> Array:
    return np.asarray(xlogy(won, won / run) + xlogy(run - won, 1 - won / run))
