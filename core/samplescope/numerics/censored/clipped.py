"""What is observed of a normal variable that is clipped to two limits."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from samplescope.arrays import Array
from samplescope.numerics.normal import log_pdf

ByRow = float | Array
"""One number for all rows, or one for each."""


@dataclass(frozen=True, eq=False)
class Clipped:
    """N(mean, σ²) clipped to [lower, upper], for each of many means."""

    mean: Array
    sigma: ByRow
    lower: ByRow
    upper: ByRow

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
            total = total + np.where(np.isfinite(limit), limit, 0) * mass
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

    def tv(self, mean: Array, sigma: ByRow) -> Array:
        """Return the TV to other laws with the same limits."""
        # In this law's units, the densities cross at the roots of az² + 2bz + c.
        shift, ratio = (mean - self.mean) / self.sigma, sigma / self.sigma
        a, b, c = ratio**2 - 1, shift, -(shift**2) - 2 * ratio**2 * np.log(ratio)
        far = -b - np.copysign(np.sqrt(b * b - a * c), b)
        with np.errstate(all="ignore"):
            roots = np.nan_to_num([far / a, c / far], posinf=1e9, neginf=-1e9)
        low, high = self._bounds
        cuts = np.array([low, *np.sort(roots, axis=0).clip(low, high), high])
        gaps = np.diff(ndtr(cuts) - ndtr((cuts - shift) / ratio), axis=0, prepend=0, append=0)
        return np.asarray(np.abs(gaps).sum(axis=0) / 2)
