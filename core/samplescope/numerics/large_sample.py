"""Critical values, and the power of a test whose estimate is exactly normal."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from samplescope.arrays import Array


@functools.lru_cache(maxsize=4096)
def critical_value(level: float, df: float = math.inf, terms: int = 1) -> float:
    """Return the |t|, or for several terms the root of the statistic, that this share exceed."""
    if terms == 1:
        return -float(special.stdtrit(df, level / 2))
    if df == math.inf:
        return math.sqrt(special.chdtri(terms, level))
    return math.sqrt(terms * special.fdtri(terms, df, 1 - level))


@dataclass(frozen=True)
class LargeSample:
    """What a test gives if its estimate is exactly normal, with a variance that falls as 1/n."""

    alpha: float
    side: int
    terms: int
    distance: float
    """How many standard errors the truth would lie from 0 at n = 1. Negative on the wrong side."""

    se: float
    """The largest standard error at n = 1."""

    @classmethod
    def of(
        cls, contrast: Array, weights: Array, information: Array, alpha: float, side: int
    ) -> "LargeSample":
        """Work it out from the information in one unit. If that lacks the term, it is all NaN."""
        truth, distance, se = contrast @ weights, math.nan, math.nan
        scale = np.sqrt(information.diagonal().clip(0))
        scale[scale == 0] = 1
        contrast, information = contrast / scale, information / np.outer(scale, scale)
        solved = contrast @ np.linalg.pinv(np.nan_to_num(information), 1e-10, hermitian=True)
        if np.allclose(solved @ information, contrast, atol=1e-5 * np.abs(contrast).max()):
            variance = solved @ contrast.T
            distance = math.sqrt(truth @ np.linalg.solve(variance, truth))
            distance *= -1 if side * truth[0] < 0 else 1
            se = math.sqrt(variance.diagonal().max())
        return cls(alpha, side, len(truth), distance, se)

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
