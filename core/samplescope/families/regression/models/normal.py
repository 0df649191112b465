"""Models of a measurement with normal noise, whose standard deviation is σ."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import log_ndtr, ndtr

from samplescope.arrays import Array
from samplescope.engine.study import Estimate
from samplescope.families.regression.models import normal_kernels
from samplescope.families.regression.models.base import (
    TINY,
    Coefficients,
    Estimated,
    Kind,
    Linearised,
    Model,
    Quantity,
)
from samplescope.numerics.censored.clipped import ByRow, Clipped
from samplescope.numerics.censored.exact_tv import mean_tv
from samplescope.numerics.censored.likelihood import censored_curvature
from samplescope.numerics.censored.scalar_fit import fit_marked
from samplescope.numerics.censored.status import Status
from samplescope.numerics.draws.ziggurat import standard_normal
from samplescope.numerics.normal import chances, log_cdf_and_slope, log_pdf


@dataclass(frozen=True, eq=False)
class Tobit(Model):
    """A normal response whose values beyond a limit are recorded as that limit."""

    lower: ByRow = -math.inf
    upper: ByRow = math.inf

    key, title, suits = "tobit", "Tobit", "a measurement with a limit"
    kind, scale, noise_setting = Kind.MEASUREMENT, "uncensored mean", "sigma"
    takes_limits = True

    def clipped(self, eta: Array, sigma: ByRow) -> Clipped:
        """Return the law of the response."""
        return Clipped(eta, sigma, self.lower, self.upper)

    def mean(self, eta: Array, sigma: ByRow) -> Array:
        return self.clipped(eta, sigma).observed_mean()

    def slope(self, eta: Array, sigma: float) -> Array:
        return self.clipped(eta, sigma).p_uncensored()

    def predictions(self, eta: Array, sigma: float) -> dict[str, Array]:
        law = self.clipped(eta, sigma)
        return {
            "latent_mean": eta,
            "p_uncensored": law.p_uncensored(),
            "observed_mean": law.observed_mean(),
            "mean_if_uncensored": law.mean_if_uncensored(),
        }

    def quantities(self) -> dict[str, tuple[Quantity, Quantity]]:
        uncensored = self.slope, lambda eta, sigma: self.clipped(eta, sigma).p_slope()
        return super().quantities() | {"p_uncensored": uncensored}

    def draw(self, eta: Array, sigma: ByRow, rng: Generator) -> Array:
        y = eta + sigma * standard_normal(rng, len(eta), 1).ravel()
        return np.minimum(np.maximum(y, self.lower), self.upper)

    def given(
        self, eta: Array, sigma: ByRow, shared: Array, variance: ByRow
    ) -> tuple[Array, ByRow]:
        own = sigma / np.sqrt(1 + variance)
        return eta + own * shared, own

    def sides(self, y: Array) -> Array:
        return np.subtract(y >= self.upper, y <= self.lower, dtype=float)

    def fit(self, x: Array, y: Array) -> Estimate[Estimated]:
        sides, y = self.sides(y), y - self.offset
        found = fit_marked(x, y, sides)
        if found.status != Status.CONVERGED:
            return Estimate(None, found.status)
        weights, sigma, variance = found.weights, found.sigma, np.empty((x.shape[1],) * 2)
        if not normal_kernels.fill_variance(x, y, sides, weights, sigma, variance):
            return Estimate(None, Status.RANK_DEFICIENT)
        return Estimate(Estimated(weights, sigma, variance=variance))

    def for_tests(self, fit: Estimated, n: int) -> Estimated:
        return fit.with_df(n)

    def log_likelihood(self, x: Array, y: Array, fit: Estimated) -> float:
        z, sides = (y - self.predictor(x, fit.weights)) / fit.sigma, self.sides(y)
        exact = log_pdf(z[sides == 0]) - math.log(fit.sigma)
        return float(exact.sum() + log_ndtr(-(sides * z)[sides != 0]).sum())

    def linearised(self, x: Array, y: Array, fit: Coefficients) -> Linearised:
        z, sides = (y - self.predictor(x, fit.weights)) / fit.sigma, self.sides(y)
        exact, hazard = sides == 0, log_cdf_and_slope(-sides * z)[1]
        root = np.sqrt(np.where(exact, 1, censored_curvature(-sides * z, hazard)).clip(TINY))
        # A row gives two lines: its residual's, and that of the factor 1/σ in its density.
        design, residuals = np.zeros((len(y), 2, x.shape[1] + 1)), np.empty((len(y), 2))
        design[:, 0, :-1], design[:, 0, -1] = x * (root / fit.sigma)[:, None], root * z
        design[:, 1, -1] = exact
        residuals[:, 0], residuals[:, 1] = np.where(exact, z, sides * hazard / root), -1.0 * exact
        opens = np.zeros((len(y), 2))
        opens[:, 0] = 1 if self.opens_cluster is None else self.opens_cluster
        return Linearised(design.reshape(2 * len(y), -1), residuals.ravel(), opens.ravel())

    def row_information(self, eta: Array, sigma: float) -> Array:
        return np.asarray(self._informations(eta, sigma)[0].clip(0) / sigma**2)

    def residuals(self, y: Array, eta: Array, sigma: float) -> Array:
        z, sides = (y - eta) / sigma, self.sides(y)
        score = np.where(sides, sides * log_cdf_and_slope(-sides * z)[1], z)
        return np.asarray(score / np.sqrt(self.row_information(eta, sigma) * sigma**2 + TINY))

    def residual_moments(
        self, eta: Array, sigma: float, true_eta: Array, true_sigma: ByRow
    ) -> tuple[Array, Array]:
        # The score is z, but beyond a limit it is the hazard there.
        shift, ratio = (true_eta - eta) / sigma, true_sigma / sigma
        first, second = shift, shift**2 + ratio**2
        for side, inside in self._ends(eta, sigma).items():
            if (inside < normal_kernels.FARTHEST).any():
                z, hazard = (side * shift - inside) / ratio, log_cdf_and_slope(-inside)[1]
                beyond, edge = chances(z), ratio * np.exp(log_pdf(z))
                first = first + beyond * (side * hazard - shift) - side * edge
                second = second + beyond * (hazard**2 - shift**2 - ratio**2)
                second = second - edge * (side * shift + inside)
        information = self.row_information(eta, sigma) * sigma**2 + 1e-12
        return first / np.sqrt(information), (second - first**2) / information

    def information(self, x: Array, truth: Coefficients) -> Array:
        eta = self.predictor(x, truth.weights)
        on_mean, across, on_sigma = self._informations(eta, truth.sigma)
        shared = across @ x
        # Estimating σ as well uses up some of it.
        lost = np.outer(shared, shared) / max(on_sigma.sum(), TINY)
        return np.asarray(((x.T * on_mean) @ x - lost) / (len(x) * truth.sigma**2))

    def recentred(self, eta: Array, fitted: float, sigma: Array) -> Array:
        insides = np.array(list(self._ends(eta, fitted).values()))
        return eta + fitted * normal_kernels.unbiased_shifts(insides, sigma / fitted)

    def tv(self, x: Array, one: Coefficients, other: Coefficients) -> float:
        means = np.column_stack([self.predictor(x, each.weights) for each in (one, other)])
        lower, upper = self.lower, self.upper
        if "lower" in self.by_row or "upper" in self.by_row:
            return float(self.clipped(means[:, 0], one.sigma).tv(means[:, 1], other.sigma).mean())
        first, second = np.eye(2)
        laws = (first, 0.0, one.sigma, second, 0.0, other.sigma)
        return mean_tv(means, *laws, float(lower), float(upper), np.empty(0))[0]

    def _ends(self, eta: Array, sigma: float) -> dict[int, Array]:
        """Return how far inside each limit the mean lies, in units of σ."""
        limits, far = {-1: self.lower, 1: self.upper}, normal_kernels.FARTHEST
        return {side: (side * (at - eta) / sigma).clip(-far, far) for side, at in limits.items()}

    def _informations(self, eta: Array, sigma: float) -> Array:
        """Return what each row says of its mean, of that and log σ together, and of log σ."""
        on_mean, across, on_sigma = found = np.zeros((3, len(eta)))
        for side, inside in self._ends(eta, sigma).items():
            z = side * inside
            density, below = np.exp(log_pdf(z)), ndtr(z)
            atom = density * np.exp(log_pdf(z) - log_ndtr(-inside))
            on_mean += side * (below - z * density) + atom
            across += z * atom - side * (z * z + 1) * density
            on_sigma += side * (2 * below - (z**3 + z) * density) + z * z * atom
        return found


class Linear(Tobit):
    """A normal response with no limits, whose tests are exact."""

    key, title, suits = "linear", "linear", "a measurement"
    scale, method, takes_limits = "mean", "least squares", False

    def mean(self, eta: Array, sigma: ByRow) -> Array:
        return eta

    def fit(self, x: Array, y: Array) -> Estimate[Estimated]:
        found = super().fit(x, y)
        return found if found.model is None else Estimate(found.model.with_df(len(y)))

    def for_tests(self, fit: Estimated, n: int) -> Estimated:
        return fit

    def log_likelihood(self, x: Array, y: Array, fit: Estimated) -> float:
        return -len(y) / 2 * (math.log(2 * math.pi * fit.sigma**2 * fit.df / len(y)) + 1)

    def linearised(self, x: Array, y: Array, fit: Coefficients) -> Linearised:
        eta = self.predictor(x, fit.weights)
        residuals = (self.decorrelated(y, eta, fit) - eta) / fit.sigma
        return Linearised(self.weighted(x, fit), residuals, self.opens_cluster)

    def weighted(self, x: Array, truth: Coefficients) -> Array:
        return x / truth.sigma

    def information(self, x: Array, truth: Coefficients) -> Array:
        return np.asarray(x.T @ x / (len(x) * truth.sigma**2))

    def recentred(self, eta: Array, fitted: float, sigma: Array) -> Array:
        return eta
