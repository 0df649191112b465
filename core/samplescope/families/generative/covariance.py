"""Covariance matrices: the truth's, and constraints on fitted ones."""

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.settings.numbers import Numbers

VARIANCES = 1e-6, 1e6
LEAST_EIGENVALUE = 1e-5


class CovarianceMatrix(Numbers):
    """A setting that holds a symmetric, positive definite matrix."""

    __slots__ = ()

    def refine(self, array: Array) -> Array:
        rows, columns = array.shape
        if rows != columns:
            raise self.refusal("be square, d × d", f"{rows} × {columns}")
        variances = array.diagonal()
        if not VARIANCES[0] <= variances.min() <= variances.max() <= VARIANCES[1]:
            rule = "have variances from {:g} to {:g} on its diagonal".format(*VARIANCES)
            raise self.refusal(rule, variances.tolist())
        correlations = array / np.sqrt(np.outer(variances, variances))
        i, j = divmod(int(np.abs(correlations - correlations.T).argmax()), rows)
        if abs(correlations[i, j] - correlations[j, i]) > 1e-9:
            found = f"{array[i, j]:.10g} in row {i + 1}, and {array[j, i]:.10g} in row {j + 1}"
            raise self.refusal("be symmetric", found)
        if (least := np.linalg.eigvalsh(correlations)[0]) < LEAST_EIGENVALUE:
            raise self.refusal(
                "be positive definite, so weaken its correlations: the least eigenvalue of their "
                f"matrix must be {LEAST_EIGENVALUE:g} or more",
                f"{least:.2g}",
            )
        return (array + array.T) / 2


def spread_covariance(d: int, kappa: float, sigma: float, rotate: Generator | None) -> Array:
    """Return σ² Q diag(κ^-½ … κ^½) Qᵀ, where Q is a random rotation or the identity."""
    variances = sigma**2 * (np.geomspace(kappa**-0.5, kappa**0.5, d) if d > 1 else np.ones(1))
    if rotate is None or kappa == 1:
        return np.diag(variances)
    axes = np.linalg.qr(rotate.standard_normal((d, d)))[0]
    return _compose(variances, axes)


def condition_number(covariance: Array) -> float:
    """Return κ, the largest eigenvalue over the smallest."""
    variances = np.linalg.eigvalsh(covariance)
    return float(variances[-1] / variances[0]) if variances[0] > 0 else np.inf


def bound_condition(scatter: Array, max_kappa: float, diagonal: bool) -> Array:
    """Return the likeliest Σ with κ ≤ `max_kappa`, given the residuals' scatter matrix."""
    if diagonal:
        variances, axes = np.diag(scatter), np.eye(len(scatter))
    else:
        variances, axes = np.linalg.eigh(scatter)
    variances = np.maximum(variances, 0)
    if variances.max() > max_kappa * variances.min():
        # The eigenvalues are clipped to [τ, κτ]. At the best τ, what is added at the bottom
        # equals 1/κ of what is cut from the top: a piecewise linear equation.
        knots = np.unique(np.concatenate([variances, variances / max_kappa]))[:, None]
        balance = np.maximum(knots - variances, 0) - np.maximum(variances / max_kappa - knots, 0)
        floor = np.interp(0, balance.sum(axis=1), knots[:, 0])
        variances = np.clip(variances, floor, max_kappa * floor)
    if max_kappa == 1:
        return np.diag(variances)
    return _compose(variances, axes)


def _compose(variances: Array, axes: Array) -> Array:
    covariance = (axes * variances) @ axes.T
    return (covariance + covariance.T) / 2
