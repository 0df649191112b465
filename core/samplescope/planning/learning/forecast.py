"""Carry a measured learning curve on past the rows in hand.

The gap to a perfect score is taken to fall as a power of n that flattens: slowly, unless the
curve is seen to level off. The constants were chosen by backtests on real and simulated tables.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from samplescope.arrays import Array

HORIZON = 4  # times the rows in hand: as far as the backtests go
FITTED_RANGE = 6  # the slope is that of the sizes within this factor of the largest
USUALLY_KEPT, LEAST_KEPT = 0.9, 0.15  # of the slope, after each doubling
STIFFNESS = 1.25  # how plainly a curve must level off for less to be kept
Z90 = 1.645
LUCK, GAIN_DOUBT, DRIFT = 1.25, 0.3, 0.04
"""The band, in the log of the gap: times its standard error, times its fall, and for a doubling."""


@dataclass(frozen=True)
class Trend:
    """One model's mean scores, with their standard errors, at sizes in order."""

    n: Array
    score: Array
    se: Array
    ceiling: float
    """A little above a perfect score, so that a perfect curve has a logarithm too."""

    best: float

    def at(self, n: ArrayLike) -> tuple[Array, Array, Array]:
        """Return the score of a model that is fitted to n rows, and the ends of its 90% band."""
        wanted, doublings = (np.log2(np.asarray(each, float) / self.n[-1]) for each in (n, self.n))
        gaps, room = self.ceiling - self.score, self.ceiling - self.best
        lucks = np.maximum(self.se, room) / gaps
        recent = slice(min(np.searchsorted(self.n, self.n[-1] / FITTED_RANGE), len(gaps) - 3), None)
        slope, kept = _fit(doublings[recent], np.log(gaps[recent]), lucks[-1])
        beyond = wanted.clip(0)
        fall = slope * _flattened(beyond, kept)
        centre = np.maximum(np.interp(wanted, doublings, np.log(gaps)) + fall, np.log(room))
        luck = np.interp(wanted, doublings, lucks)
        reach = Z90 * np.sqrt((LUCK * luck) ** 2 + (GAIN_DOUBT * fall) ** 2 + (DRIFT * beyond) ** 2)
        score, low, high = (self.ceiling - np.exp(centre + side * reach) for side in (0, 1, -1))
        return np.minimum(score, self.best), low, np.minimum(high, self.best)


def _fit(doublings: Array, log_gaps: Array, luck: float) -> tuple[float, float]:
    """Return the slope at the largest size, and the share of it that each doubling keeps."""
    fits = []
    for kept in np.geomspace(LEAST_KEPT, USUALLY_KEPT, 19):
        (slope, _), misfit, *_ = np.polyfit(_flattened(doublings, kept), log_gaps, 1, full=True)
        surprise = misfit.sum() / luck**2 + (STIFFNESS * np.log(kept / USUALLY_KEPT)) ** 2
        fits.append((surprise, min(slope, 0), kept))
    return min(fits)[1:]


def _flattened(doublings: Array, kept: float) -> Array:
    return np.asarray((1 - kept**doublings) / -np.log(kept))
