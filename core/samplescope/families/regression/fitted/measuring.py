"""Measure a pilot's spread, so that a simulated estimate varies as the pilot's own would.

The sandwich says how much that is. Up to three things are matched to it: the dispersion of a count
or a share, how σ changes with a row's influence on the estimate, and the clusters' own effects.
"""

import functools
import math
from collections.abc import Callable

import numpy as np
import scipy
from numpy.polynomial.hermite_e import hermegauss

from samplescope.arrays import Array, Indices
from samplescope.engine.seeding import Purpose, rng_at
from samplescope.families.regression.fitted.spread import Spread
from samplescope.families.regression.inference.sandwich import sandwich
from samplescope.families.regression.models.base import Coefficients, Linearised, Model
from samplescope.numerics.censored.clipped import ByRow

DOUBTED = 2  # standard errors, within which a departure from the model is put down to chance
NULL_DRAWS = 40_000
LEVEL_NODES, SLOPE_NODES = 10, 6  # of the quadrature over a cluster's level, and over its slope
LARGEST_VARIANCE = 1e7  # of a cluster's effect, over that of a row's own noise


def measure_spread(
    x: Array, y: Array, model: Model, fit: Coefficients, direction: Array | None
) -> Spread | None:
    """Return the spread that bears on one combination of the weights, or on them all.

    It is None where the model has the pilot's spread already.
    """
    pilot = _Residuals(x, y, model, fit, direction)
    if model.opens_cluster is not None:
        return pilot.clustered(model.opens_cluster)
    sigma = pilot.row_sigmas()
    if isinstance(sigma, float) and sigma == fit.sigma:
        return None
    return Spread(sigma, float(pilot.importance @ pilot.expected_squares(sigma)))


def credence(z: float) -> float:
    """Return how much to believe of a departure that is z standard errors from the model.

    Believing all of a small one would add the pilot's noise to a plan whose model is right.
    """
    return 1 - (DOUBTED / z) ** 4 if abs(z) > DOUBTED else 0.0


