"""The Wald test of one term or of a whole factor, and its power by the large-sample formula."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from samplescope.arrays import Array
from samplescope.families.regression.kernels import contrasted
from samplescope.families.regression.models import Estimated

SIDES = {"two-sided": 0, "greater": 1, "less": -1}


@functools.lru_cache(maxsize=4096)
def critical_value(level: float, freedom: float = math.inf, terms: int = 1) -> float:
    """Return the |t|, or for several terms the root of the statistic, that this share exceed."""
    if terms == 1:
        return -float(special.stdtrit(freedom, level / 2))
    if freedom == math.inf:
        return math.sqrt(special.chdtri(terms, level))
    return math.sqrt(terms * special.fdtri(terms, freedom, 1 - level))


@dataclass(frozen=True, eq=False)
class WaldTest:
    """A test that some coefficients are all 0."""

    contrast: Array
    """Turns an equation's weights into those coefficients, in the table's own units."""

    alpha: float
    side: int
    """1 if only a positive coefficient counts, −1 if only a negative one, and otherwise 0."""

    def scores(self, fit: Estimated) -> dict[str, float]:
        """Return whether a fit rejects, and the half-width of its widest 1 − α interval."""
        terms, reach = len(self.contrast), critical_value(self.alpha, fit.freedom)
        if terms > 1:
            estimate, variance = self.of(fit)
            se = math.sqrt(variance.diagonal().max())
            distance = math.sqrt(estimate @ np.linalg.solve(variance, estimate))
        else:
            value, se = contrasted(self.contrast[0], fit.weights, fit.variance)
            distance = (self.side * value if self.side else abs(value)) / se
        needed = critical_value(self.alpha * (2 if self.side else 1), fit.freedom, terms)
        return {"detected": distance > needed, "half_width": reach * se}

    def of(self, fit: Estimated) -> tuple[Array, Array]:
        """Return the tested coefficients, and their covariance."""
        return self.contrast.dot(fit.weights), self.contrast.dot(fit.variance).dot(self.contrast.T)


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
        """Work it out from the information in one row. Where that is singular it is all NaN."""
        truth, distance, se = test.contrast @ weights, math.nan, math.nan
        scale = np.sqrt(information.diagonal().clip(0))
        if scale.all() and np.linalg.cond(information / np.outer(scale, scale)) < 1e10:
            variance = test.contrast @ np.linalg.solve(information, test.contrast.T)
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
