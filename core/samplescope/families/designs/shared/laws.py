"""The laws of test statistics, from which power follows with no simulation.

A law is for several study sizes at once, along its first axis. Where the statistic is simple only
given something else, such as the estimated variance, further axes hold quadrature nodes of that.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from samplescope.arrays import Array
from samplescope.families.designs.shared.hypothesis import Hypothesis, t_quantile

TAIL = 1e-8  # the chance that quadrature leaves out at each end
CHI_NODES, BETA_NODES = 96, 48
SURE = 1e6  # a noncentrality beyond which SciPy may give NaN, and the power is 1


class Law(ABC):
    """How a design's test behaves."""

    @abstractmethod
    def power(self, hypothesis: Hypothesis) -> Array:
        """Return the chance of a detection."""

    def half_width(self, alpha: float) -> Array:
        """Return the usual half-width of the 1 − α interval."""
        raise NotImplementedError

    def within(self, alpha: float, bound: float) -> Array | None:
        """Return the chance that the half-width is at most a bound, if that is known."""
        return None


@dataclass(frozen=True)
class Normal(Law):
    """A z test, whose standard error may be another under the null."""

    truth: float
    se: Array
    null_se: Callable[[float], Array] | None = None

    def power(self, hypothesis: Hypothesis) -> Array:
        def rejects(null: float, side: int, level: float) -> Array:
            needed = -special.ndtri(level) * (self.null_se(null) if self.null_se else self.se)
            return special.ndtr((side * (self.truth - null) - needed) / self.se)

        return hypothesis.chance(rejects)

    def half_width(self, alpha: float) -> Array:
        return np.asarray(-special.ndtri(alpha / 2) * self.se)


@dataclass(frozen=True)
class Student(Law):
    """A t test. Each array has the shape (sizes, nodes), or one that broadcasts to it."""

    truth: float
    se: Array
    df: Array
    estimated_se: Array
    """What the data make of `se`, but for a factor of √(χ² / df)."""

    tested_df: Array
    weights: Array = field(default_factory=lambda: np.ones(1))

    @classmethod
    def plain(cls, truth: float, se: Array, df: Array) -> "Student":
        """Return the law of an ordinary t test."""
        return cls(truth, se[:, None], df[:, None], se[:, None], df[:, None])

    def power(self, hypothesis: Hypothesis) -> Array:
        squares, weights = chi_square_nodes(self.df)
        reach = t_quantile(hypothesis.level, self.tested_df) * self.estimated_se
        needed = reach[..., None] * np.sqrt(squares / self.df[..., None])

        def rejects(null: float, side: int, level: float) -> Array:
            return special.ndtr((side * (self.truth - null) - needed) / self.se[..., None])

        return self._mean((hypothesis.chance(rejects) * weights).sum(-1))

    def half_width(self, alpha: float) -> Array:
        return self._mean(self._reach(alpha))

    def within(self, alpha: float, bound: float) -> Array:
        return self._mean(special.chdtr(self.df, self.df * (bound / self._reach(alpha)) ** 2))

    def _reach(self, alpha: float) -> Array:
        return t_quantile(alpha / 2, self.tested_df) * self.estimated_se

    def _mean(self, values: Array) -> Array:
        return np.asarray((values * self.weights).sum(-1))


@dataclass(frozen=True)
class Snedecor(Law):
    """An F test or, with no `df`, a χ² test. The noncentrality has the shape (sizes, nodes)."""

    noncentrality: Array
    terms: int
    df: Array | None = None
    weights: Array = field(default_factory=lambda: np.ones(1))

    def power(self, hypothesis: Hypothesis) -> Array:
        shift, terms = np.minimum(self.noncentrality, SURE), self.terms
        if self.df is None:
            missed = special.chndtr(special.chdtri(terms, hypothesis.alpha), terms, shift)
        else:
            df = np.where(self.df > 0, self.df, np.nan)[:, None]
            missed = special.ncfdtr(
                terms, df, shift, special.fdtri(terms, df, 1 - hypothesis.alpha)
            )
            missed = np.where(np.isnan(missed) & (df > 0) & (shift > 1), 0, missed)  # an underflow
        return np.asarray(((1 - missed) * self.weights).sum(-1))


def chi_square_nodes(df: Array) -> tuple[Array, Array]:
    """Return values and weights that stand for χ² laws, along a new last axis."""
    half = df[..., None] / 2
    ends = np.log(special.gammaincinv(half, TAIL)), np.log(special.gammainccinv(half, TAIL))
    # With few df, only a huge effect has any power, and that turns sharply with the variance.
    logs = _spaced(*ends, CHI_NODES * (8 if df.size == 1 and df.item() < 8 else 1))
    return 2 * np.exp(logs), special.softmax(half * logs - np.exp(logs), axis=-1)


def beta_nodes(a: Array | float, b: Array | float) -> tuple[Array, Array]:
    """Return values and weights that stand for beta laws, along a new last axis."""
    a, b = np.asarray(a)[..., None], np.asarray(b)[..., None]
    low, high = special.betaincinv(a, b, TAIL), special.betaincinv(b, a, TAIL)
    logits = _spaced(special.logit(low), -special.logit(high), BETA_NODES)
    heights = a * special.log_expit(logits) + b * special.log_expit(-logits)
    return special.expit(logits), special.softmax(heights, axis=-1)


def _spaced(low: Array, high: Array, count: int) -> Array:
    # On a smooth density that dies away at both ends, the trapezoid rule converges exponentially.
    return low + (high - low) * np.linspace(0, 1, count)
