"""Maximum likelihood for one output that may be censored below, above or not at all."""

from dataclasses import dataclass

import numpy as np

from samplescope.arrays import Array, Mask
from samplescope.numerics.censored.recession import recession_direction, split_space
from samplescope.numerics.censored.scalar_kernel import fit_censored
from samplescope.numerics.censored.status import Status
from samplescope.numerics.compiled import packed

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


def fit_scalar(
    x: Array,
    y: Array,
    lower: Array | float = 0.0,
    upper: Array | float = np.inf,
    sigma: float | None = None,
) -> ScalarFit:
    """Fit y = clip(w·x + σ η, lower, upper), with σ estimated unless it is given.

    A limit is one number, or one for each row.
    """
    return fit_marked(x, y, np.subtract(y >= upper, y <= lower, dtype=float), sigma)


def fit_marked(x: Array, y: Array, sides: Array, sigma: float | None = None) -> ScalarFit:
    """Fit rows marked −1 if the truth is their y or less, 1 if that or more, and else 0."""
    if y.shape != x.shape[:1]:
        raise ValueError(f"x has {len(x)} rows, but y has the shape {y.shape}.")
    x, y, weights = packed(x), packed(y), np.empty(x.shape[1])
    found, converged = fit_censored(
        x, y, sides, -1.0, 1.0, weights, sigma or 0.0, bool(sigma), True
    )
    if found == 0:
        return _fit_deficient(x, y, sides, sigma)
    return ScalarFit(weights, found, Status.CONVERGED if converged else Status.NOT_CONVERGED)


def _fit_deficient(x: Array, y: Array, sides: Array, sigma: float | None) -> ScalarFit:
    """Fit when the exact rows alone leave some direction of (u, v) free."""
    exact = sides == 0
    if not exact.any():
        return ScalarFit(np.zeros(x.shape[1]), sigma or 1.0, Status.ALL_CENSORED)
    rows = np.column_stack([x, -y])
    equal, at_least = rows[exact], (rows * sides[:, None])[~exact]
    scale = np.sqrt((equal**2).sum(axis=0) + (at_least**2).sum(axis=0))
    scale[scale == 0] = 1
    y_size = float(scale[-1] / np.sqrt(len(equal)))
    v_axis = np.eye(1, len(scale), len(scale) - 1)
    direction, strict = recession_direction(
        np.concatenate([equal / scale, v_axis]) if sigma else equal / scale,
        np.concatenate([at_least / scale, v_axis]),
    )
    direction = direction / scale
    if strict[-1]:
        return ScalarFit(direction[:-1] / direction[-1], VANISHING * y_size, Status.PERFECT_FIT)

    # What remains has a maximum, once the directions that no row sees are left at 0.
    separated = np.zeros(len(y), dtype=bool)
    separated[~exact] = strict[:-1]
    seen = np.concatenate([x[exact], x[~exact & ~separated]])
    basis = split_space(seen / scale[:-1])[0] / scale[:-1, None]
    fit = packed(np.linalg.lstsq(x[exact] @ basis, y[exact])[0])
    rest = packed(x[~separated] @ basis), y[~separated], sides[~separated]
    found, converged = fit_censored(*rest, -1.0, 1.0, fit, sigma or y_size, bool(sigma), False)
    if separated.any():
        runaway = direction[:-1] / np.median(np.abs(x[separated] @ direction[:-1]))
        return ScalarFit(basis @ fit, found, Status.SEPARATED, runaway, separated)
    status = Status.RANK_DEFICIENT if len(fit) < x.shape[1] else Status.CONVERGED
    return ScalarFit(basis @ fit, found, status if converged else Status.NOT_CONVERGED)
