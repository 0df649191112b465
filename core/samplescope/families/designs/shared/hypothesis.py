"""What a test is to show, and what one analysis has to say about it.

Every hypothesis is made of one-sided tests. So a design gives one-sided p-values alone, and has
two-sided tests, non-inferiority and equivalence from those.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from samplescope.arrays import Array


class Hypothesis(NamedTuple):
    """One-sided tests, of which one, or all, must reject."""

    tests: tuple[tuple[float, int], ...]
    """Each one's null value, and 1 if it seeks an effect above that or −1 if one below."""

    alpha: float
    needs_all: bool = False

    @property
    def level(self) -> float:
        """The level of each one-sided test."""
        return self.alpha if self.needs_all else self.alpha / len(self.tests)

    def p_value(self, found: "Inference") -> Array:
        """Return the p-value of the whole hypothesis in each trial, or NaN where there is none."""
        each = [found.p_value(null, side) for null, side in self.tests]
        if self.needs_all:
            return functools.reduce(np.maximum, each)
        return np.minimum(len(each) * functools.reduce(np.minimum, each), 1)

    def chance(self, rejects: Callable[[float, int, float], Array]) -> Array:
        """Return the power, given each test's. They must be cuts of one and the same statistic."""
        total = sum(rejects(null, side, self.level) for null, side in self.tests)
        return np.clip(total - self.needs_all * (len(self.tests) - 1), 0, 1)


class Interval(NamedTuple):
    """An estimate and its confidence interval, in each trial."""

    estimate: Array
    low: Array
    high: Array


class Inference(NamedTuple):
    """The analysis of many trials at once. Nothing is computed until it is asked for."""

    p_value: Callable[[float, int], Array]
    """From a null value and a side."""

    interval: Callable[[float], Interval] | None = None
    """From α. A test of several things at once has none."""


def wald(estimate: Array, se: Array, df: Array | float = np.inf) -> Inference:
    """Return the t test and the t interval. They fail where there is no standard error."""
    se = np.where((se > 0) & (np.asarray(df) > 0), se, np.nan)
    return Inference(
        lambda null, side: special.stdtr(df, side * (null - estimate) / se),
        lambda alpha: t_interval(estimate, se, alpha, df),
    )


def t_interval(estimate: Array, se: Array, alpha: float, df: Array | float = np.inf) -> Interval:
    """Return the t interval or, with no `df`, the z interval."""
    reach = t_quantile(alpha / 2, df) * se
    return Interval(estimate, estimate - reach, estimate + reach)


def omnibus(p_values: Array) -> Inference:
    """Return a test that has no sides, such as an F test."""
    return Inference(lambda null, side: p_values)


def z_tail(excess: Array, variance: Array, side: int) -> Array:
    """Return a score test's one-sided p-value. With no variance the data show nothing."""
    return np.where(variance > 0, special.ndtr(-side * excess / np.sqrt(variance)), 1)


def t_quantile(tail: float, df: Array | float) -> Array:
    """Return the t that this share exceed. It is slow, so each distinct df is done once."""
    distinct, places = np.unique(df, return_inverse=True)
    return np.asarray(-special.stdtrit(distinct, tail)[places].reshape(np.shape(df)))
