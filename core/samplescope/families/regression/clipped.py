"""What is observed of a normal variable that is clipped to two limits."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from samplescope.arrays import Array
from samplescope.families.generative.normal import log_pdf


@dataclass(frozen=True, eq=False)
class Clipped:
    """N(mean, σ²) clipped to [lower, upper], for each of many means."""

    mean: Array
    sigma: float
    lower: float
    upper: float

    @property
    def _bounds(self) -> tuple[Array, Array]:
        return (self.lower - self.mean) / self.sigma, (self.upper - self.mean) / self.sigma

    def p_uncensored(self) -> Array:
        """Return the chance of lying between the limits."""
        a, b = self._bounds
        return np.where(a > 0, ndtr(-a) - ndtr(-b), ndtr(b) - ndtr(a))

    def observed_mean(self) -> Array:
        """Return E[y], counting a censored value as its limit."""
        a, b = self._bounds
        total: Array = self.mean * self.p_uncensored() + self.sigma**2 * self.p_slope()
        for limit, mass in [(self.lower, ndtr(a)), (self.upper, ndtr(-b))]:
            total = total + (limit * mass if np.isfinite(limit) else 0)
        return total

    def mean_if_uncensored(self) -> Array:
        """Return E[y | y is between the limits], or NaN where it never is."""
        chance = self.p_uncensored()
        chance = np.where(chance > 0, chance, np.nan)
        return np.asarray(self.mean + self.sigma**2 * self.p_slope() / chance)

    def p_slope(self) -> Array:
        """Return the derivative of `p_uncensored` in the mean."""
        a, b = self._bounds
        return np.asarray((np.exp(log_pdf(a)) - np.exp(log_pdf(b))) / self.sigma)