class _Residuals:
    """A pilot's residuals, each of which has the variance 1 if its model is right."""

    def __init__(
        self, x: Array, y: Array, model: Model, fit: Coefficients, direction: Array | None
    ) -> None:
        self._model, self._sigma = model, fit.sigma
        self._eta = eta = model.predictor(x, fit.weights)
        self._design = design = model.weighted(x, fit)
        solved = design @ np.linalg.pinv(design.T @ design, 1e-12, hermitian=True)
        leverage = (solved * design).sum(axis=1)
        # A row that is fitted exactly, or is certain, says nothing of the spread.
        self._telling = (leverage < 0.999) & (leverage > 1e-12)
        residuals = model.residuals(model.decorrelated(y, eta, fit), eta, fit.sigma)
        self._residuals = np.where(self._telling, residuals, 0)
        self._squares = self._residuals**2 / np.where(self._telling, 1 - leverage, 1)

        self._on_level = _normalised(np.sqrt(model.row_information(eta, fit.sigma)) * self._telling)
        self._on_term = None if direction is None else _normalised(solved @ direction)
        importance = leverage if self._on_term is None else self._on_term**2
        self.importance = _normalised(np.sqrt(importance.clip(0)) * self._telling) ** 2
        """Each row's share in the variance of what is estimated."""

    def expected_squares(self, sigma: ByRow) -> Array:
        """Return the mean of each squared residual, were the rows drawn with this σ."""
        mean, variance = self._moments(self._centre(sigma), sigma)
        return np.asarray(mean**2 + variance)

    def row_sigmas(self) -> ByRow:
        """Return σ, for each row if the influential ones plainly vary more or less than others."""
        model, telling = self._model, self._telling
        sigma = model.take(telling.nonzero()[0]).sigma_of(
            self._eta[telling], self._squares[telling], self._sigma
        )
        if sigma < 0:  # counts that are steadier than Poisson ones
            return sigma * math.sqrt(credence(sigma**2 * math.sqrt(telling.sum() / 2))) + 0.0
        shares = np.array([self._on_level**2, self.importance])
        expected = self.expected_squares(sigma)
        if not model.can_spread or not (belief := self._unevenness(shares, sigma, expected)):
            return sigma
        wanted = shares @ (expected + belief * (self._squares - expected))
        influence = np.log1p(self.importance * len(telling))
        influence = (influence - influence.mean()) / (influence.std() + 1e-9)

        def sigmas(line: Array) -> Array:
            return np.asarray((sigma or 0.2) * np.exp((line[0] + line[1] * influence).clip(-7, 7)))

        def gaps(line: Array) -> Array:
            found = shares @ self.expected_squares(sigmas(line))
            return np.asarray(np.log((found + 1e-12) / (wanted + 1e-12)))

        return sigmas(scipy.optimize.least_squares(gaps, [0.0, 0.0], xtol=1e-3, max_nfev=30).x)

    def clustered(self, opens: Array) -> Spread | None:
        """Return the spread of rows in clusters."""
        starts = opens.nonzero()[0]
        on_term = self._on_level if self._on_term is None else self._on_term
        totals = np.add.reduceat(self._on_level * self._residuals, starts)
        of_level = float(totals @ totals) * len(starts) / (len(starts) - 1)
        problem = Linearised(self._design, self._residuals, opens)
        of_term, df = (each.item() for each in sandwich(problem, on_term[None] @ self._design))
        if self._model.models_clusters:
            if not (belief := credence((of_term - 1) * math.sqrt(df / 2))):
                return None
            of_level, of_term = 0, 1 + belief * (of_term - 1)
        sigma, pattern = self.row_sigmas(), on_term * math.sqrt(len(on_term))
        centre = self._centre(sigma)

        def variance(influence: Array, level: float, slope: float = 0.0) -> float:
            loadings = math.sqrt(slope) * pattern if slope else None
            return self._variance(influence, starts, centre, sigma, level, loadings)

        # The clusters' totals give their levels. The tested estimate then has the last word.
        level, slope = _root(lambda v: variance(self._on_level, v) - of_level), 0.0
        if variance(on_term, level) < of_term:
            slope = _root(lambda v: variance(on_term, level, v) - of_term)
        elif variance(on_term, 0) < variance(on_term, level + 0.1):
            level = _root(lambda v: variance(on_term, v) - of_term)
        else:  # within a cluster, the higher the correlation, the closer the comparison
            level = _root(lambda v: of_term - variance(on_term, v))
        return Spread(sigma, variance(on_term, level, slope), level, math.sqrt(slope) * pattern)

    def _centre(self, sigma: ByRow) -> Array:
        if isinstance(sigma, np.ndarray):
            return self._model.recentred(self._eta, self._sigma, sigma)
        return self._eta

    def _moments(self, eta: Array, sigma: ByRow) -> tuple[Array, Array]:
        mean, variance = self._model.residual_moments(self._eta, self._sigma, eta, sigma)
        return np.where(self._telling, mean, 0), np.where(self._telling, variance, 0)

    def _unevenness(self, shares: Array, sigma: float, expected: Array) -> float:
        """Return the credence that influential rows have another σ than the rest."""
        model, contrast, rng = self._model, shares[1] - shares[0], rng_at(0, Purpose.THEORY)
        second = third = 1e-18
        for _ in range(repeats := min(1 + NULL_DRAWS // len(expected), 200)):
            residuals = model.residuals(model.draw(self._eta, sigma, rng), self._eta, self._sigma)
            terms = contrast * (np.where(self._telling, residuals, 0) ** 2 - expected)
            second, third = second + (terms**2).sum() / repeats, third + (terms**3).sum() / repeats
        z, skew = contrast @ (self._squares - expected) / second**0.5, third / second**1.5 + 1e-6
        # Sums of squares are skewed, and Wilson and Hilferty's cube root makes them normal.
        return credence(6 / skew * (math.cbrt(1 + skew * z / 2) - 1) + skew / 6)

    def _variance(
        self,
        influence: Array,
        starts: Indices,
        eta: Array,
        sigma: ByRow,
        level: float,
        loadings: Array | None,
    ) -> float:
        """Return the variance of a weighted sum of the residuals, given the clusters' effects."""
        if loadings is None:
            loadings, (slopes, by_slope) = 0 * eta, hermegauss(1)
        else:
            slopes, by_slope = hermegauss(SLOPE_NODES)
        levels, by_level = hermegauss(LEVEL_NODES)
        chances = np.outer(by_level, by_slope).ravel() / (2 * math.pi)
        shared = math.sqrt(level) * levels[:, None, None] + slopes[:, None] * loadings
        law = self._model.given(eta, sigma, shared.reshape(len(chances), -1), level + loadings**2)
        means, variances = self._moments(*law)
        sums = np.add.reduceat(means * influence, starts, axis=1)
        between = ((sums - chances @ sums) ** 2).sum(axis=1)
        return float(chances @ (between + variances @ influence**2))


def _normalised(values: Array) -> Array:
    return np.asarray(values / (np.linalg.norm(values) + 1e-300))


def _root(rising: Callable[[float], float]) -> float:
    """Return the variance at which a rising function is 0, or else comes closest."""
    at, low, high = functools.cache(rising), 0.0, 0.1
    if at(low) >= 0:
        return low
    while at(high) < 0:
        if high > LARGEST_VARIANCE or at(high) <= at(low):
            return low
        low, high = high, 3 * high
    return float(scipy.optimize.brentq(at, low, high, xtol=1e-6, rtol=2e-3))
