"""Find the n at which the chance of success crosses a given rate.

The search runs nothing itself. It says which trials it wants and is told how many succeeded, so
the library and the page drive the same search and reach the same answer.

It climbs a ladder of n until it passes the rate, then adds trials around the crossing. There it
models the chance of success as 1 − exp(−a nᵇ), which is close to the truth whenever the tail of
the error falls exponentially in n, and integrates over a and b on a grid. Unlike a maximum-
likelihood fit, that stays well defined when all trials at an n succeed or all fail.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, expit, logit

from samplescope.arrays import Array

LADDER_TRIALS = 12
LADDER_STEP = 4
SIZES_PER_DOUBLING = 16  # n stays on a fixed lattice, so a new target reuses old trials
WINDOW_LOG_ODDS = 0.8  # wide enough to measure the slope, narrow enough for the model to hold
_EXPONENTS = np.geomspace(0.2, 200, 36)


@dataclass(frozen=True)
class Crossing:
    """The estimated n, its 95% interval, and the steepness b. None is clipped to the search."""

    n: float
    low: float
    high: float
    exponent: float


class Search:
    """The state of one adaptive search. Alternate `wanted` and `record` until none is wanted."""

    def __init__(self, success_rate: float, precision: float, max_n: int, max_trials: int) -> None:
        self.success_rate = success_rate
        self.precision = precision
        self.max_n = max_n
        self.max_trials = max_trials
        self.trials: dict[int, int] = {}
        self.successes: dict[int, int] = {}
        self.crossing: Crossing | None = None

    @property
    def total(self) -> int:
        """The number of trials recorded."""
        return sum(self.trials.values())

    @property
    def settled(self) -> bool:
        """Whether the interval is narrow enough, or the largest n has plainly fallen short."""
        if (found := self.crossing) is None:
            return False
        if found.low > self.max_n and self.max_n in self.trials:
            # An extrapolation alone is too weak a ground for "not reached".
            at_limit = self.successes[self.max_n], self.trials[self.max_n]
            if bdtr(*at_limit, self.success_rate) < 0.001:
                return True
        if math.ceil(found.high) == math.ceil(found.low):
            return True
        # After only a few trials a narrow interval is as likely luck as knowledge.
        return self._spread(found) <= self.precision and self.total >= self.precision**-2

    def wanted(self) -> dict[int, int]:
        """Return how many trials in all are wanted at some n, or nothing when the search ends."""
        if self.crossing is None:
            return {min(max(self.trials, default=1) * LADDER_STEP, self.max_n): LADDER_TRIALS}
        if self.settled or self.total >= self.max_trials:
            return {}
        found = self.crossing
        shortfall = (self._spread(found) / self.precision) ** 2 - 1
        growth = min(max(0.7 * shortfall, 0.12), 0.8)
        batch = min(max(int(growth * self.total), 40), self.max_trials - self.total)
        centre, width = self._window(found)
        wanted: dict[int, int] = {}
        for i, offset in enumerate((0, -1, 1, -0.5, 0.5)):
            n = self._on_lattice(centre + offset * width)
            if share := (batch + 4 - i) // 5:
                wanted[n] = wanted.get(n, self.trials.get(n, 0)) + share
        return wanted

    def record(self, trials: Mapping[int, int], successes: Mapping[int, int]) -> None:
        """Take the successes among the trials that `wanted` asked for."""
        self.trials.update(trials)
        self.successes.update(successes)
        if self.crossing is not None:
            self.crossing = self._estimate(*self._window(self.crossing))
            return
        top = max(self.trials)
        if self.successes[top] >= self.success_rate * self.trials[top] or top == self.max_n:
            self.crossing = self._estimate(math.log(top), math.log(LADDER_STEP))

    @staticmethod
    def _spread(found: Crossing) -> float:
        return math.log(found.high / found.low) / 2

    def _window(self, found: Crossing) -> tuple[float, float]:
        """Return the centre and half-width, in log n, of the sizes that inform the crossing."""
        ends = expit(logit(self.success_rate) + np.array([-1, 1]) * WINDOW_LOG_ODDS)
        informative = float(np.ptp(_link(ends))) / 2 / found.exponent
        centre = min(max(found.n, 1), self.max_n)
        one_step = max(math.log(2) / SIZES_PER_DOUBLING, math.log1p(1 / centre))
        width = max(min(informative, 0.7), min(self._spread(found), 1.4), one_step)
        return math.log(centre), width

    def _on_lattice(self, log_n: float) -> int:
        if log_n >= math.log(self.max_n):
            return self.max_n
        step = round(log_n / math.log(2) * SIZES_PER_DOUBLING)
        return min(max(round(float(2 ** (step / SIZES_PER_DOUBLING))), 1), self.max_n)

    def _estimate(self, centre: float, width: float) -> Crossing:
        near = [n for n in self.trials if abs(math.log(n) - centre) <= 1.5 * width]
        trials = np.array([self.trials[n] for n in near])
        successes = np.array([self.successes[n] for n in near])
        candidates = centre + width * np.sinh(np.linspace(-2.5, 2.5, 161))
        offsets = np.log(near) - candidates[:, None, None]
        link = _link(np.array(self.success_rate)) + _EXPONENTS[:, None] * offsets
        hazard = np.exp(np.clip(link, -30, 5))
        log_likelihood = np.log(-np.expm1(-hazard)) @ successes - hazard @ (trials - successes)
        posterior = np.exp(log_likelihood - log_likelihood.max()) * np.gradient(candidates)[:, None]
        posterior /= posterior.sum()
        mass = posterior.sum(axis=1)
        low, n, high = np.exp(np.interp([0.025, 0.5, 0.975], mass.cumsum() - mass / 2, candidates))
        exponent = np.exp(posterior.sum(axis=0) @ np.log(_EXPONENTS))
        return Crossing(float(n), float(low), float(high), float(exponent))


def _link(chance: Array) -> Array:
    return np.log(-np.log1p(-chance))
