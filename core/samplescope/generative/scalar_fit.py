"""Maximum likelihood for one output that may be censored below, above or not at all."""

import math
from dataclasses import dataclass

import numpy as np

from samplescope.arrays import Array, Mask
from samplescope.compiled import packed
from samplescope.generative.recession import recession_direction, split_space
from samplescope.generative.scalar_kernels import (
    arrange,
    climb,
    fill_gram,
    least_squares,
    subtract_fit,
)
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


class _Rows:
    """The data as the kernels take them. The first m rows are those observed exactly."""

    def __init__(self, x: Array, y: Array, lower: float, upper: float) -> None:
        n, k = x.shape
        if y.shape != (n,):
            raise ValueError(f"x has {n} rows, but y has the shape {y.shape}.")
        self.columns, self.gram = np.empty((k + 1, n)), np.empty((k + 1, k + 1))
        self.m = arrange(packed(x), packed(y), lower, upper, self.columns)
        fill_gram(self.columns, self.m, self.gram, 0)

    @property
    def squares(self) -> float:
        """The exact rows' sum of y²."""
        return float(self.gram[-1, -1])

    def centre(self, weights: Array) -> None:
        """Replace y by its residual."""
        # With y itself in the Gram matrix, one huge row would cancel all the residuals' digits.
        subtract_fit(self.columns, weights)
        fill_gram(self.columns, self.m, self.gram, len(weights))

    def fit(self, weights: Array, sigma: float, known: bool) -> ScalarFit:
        """Climb from σ and the weights that the rows are centred on."""
        sigma, converged = climb(self.columns, self.m, self.gram, weights, sigma, known)
        return ScalarFit(weights, sigma, Status.CONVERGED if converged else Status.NOT_CONVERGED)


def fit_scalar(
    x: Array, y: Array, lower: float = 0.0, upper: float = np.inf, sigma: float | None = None
) -> ScalarFit:
    """Fit y = clip(w·x + σ η, lower, upper), with σ estimated unless it is given."""
    rows, weights = _Rows(x, y, lower, upper), np.zeros(x.shape[1])
    if rows.m == 0:
        return ScalarFit(weights, sigma or 1.0, Status.ALL_CENSORED)
    if rows.m > len(weights) > 0 and least_squares(rows.gram, weights):
        rounding = 1e-20 * rows.squares
        rows.centre(weights)
        if sigma or rows.squares > rounding:
            return rows.fit(weights, sigma or math.sqrt(rows.squares / rows.m), sigma is not None)
    return _fit_deficient(x, y, lower, upper, sigma)


def _fit_deficient(
    x: Array, y: Array, lower: float, upper: float, sigma: float | None
) -> ScalarFit:
    """Fit when the exact rows alone leave some direction of (u, v) free."""
    rows, exact = _Rows(x, y, lower, upper), (y > lower) & (y < upper)
    scale = np.sqrt((rows.columns**2).sum(axis=1))
    scale[scale == 0] = 1
    y_size = float(scale[-1] / math.sqrt(rows.m))
    scaled, v_axis = rows.columns.T / scale, np.eye(1, len(scale), len(scale) - 1)
    equal, at_least = scaled[: rows.m], np.concatenate([scaled[rows.m :], v_axis])
    direction, strict = recession_direction(
        np.concatenate([equal, v_axis]) if sigma else equal, at_least
    )
    direction = direction / scale
    if strict[-1]:
        return ScalarFit(direction[:-1] / direction[-1], VANISHING * y_size, Status.PERFECT_FIT)

    # What remains has a maximum, once the directions that no row sees are left at 0.
    separated = np.zeros(len(y), dtype=bool)
    separated[~exact] = strict[:-1]
    kept = x[~separated]
    basis = split_space(kept / scale[:-1])[0] / scale[:-1, None]
    rest = _Rows(kept @ basis, y[~separated], lower, upper)
    centre = packed(np.linalg.lstsq(x[exact] @ basis, y[exact])[0])
    rest.centre(centre)
    fit = rest.fit(centre, sigma or y_size, sigma is not None)
    weights = basis @ fit.weights
    if separated.any():
        runaway = direction[:-1] / np.median(np.abs(x[separated] @ direction[:-1]))
        return ScalarFit(weights, fit.sigma, Status.SEPARATED, runaway, separated)
    deficient = fit.status == Status.CONVERGED and basis.shape[1] < len(weights)
    return ScalarFit(weights, fit.sigma, Status.RANK_DEFICIENT if deficient else fit.status)
