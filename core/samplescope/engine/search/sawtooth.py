"""Find the n from which success holds for good, where it rises and falls from one n to the next.

An exact test's power does so. No smooth curve fits it, so each n is judged by its own trials, and
the answer follows the last one that misses the rate.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.special import betainc

from samplescope.arrays import Array
from samplescope.engine.search.crossing import Crossing
from samplescope.engine.search.tally import Tally

FIRST_TRIALS = 48
STEP = 1.02  # between the sizes that are tried first
PLAIN_MISS = 0.01
REACH = 1.6  # a tooth far above the smooth crossing does not dip to the rate


class Sawtooth:
    """The sizes that are judged, around where a smooth curve would cross the rate."""

    def __init__(self, tally: Tally, smooth: Crossing, largest: int) -> None:
        self._tally, self._smooth = tally, smooth
        low, high = max(smooth.n / STEP**8, tally.smallest), min(smooth.n * REACH, largest)
        steps = math.ceil(math.log(high / low, STEP)) + 1
        self._sizes = sorted({round(n) for n in np.geomspace(low, high, steps)})

    def wanted(self, precision: float) -> dict[int, int]:
        """Return the trials to run next, or nothing if the last miss is known well enough."""
        trials = self._tally.trials
        self._sizes = sorted({*self._sizes, *self._between()})
        if new := [n for n in self._sizes if trials.get(n, 0) < FIRST_TRIALS]:
            return dict.fromkeys(new, FIRST_TRIALS)
        if self.crossing().spread <= precision:
            return {}
        doubt = np.minimum(self._last_miss()[1:], 0.05) * (1 - self._misses())
        worth = doubt / [trials[n] for n in self._sizes]
        chosen = (n for n, each in zip(self._sizes, worth, strict=True) if each >= worth.max() / 3)
        return {n: math.ceil(1.5 * trials[n]) for n in chosen}

    def crossing(self) -> Crossing:
        """Return the size after the last miss, with its interval."""
        sizes = self._sizes
        n, high = np.searchsorted(self._last_miss().cumsum(), [0.5, 0.975])
        after = [*sizes, sizes[-1] + 1]
        # Of many sizes that nearly miss, one will seem to. So the lower end rests on a plain miss.
        missed = (size + 1 for size in sizes[:n] if self._tally.short(size, PLAIN_MISS))
        low = max(missed, default=min(sizes[0], self._smooth.low))
        return replace(self._smooth, n=after[n], low=low, high=after[high])

    def _misses(self) -> Array:
        """The chance that each size misses the rate."""
        won, run = self._tally.counts(self._sizes).T
        return np.asarray(betainc(won + 1, run - won + 1, self._tally.success_rate))

    def _last_miss(self) -> Array:
        """The chance that no size misses the rate, and then that each is the last to."""
        holds_from = np.append(np.cumprod(1 - self._misses()[::-1])[::-1], 1)
        return np.diff(holds_from, prepend=0)

    def _between(self) -> list[int]:
        """Return sizes that halve the gaps in which a tooth may end below the rate."""
        sizes, rate = self._sizes, self._tally.success_rate
        if any(n not in self._tally.trials for n in sizes):
            return []
        won, run = self._tally.counts(sizes).T
        share = (won + 1) / (run + 2)
        error = np.sqrt(share * (1 - share) / run)
        rises = np.diff(share) > 1.5 * np.hypot(error[1:], error[:-1])
        may_be_last = self._last_miss().cumsum()[1:] > 0.025
        is_low = (share + error < rate + 0.15 * (1 - rate)) & may_be_last
        return [(sizes[i] + sizes[i + 1]) // 2 for i in np.flatnonzero(rises & is_low[:-1])]
