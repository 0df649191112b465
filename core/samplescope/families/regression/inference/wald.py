"""The Wald test of one term or of a whole factor, and its power by the large-sample formula."""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from samplescope.arrays import Array

SIDES = {"two-sided": 0, "greater": 1, "less": -1}


@functools.lru_cache(maxsize=4096)
def critical_value(level: float, df: float = math.inf, terms: int = 1) -> float:
    """Return the |t|, or for several terms the root of the statistic, that this share exceed."""
    if terms == 1:
        return -float(special.stdtrit(df, level / 2))
    if df == math.inf:
        return math.sqrt(special.chdtri(terms, level))
    return math.sqrt(terms * special.fdtri(terms, df, 1 - level))


class Inference(NamedTuple):
    """The tested coefficients, their covariance, and its degrees of freedom."""

    estimate: Array
    variance: Array
    df: float


@dataclass(frozen=True, eq=False)
class WaldTest:
    """A test that some coefficients are all 0."""

    contrast: Array
    """Turns a model's weights into those coefficients, in the table's own units."""

    alpha: float = 0.05
    side: int = 0
    """1 if only a positive coefficient counts, −1 if only a negative one, and otherwise 0."""

    robust: bool = False
    """Whether its standard errors are the sandwich's, and not the model's own."""

    def scores(self, found: Inference) -> dict[str, float]:
        """Return whether the test rejects, and the half-width of the widest 1 − α interval."""
        estimate, variance, df = found
        terms, reach = len(estimate), critical_value(self.alpha, df)
        if terms > 1:
            se = math.sqrt(variance.diagonal().max())
            distance = math.sqrt(estimate @ np.linalg.solve(variance, estimate))
        else:
            value, se = estimate.item(), math.sqrt(variance.item())
            distance = (self.side * value if self.side else abs(value)) / se
        needed = reach
        if self.side or terms > 1:
            needed = critical_value(self.alpha * (2 if self.side else 1), df, terms)
        return {"detected": distance > needed, "half_width": reach * se}


@dataclass(frozen=True)
class Formula:
    """What a test gives if its estimate is exactly normal, with a variance that falls as 1/n."""

    alpha: float
    side: int
    terms: int
    distance: float
    """How many standard errors the truth would lie from 0 at n = 1. Negative on the wrong side."""

    se: float
    """The largest standard error at n = 1."""

    @classmethod
    def of(cls, test: WaldTest, weights: Array, information: Array) -> "Formula":
        """Work it out from the information in one unit. If that lacks the term, it is all NaN."""
        truth, distance, se = test.contrast @ weights, math.nan, math.nan
        scale = np.sqrt(information.diagonal().clip(0))
        scale[scale == 0] = 1
        contrast, information = test.contrast / scale, information / np.outer(scale, scale)
        solved = contrast @ np.linalg.pinv(np.nan_to_num(information), 1e-10, hermitian=True)
        if np.allclose(solved @ information, contrast, atol=1e-5 * np.abs(contrast).max()):
            variance = solved @ contrast.T
            distance = math.sqrt(truth @ np.linalg.solve(variance, truth))
            distance *= -1 if test.side * truth[0] < 0 else 1
            se = math.sqrt(variance.diagonal().max())
        return cls(test.alpha, test.side, len(truth), distance, se)

    def curves(self, n: Array) -> dict[str, Array]:
        """Return the power and the half-width at each n."""
        distance = self.distance * np.sqrt(n)
        if self.side:
            power = special.ndtr(distance + special.ndtri(self.alpha))
        else:
            needed = special.chdtri(self.terms, self.alpha)
            power = 1 - special.chndtr(needed, self.terms, np.minimum(distance**2, 1e6))
        return {"power": power, "width": critical_value(self.alpha) * self.se / np.sqrt(n)}

    def distance_for(self, power: float) -> float:
        """Return how many standard errors from 0 the truth must lie for this power."""
        if power <= self.alpha:
            return 0.0
        if self.side:
            return float(special.ndtri(power) - special.ndtri(self.alpha))
        needed = special.chdtri(self.terms, self.alpha)
        return math.sqrt(special.chndtrinc(needed, self.terms, 1 - power))

    def n_for(self, power: float) -> int | None:
        """Return the n that gives this power, or None if no n does."""
        if not self.distance > 1e-9:
            return None
        return max(math.ceil((self.distance_for(power) / self.distance) ** 2), 1)
