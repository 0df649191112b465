"""Models of a count, whose mean is μ = exp(η).

With σ > 0 its variance is μ + σ²μ², as a negative binomial's is, and with σ < 0 it is μ − σ²μ.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.special import betaln, gammaln, pdtr

from samplescope.arrays import Array
from samplescope.engine.study import Estimate
from samplescope.families.regression.models import base, glm_kernels
from samplescope.families.regression.models.base import Coefficients, Estimated, Kind, Linearised
from samplescope.families.regression.models.dispersion import fit_dispersion
from samplescope.families.regression.models.glm import NONE, Glm, fit_glm
from samplescope.numerics.censored.clipped import ByRow
from samplescope.numerics.censored.status import Status

LARGEST_COUNT = 1e15
TOO_LARGE = "counts_too_large"
MAX_ROUNDS = 30
TV_POINTS = 64


class Poisson(Glm):
    """A count that is fitted as if its variance were its mean."""

    key, title, suits = "poisson", "Poisson", "a count"
    kind, scale, ratio = Kind.COUNT, "log of the mean", "rate ratio"

    def mean(self, eta: Array, sigma: ByRow) -> Array:
        return np.exp(np.minimum(eta, 150))  # whose fourth power is still a number

    def slope(self, eta: Array, sigma: float) -> Array:
        return self.mean(eta, sigma)

    def variance(self, eta: Array, sigma: ByRow) -> Array:
        mean = self.mean(eta, sigma)
        return mean * (1 - sigma**2 if _is_underdispersed(sigma) else 1 + sigma**2 * mean)

    def sigma_of(self, eta: Array, squares: Array, fitted: float) -> float:
        mean = self.mean(eta, fitted)
        weights = 1 / (mean + (fitted * mean) ** 2)
        excess = squares.sum() - weights @ mean
        if excess < 0:
            return -math.sqrt(-excess / (weights @ mean))
        return math.sqrt(excess / (weights @ mean**2))

    def draw(self, eta: Array, sigma: ByRow, rng: Generator) -> Array:
        mean = np.minimum(self.mean(eta, sigma), 2 * LARGEST_COUNT)
        if _is_underdispersed(sigma):
            steady = sigma**2 * mean
            return np.asarray(rng.poisson(mean - steady) + np.floor(steady + rng.random(len(eta))))
        if isinstance(sigma, np.ndarray) or sigma:
            dispersion = sigma**2 + 1e-12
            mean *= rng.gamma(1 / dispersion, dispersion, len(eta))
        return rng.poisson(mean).astype(float)

    def given(
        self, eta: Array, sigma: ByRow, shared: Array, variance: ByRow
    ) -> tuple[Array, ByRow]:
        if not _is_underdispersed(sigma):
            sigma = np.sqrt(np.maximum((1 + sigma**2) * np.exp(-variance) - 1, 0))
        return eta + shared - variance / 2, sigma

    def events(self, eta: Array) -> Array:
        return self.mean(eta, 0)

    def sides(self, y: Array) -> Array:
        return np.where(y == 0, -1.0, 0.0)

    def fit(self, x: Array, y: Array) -> Estimate[Estimated]:
        if (total := float(y.sum())) > LARGEST_COUNT and y.max() > LARGEST_COUNT:
            return Estimate(None, TOO_LARGE)
        start, offset = np.zeros(x.shape[1]), self.by_row.get("offset", NONE)
        if x[0, 0] == x[-1, 0] == 1:  # as for an intercept, which starts at the mean
            exposure = self.mean(offset, 0).sum() + base.TINY if len(offset) else len(y)
            start[0] = math.log((total + 0.5) / exposure)
        return fit_glm(glm_kernels.LOG, x, y, start, offset)

    def linearised(self, x: Array, y: Array, fit: Coefficients) -> Linearised:
        mean = self.mean(self.predictor(x, fit.weights), 0) + base.TINY
        root = np.sqrt(mean / (1 + fit.sigma**2 * mean) if fit.sigma else mean)
        return Linearised(x * root[:, None], (y / mean - 1) * root, self.opens_cluster)

    def log_likelihood(self, x: Array, y: Array, fit: Estimated) -> float:
        return float(_log_chance(y, self.predictor(x, fit.weights), fit.sigma).sum())

    def tv(self, x: Array, one: Coefficients, other: Coefficients) -> float:
        a, b = (self.mean(self.predictor(x, each.weights).clip(-300), 0) for each in (one, other))
        # The two laws cross once, at the logarithmic mean of their means.
        gap = np.log(b / a)
        crossing = np.floor(np.divide(b - a, gap, out=a.copy(), where=np.abs(gap) > 1e-9))
        return float(np.abs(pdtr(crossing, a) - pdtr(crossing, b)).mean())


class NegativeBinomial(Poisson):
    """A count whose dispersion σ² is fitted too. At 0 it is a Poisson count."""

    key, title, suits = "negative_binomial", "negative binomial", "a count that may vary more"
    noise_setting = "dispersion"

    def fit(self, x: Array, y: Array) -> Estimate[Estimated]:
        found, offset = super().fit(x, y), self.by_row.get("offset", NONE)
        # The weights and the dispersion are orthogonal, so fitting them in turn is quick.
        for _ in range(MAX_ROUNDS):
            if (fit := found.model) is None:
                return found
            mean, before = self.mean(self.predictor(x, fit.weights), 0), fit.sigma**2
            dispersion = fit_dispersion(y, mean, before)
            if abs(dispersion - before) <= 1e-3 * dispersion:
                return Estimate(replace(fit, sigma=math.sqrt(dispersion)))
            found = fit_glm(glm_kernels.LOG, x, y, fit.weights, offset, dispersion=dispersion)
        return Estimate(None, Status.NOT_CONVERGED)

    def for_tests(self, fit: Estimated, n: int) -> Estimated:
        return fit.with_df(n)

    def dispersion(self, fit: Coefficients) -> dict[str, float]:
        return {"dispersion": fit.sigma**2} | ({"theta": fit.sigma**-2} if fit.sigma else {})

    def tv(self, x: Array, one: Coefficients, other: Coefficients) -> float:
        laws = [
            (self.predictor(x, each.weights).clip(-300, 30), each.sigma) for each in (one, other)
        ]
        means = np.array([self.mean(*law) for law in laws])
        sds = np.sqrt([self.variance(*law) for law in laws])
        low, high = (means - 5 * sds).min(axis=0).clip(0), (means + 12 * sds).max(axis=0)
        # Every count is summed if there are few, and otherwise counts at widening steps.
        steps = np.arange(TV_POINTS)[:, None]
        counts = np.round(low + steps + (high - low - TV_POINTS).clip(0) * (steps / TV_POINTS) ** 2)
        p, q = (np.exp(_log_chance(counts, *law)) for law in laws)
        return float(np.minimum((np.abs(p - q) * np.gradient(counts, axis=0)).sum(0) / 2, 1).mean())


def _is_underdispersed(sigma: ByRow) -> bool:
    return isinstance(sigma, float) and sigma < 0


def _log_chance(y: Array, eta: Array, sigma: float) -> Array:
    if not sigma:
        return np.asarray(y * eta - np.exp(eta) - gammaln(y + 1))
    size, log_odds = sigma**-2, eta + 2 * math.log(sigma)
    orders = -np.log(y + size) - betaln(size, y + 1)
    return np.asarray(orders + y * log_odds - (y + size) * np.logaddexp(0, log_odds))
