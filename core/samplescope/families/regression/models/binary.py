"""Models of a yes or no, or of the share of yeses among some trials.

σ² is the correlation between the trials of one row, which makes their count beta-binomial.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.random import Generator
from scipy.special import bdtr, expit, gammaln, ndtr, ndtri, xlogy

from samplescope.arrays import Array
from samplescope.engine.study import Estimate
from samplescope.families.regression.models import base, glm_kernels
from samplescope.families.regression.models.base import Coefficients, Estimated, Kind, Linearised
from samplescope.families.regression.models.glm import NONE, Glm, fit_glm
from samplescope.numerics.censored.clipped import ByRow
from samplescope.numerics.compiled import packed
from samplescope.numerics.normal import log_cdf_and_slope, log_pdf

MOST_CORRELATION = 0.99


@dataclass(frozen=True, eq=False)
class Binary(Glm):
    """A model of the chance of a yes."""

    trials: Array | None = None
    """Each row's number of trials, if y is a share. Otherwise y is 0 or 1."""

    kind, suits = Kind.YES_NO, "yes or no"
    link: ClassVar[int]

    @abstractmethod
    def to_probit(self, eta: Array) -> Array:
        """Return Φ⁻¹ of the chance of a yes."""

    @abstractmethod
    def from_probit(self, z: Array) -> Array:
        """Undo `to_probit`."""

    @property
    def can_spread(self) -> bool:
        return self.trials is not None and bool((self.trials > 1).any())

    @property
    def _trials(self) -> ByRow:
        return 1.0 if self.trials is None else self.trials

    def variance(self, eta: Array, sigma: ByRow) -> Array:
        shared = np.minimum(sigma**2, MOST_CORRELATION)
        one_trial = self.mean(eta, sigma) * self.mean(-eta, sigma)
        return np.asarray(one_trial * (shared + (1 - shared) / self._trials))

    def sigma_of(self, eta: Array, squares: Array, fitted: float) -> float:
        if not self.can_spread:
            return 0.0
        excess = (squares - 1).sum()
        return float(np.sqrt(max(excess, 0) / np.sum(self._trials - 1)))

    def draw(self, eta: Array, sigma: ByRow, rng: Generator) -> Array:
        if self.trials is None:
            y = rng.random(len(eta))
            glm_kernels.draw_bernoulli(self.link, packed(eta), y)
            return y
        chance = self.mean(eta, sigma).clip(1e-15, 1 - 1e-15)
        if np.any(sigma):
            size = 1 / np.clip(sigma**2, 1e-9, MOST_CORRELATION) - 1
            chance = rng.beta(size * chance, size * (1 - chance))
        return np.asarray(rng.binomial(self.trials.astype(int), chance) / self.trials)

    def given(
        self, eta: Array, sigma: ByRow, shared: Array, variance: ByRow
    ) -> tuple[Array, ByRow]:
        z = self.to_probit(eta)
        if np.any(sigma):  # the cluster accounts for some of the correlation, here to first order
            information = np.exp(2 * log_pdf(z)) / (ndtr(z) * ndtr(-z) + base.TINY)
            part = information * variance / (1 + variance)
            sigma = np.sqrt((sigma**2 - part).clip(0) / (1 - part))
        return self.from_probit(z * np.sqrt(1 + variance) + shared), sigma

    def events(self, eta: Array) -> Array:
        return self.mean(eta, 0) * self._trials

    def sides(self, y: Array) -> Array:
        return np.asarray(np.subtract(y == 1, y == 0, dtype=float))

    def fit(self, x: Array, y: Array) -> Estimate[Estimated]:
        start, offset = np.zeros(x.shape[1]), self.by_row.get("offset", NONE)
        if self.trials is None:
            return fit_glm(self.link, x, y, start, offset)
        counts = np.array([1 - y, y]) * self.trials
        answers, rows = counts.nonzero()
        offset = offset[rows] if len(offset) else offset
        return fit_glm(self.link, x[rows], answers * 1.0, start, offset, counts[answers, rows])

    def log_likelihood(self, x: Array, y: Array, fit: Estimated) -> float:
        eta, yes, no = self.predictor(x, fit.weights), y * self._trials, (1 - y) * self._trials
        orders = gammaln(yes + no + 1) - gammaln(yes + 1) - gammaln(no + 1)
        return float((orders + xlogy(yes, self.mean(eta, 0)) + xlogy(no, self.mean(-eta, 0))).sum())

    def tv(self, x: Array, one: Coefficients, other: Coefficients) -> float:
        p, q = (self.mean(self.predictor(x, each.weights), 0) for each in (one, other))
        if self.trials is None:
            return float(np.abs(p - q).mean())
        # Two binomial laws cross once.
        p, q = p.clip(1e-15, 1 - 1e-15), q.clip(1e-15, 1 - 1e-15)
        per_no, per_yes = np.log((1 - p) / (1 - q)), np.log(q / p)
        share = np.divide(per_no, per_no + per_yes, out=p.copy(), where=np.abs(per_yes) > 1e-9)
        crossing, trials = np.floor(share * self.trials), self.trials.astype(int)
        return float(np.abs(bdtr(crossing, trials, p) - bdtr(crossing, trials, q)).mean())


class Logistic(Binary):
    """η is the log of the odds of a yes."""

    key, title, link = "logistic", "logistic", glm_kernels.LOGISTIC
    scale, ratio = "log-odds", "odds ratio"

    def mean(self, eta: Array, sigma: ByRow) -> Array:
        return expit(eta)

    def slope(self, eta: Array, sigma: float) -> Array:
        return expit(eta) * expit(-eta)

    def to_probit(self, eta: Array) -> Array:
        return np.asarray(np.copysign(ndtri(expit(-np.abs(eta).clip(None, 40))), eta))

    def from_probit(self, z: Array) -> Array:
        return log_cdf_and_slope(z)[0] - log_cdf_and_slope(-z)[0]

    def linearised(self, x: Array, y: Array, fit: Coefficients) -> Linearised:
        eta = self.predictor(x, fit.weights)
        yes, no = expit(eta), expit(-eta)
        root = np.sqrt(self._trials * yes * no + base.TINY)
        score = self._trials * (y * no - (1 - y) * yes)
        return Linearised(x * root[:, None], score / root, self.opens_cluster)


class Probit(Binary):
    """The chance of a yes is Φ(η)."""

    key, title, link = "probit", "probit", glm_kernels.PROBIT
    scale = "probit"

    def mean(self, eta: Array, sigma: ByRow) -> Array:
        return ndtr(eta)

    def slope(self, eta: Array, sigma: float) -> Array:
        return np.exp(log_pdf(eta))

    def to_probit(self, eta: Array) -> Array:
        return eta

    def from_probit(self, z: Array) -> Array:
        return z

    def linearised(self, x: Array, y: Array, fit: Coefficients) -> Linearised:
        # Unlike the logistic model's, the observed information is not the expected one.
        eta = self.predictor(x, fit.weights)
        yes, no = log_cdf_and_slope(eta)[1], log_cdf_and_slope(-eta)[1]
        curvature = y * yes * (yes + eta) + (1 - y) * no * (no - eta)
        root = np.sqrt(self._trials * curvature + base.TINY)
        score = self._trials * (y * yes - (1 - y) * no)
        return Linearised(x * root[:, None], score / root, self.opens_cluster)
