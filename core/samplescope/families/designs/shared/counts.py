"""The laws of counts, and the power of a test on them by going through every likely outcome."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from samplescope.arrays import Array
from samplescope.families.designs.shared.hypothesis import Hypothesis
from samplescope.families.designs.shared.laws import Law
from samplescope.numerics.compiled import Vector, kernel

# Counts further than so many standard deviations, and so many more, are unlikely.
REACH, SKEW = 6, 8
MOST_OUTCOMES = 700  # where each takes a tail's sum of its own


def likely_range(trials: ArrayLike, chance: float) -> tuple[Array, Array]:
    """Return the least and the most successes that are at all likely."""
    mean = np.multiply(trials, chance)
    reach = REACH * np.sqrt(mean * (1 - chance)) + SKEW
    return np.floor(mean - reach).clip(0), np.minimum(np.ceil(mean + reach), trials)


def binomial_pmf(successes: Array, trials: Array | float, chance: float) -> Array:
    """Return the chance of so many successes."""
    failures = trials - successes
    orders = -np.log1p(trials) - special.betaln(successes + 1, failures + 1)
    return np.exp(orders + special.xlogy(successes, chance) + special.xlog1py(failures, -chance))


def binomial_outcomes(trials: float, chance: float) -> tuple[Array, Array]:
    """Return the likely numbers of successes, and their chances."""
    low, high = likely_range(trials, chance)
    successes = np.arange(float(low), float(high) + 1)
    chances = binomial_pmf(successes, trials, chance)
    return successes, chances / chances.sum()


def binomial_tail(successes: Array, trials: Array, chance: float, side: int) -> Array:
    """Return the chance of at least so many successes or, on the side −1, of at most so many."""
    count, chance = (successes, chance) if side > 0 else (trials - successes, 1 - chance)
    tail = special.betainc(count.clip(1), (trials - count + 1).clip(1), chance)
    return np.where(count <= 0, 1, np.where(count > trials, 0, tail))


def hypergeometric_tail(
    successes: Array, drawn: Array, marked: Array | int, total: Array | int, side: int
) -> Array:
    """Return that tail for draws without replacement, from a total of which some are marked."""
    if side < 0:
        successes, marked = drawn - successes, total - marked
    tails, *given = np.array(np.broadcast_arrays(successes, drawn, marked, total), float)
    fill_hypergeometric_tails(tails, *given)
    return np.asarray(tails)


@kernel
def fill_hypergeometric_tails(counts: Vector, drawn: Vector, marked: Vector, total: Vector) -> None:
    """Replace each count by the chance of one at least as large. SciPy takes far longer."""
    for i in range(len(counts)):
        n, good, bad = drawn[i], marked[i], total[i] - marked[i]
        mode = float(math.floor((n + 1) * (good + 1) / (total[i] + 2)))
        whole, tail = 1.0, 1.0 * (mode >= counts[i])
        for step in (1.0, -1.0):
            k, height = mode, 1.0
            while height > 1e-17:
                if step > 0:
                    height *= (good - k) * (n - k) / ((k + 1) * (bad - n + k + 1))
                else:
                    height *= k * (bad - n + k) / ((good - k + 1) * (n - k + 1))
                k += step
                whole += height
                tail += height * (k >= counts[i])
        counts[i] = tail / whole


@dataclass(frozen=True)
class Enumerated(Law):
    """A test on a count, given each outcome of whatever else is random. It is for one size.

    Its p-values must fall as the count moves to their side, so that bisection finds each cut.
    """

    weights: Array
    """The chance of each of those outcomes."""

    ends: tuple[Array, Array]
    """The likely range of the count, given each."""

    tail: Callable[[Array, int], Array]
    """The chance of a count at least as far to a side."""

    p_value: Callable[[Array, float, int], Array]
    """From the count, a null value and a side."""

    def power(self, hypothesis: Hypothesis) -> Array:
        return np.array([self.weights @ hypothesis.chance(self._rejects)])

    def _rejects(self, null: float, side: int, level: float) -> Array:
        near, far = (np.broadcast_to(end, self.weights.shape) for end in self.ends[::side])
        kept, rejected = near - side, far + side
        while (is_open := side * (rejected - kept) > 1).any():
            middle = np.where(is_open, (kept + rejected) // 2, near)
            rejects = self.p_value(middle, null, side) <= level
            rejected = np.where(is_open & rejects, middle, rejected)
            kept = np.where(is_open & ~rejects, middle, kept)
        return self.tail(rejected, side)
