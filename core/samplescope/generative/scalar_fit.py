"""Maximum likelihood for one output that may be censored below, above or not at all."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.lapack import dposv

from samplescope.arrays import Array, Mask
from samplescope.generative.likelihood import CensoredLikelihood
from samplescope.generative.newton import maximise
from samplescope.generative.recession import recession_direction, split_space
from samplescope.generative.status import Status

# Finite stand-ins for a mean of ±∞ and for σ = 0. They move a TV by less than 1e-6.
FAR = 1e7
VANISHING = 1e-9


@dataclass(frozen=True, eq=False)
class ScalarFit:
    """The maximum or, where there is none, the limit that the likelihood rises towards."""

    weights: Array
    sigma: float
    status: Status
    runaway: Array | None = None
    """When separated, the direction in which the weights run to infinity."""

    separated: Mask | None = None
    """When separated, the rows that are predicted with certainty."""

    @property
    def limiting_weights(self) -> Array:
        """The weights, carried far along any runaway direction."""
        if self.runaway is None:
            return self.weights
        return self.weights + FAR * self.sigma * self.runaway


@dataclass(frozen=True, eq=False)
class _Rows:
    """The data, split into rows observed exactly and rows known only to lie beyond a limit."""

    x: Array
    y: Array
    censored_x: Array
    limit: Array
    side: Array  # +1 at a lower limit, −1 at an upper one

    def likelihood(self, centre: Array, gram: Array) -> CensoredLikelihood:
        """Return the likelihood of the weights' offset from `centre`."""
        # With y itself in the Gram matrix, one huge row would cancel all the residuals' digits.
        k = len(centre)
        residual = self.y - self.x.dot(centre)
        whole = np.empty((k + 1, k + 1))
        whole[:k, :k] = gram
        whole[k, :k] = whole[:k, k] = -residual.dot(self.x)
        whole[k, k] = residual.dot(residual)
        censored = np.empty((k + 1, len(self.limit)))
        np.multiply(self.censored_x.T, -self.side, out=censored[:k])
        censored[k] = self.side * (self.limit - self.censored_x.dot(centre))
        return CensoredLikelihood(whole, len(self.y), censored)


def fit_scalar(
    x: Array, y: Array, lower: float = 0.0, upper: float = np.inf, sigma: float | None = None
) -> ScalarFit:
    """Fit y = clip(w·x + σ η, lower, upper), with σ estimated unless it is given."""
    exact = y > lower if upper == np.inf else (y > lower) & (y < upper)
    rows = _split(x, y, exact, lower)
    m, k = rows.x.shape
    if m == 0:
        return ScalarFit(np.zeros(k), sigma or 1.0, Status.ALL_CENSORED)
    if m > k > 0:
        gram = rows.x.T.dot(rows.x)
        factor, centre, failed = dposv(gram, rows.y.dot(rows.x))
        if not failed and (factor.diagonal() ** 2 > 1e-10 * gram.diagonal()).all():
            likelihood = rows.likelihood(centre, gram)
            squares = likelihood.gram[-1, -1]
            if sigma or squares > 1e-20 * rows.y.dot(rows.y):
                return _climb(
                    likelihood, centre, sigma or math.sqrt(squares / m), sigma is not None
                )

    fit = _fit_deficient(rows, sigma)
    if fit.separated is None:
        return fit
    separated = np.zeros(len(y), dtype=bool)
    separated[~exact] = fit.separated
    return replace(fit, separated=separated)


def _split(x: Array, y: Array, exact: Mask, lower: float) -> _Rows:
    seen, hidden = exact.nonzero()[0], (~exact).nonzero()[0]
    limit = y[hidden]
    side = (limit <= lower) * 2.0 - 1.0
    return _Rows(x.take(seen, axis=0), y[seen], x.take(hidden, axis=0), limit, side)


def _climb(likelihood: CensoredLikelihood, centre: Array, sigma: float, known: bool) -> ScalarFit:
    start = np.zeros(len(centre) + 1)
    start[-1] = 1 / sigma
    theta, converged = maximise(likelihood, start, fix_sigma=known)
    status = Status.CONVERGED if converged else Status.NOT_CONVERGED
    return ScalarFit(centre + theta[:-1] / theta[-1], sigma if known else 1 / theta[-1], status)


def _fit_deficient(rows: _Rows, sigma: float | None) -> ScalarFit:
    """Fit when the exact rows alone leave some direction of (u, v) free."""
    exact = np.column_stack([rows.x, -rows.y])
    censored = rows.side[:, None] * np.column_stack([-rows.censored_x, rows.limit])
    scale = np.sqrt((exact**2).sum(axis=0) + (censored**2).sum(axis=0))
    scale[scale == 0] = 1
    y_size = float(scale[-1] / np.sqrt(len(rows.y)))
    v_axis = np.eye(len(scale))[-1:]
    equal, at_least = exact / scale, np.vstack([censored / scale, v_axis])
    direction, strict = recession_direction(
        np.vstack([equal, v_axis]) if sigma else equal, at_least
    )
    direction = direction / scale
    if strict[-1]:
        return ScalarFit(direction[:-1] / direction[-1], VANISHING * y_size, Status.PERFECT_FIT)

    # What remains has a maximum, once the directions that no row sees are left at 0.
    separated = strict[:-1]
    kept = rows.censored_x[~separated]
    basis = split_space(np.vstack([rows.x, kept]) / scale[:-1])[0] / scale[:-1, None]
    rest = _Rows(
        rows.x @ basis, rows.y, kept @ basis, rows.limit[~separated], rows.side[~separated]
    )
    centre = np.linalg.lstsq(rest.x, rest.y)[0]
    likelihood = rest.likelihood(centre, rest.x.T @ rest.x)
    fit = _climb(likelihood, centre, sigma or y_size, sigma is not None)
    weights = basis @ fit.weights
    if separated.any():
        runaway = direction[:-1] / np.median(np.abs(rows.censored_x[separated] @ direction[:-1]))
        return ScalarFit(weights, fit.sigma, Status.SEPARATED, runaway, separated)
    deficient = fit.status == Status.CONVERGED and basis.shape[1] < len(weights)
    return ScalarFit(weights, fit.sigma, Status.RANK_DEFICIENT if deficient else fit.status)
