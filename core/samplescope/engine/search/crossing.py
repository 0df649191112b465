"""Estimate where a rising chance of success crosses a given rate.

Near the crossing the chance is modelled as 1 − exp(−a nᵇ), which is close to the truth whenever
the tail of the error falls exponentially in n, and a and b are integrated over on a grid. Unlike a
maximum-likelihood fit, that stays well defined when all trials at an n succeed or all fail.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, expit, logit, xlogy

from samplescope.arrays import Array
from samplescope.engine.search.tally import Tally

SPAN_LOG_ODDS = 0.8  # wide enough to measure the slope, narrow enough for the model to hold
_EXPONENTS = np.geomspace(0.2, 200, 36)


@dataclass(frozen=True)
class Crossing:
    """The estimated n, its 95% interval, and the steepness b. None is clipped to the search."""

    n: float
    low: float
    high: float
    exponent: float
    smoothness: float = 1.0
    """The p-value of a test that the trials lie on the modelled curve."""

    @property
    def spread(self) -> float:
        """Half the interval's width, in log n."""
        return math.log(self.high / self.low) / 2

    def informative(self, success_rate: float) -> float:
        """Return how far from the crossing, in log n, a trial still says much about it."""
        ends = expit(logit(success_rate) + np.array([-1, 1]) * SPAN_LOG_ODDS)
        return float(np.ptp(_link(ends))) / 2 / self.exponent


def estimate_crossing(tally: Tally, sizes: Sequence[int], centre: float, width: float) -> Crossing:
    """Fit the trials at some sizes, for a crossing within a few widths of a centre in log n."""
    successes, trials = tally.counts(sizes).T
    failures = trials - successes
    candidates = centre + width * np.sinh(np.linspace(-2.5, 2.5, 161))
    offsets = np.log(sizes) - candidates[:, None, None]
    link = _link(np.array(tally.success_rate)) + _EXPONENTS[:, None] * offsets
    hazard = np.exp(np.clip(link, -30, 5))
    log_likelihood = np.log(-np.expm1(-hazard)) @ successes - hazard @ failures
    posterior = np.exp(log_likelihood - log_likelihood.max()) * np.gradient(candidates)[:, None]
    posterior /= posterior.sum()
    mass = posterior.sum(axis=1)
    low, n, high = np.exp(np.interp([0.025, 0.5, 0.975], mass.cumsum() - mass / 2, candidates))
    exponent = np.exp(posterior.sum(axis=0) @ np.log(_EXPONENTS))
    saturated = xlogy(successes, successes / trials) + xlogy(failures, failures / trials)
    deviance = 2 * (saturated.sum() - log_likelihood.max())
    smoothness = chdtrc(len(sizes) - 2, max(deviance, 0)) if len(sizes) > 2 else 1
    return Crossing(*map(float, (n, low, high, exponent, smoothness)))


def _link(chance: Array) -> Array:
    return np.log(-np.log1p(-chance))
