"""Each group's count, mean and scatter, which are all that a t test or an F test needs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy import special

from samplescope.arrays import Array
from samplescope.families.designs.shared.hypothesis import Inference, omnibus, wald


class Moments(NamedTuple):
    """The sums of some variables, with the axes (trial, group, variable, variable)."""

    size: Array
    mean: Array
    scatter: Array
    """The sums of squares and products about the mean."""

    @classmethod
    def of(cls, groups: Sequence[Array]) -> "Moments":
        """Sum each group's values, with the axes (trial, unit, variable). NaN is a lost unit."""
        parts = []
        for values in groups:
            size = np.isfinite(values[..., 0]).sum(1)
            mean = np.nansum(values, 1) / size[:, None]
            centred = np.nan_to_num(values - mean[:, None])
            parts.append((size, mean, centred.mT @ centred))
        return cls(*(np.stack(each, 1) for each in zip(*parts, strict=True)))

    @classmethod
    def of_normals(cls, size: Array, variables: int, rng: Generator) -> "Moments":
        """Draw the sums of independent standard normals, at a cost that does not grow with n."""
        mean = rng.standard_normal((*size.shape, variables))
        mean /= np.sqrt(np.where(size, size, np.nan))[..., None]
        # Bartlett's decomposition of the Wishart law.
        df, steps = size[..., None] - 1 - np.arange(variables), np.arange(variables)
        root = np.tril(rng.standard_normal((*mean.shape, variables)), -1) * (df > 0)[..., None, :]
        root[..., steps, steps] = np.sqrt(2 * rng.standard_gamma(df.clip(0) / 2))
        return cls(size, mean, root @ root.mT)

    def mapped(self, shift: ArrayLike, matrix: ArrayLike) -> "Moments":
        """Return the sums of shift + matrix @ variables. Either may differ between the groups."""
        matrix = np.asarray(matrix, float)
        mean = shift + (matrix @ self.mean[..., None])[..., 0]
        return Moments(self.size, mean, matrix @ self.scatter @ matrix.mT)


def square_root(covariance: ArrayLike) -> Array:
    """Return a matrix that gives standard normals this covariance, which may be singular."""
    variances, axes = np.linalg.eigh(np.asarray(covariance, float))
    return np.asarray(axes * np.sqrt(variances.clip(0))[..., None, :])


def with_baseline(sds: ArrayLike, correlation: float) -> Array:
    """Return each group's matrix from standard normals to an outcome and any baseline."""
    sds = np.reshape(sds, (-1, 1, 1))
    if not correlation:
        return np.asarray(sds, float)
    outcome = [[np.sqrt(1 - correlation**2), correlation], [0, 0]]
    return np.asarray(sds * outcome + [[0, 0], [0, 1]])


class GroupMeans(NamedTuple):
    """The least-squares fit of a mean to each group."""

    size: Array
    means: Array
    """(trial, group, outcome)."""

    squares: Array
    """Each group's residual sum of squares, over all outcomes."""

    df: Array
    imbalance: Array
    """Each group's mean baseline, over the root of the baseline's sum of squares."""

    @classmethod
    def fit(cls, data: Moments, adjusts: bool = False) -> "GroupMeans":
        """Fit it. If it adjusts, the second variable is a baseline with one slope in all groups."""
        size, mean, scatter = data
        df = size.sum(1) - size.shape[1]
        if not adjusts:
            return cls(size, mean, np.einsum("...ii", scatter), df * mean.shape[2], 0.0 * size)
        yy, xy, xx = scatter[..., 0, 0], scatter[..., 0, 1], scatter[..., 1, 1]
        spread = xx.sum(1, keepdims=True)
        slope = xy.sum(1, keepdims=True) / spread
        means = (mean[..., 0] - slope * mean[..., 1])[..., None]
        squares = yy - 2 * slope * xy + slope**2 * xx
        return cls(size, means, squares, df - 1, mean[..., 1] / np.sqrt(spread))

    def t_test(self, contrast: ArrayLike, is_welch: bool = False) -> Inference:
        """Test a contrast, with one variance for all groups or with one for each."""
        weights, df = np.asarray(contrast, float), self.df
        pooled, shares = self.squares.sum(1) / df, weights**2 / self.size
        parts = shares * pooled[:, None]
        if is_welch:
            own_df = (self.size - 1) * (df / (self.size - 1).sum(1))[:, None]
            parts = shares * self.squares / np.where(own_df > 0, own_df, np.nan)
            df = welch_df(parts, own_df)
        variance = parts.sum(1) + pooled * (self.imbalance * weights).sum(1) ** 2
        return wald((self.means[..., 0] * weights).sum(1), np.sqrt(variance), df)

    def f_test(self, contrasts: Array) -> Inference:
        """Test that some contrasts between the groups are 0 in every outcome."""
        terms, df = len(contrasts) * self.means.shape[2], np.where(self.df > 0, self.df, np.nan)
        explained = explained_squares(contrasts, self.means, self.size, self.imbalance)
        return omnibus(special.fdtrc(terms, df, explained / terms / (self.squares.sum(1) / df)))


def welch_df(parts: Array, df: Array) -> Array:
    """Return the degrees of freedom of a sum of estimated variances, along the last axis."""
    return np.asarray(parts.sum(-1) ** 2 / (parts**2 / df).sum(-1))


def explained_squares(contrasts: Array, means: Array, size: Array, imbalance: Array) -> Array:
    """Return the sum of squares that belongs to some contrasts."""
    apart, tilt = contrasts @ means, contrasts @ imbalance[..., None]
    variance = contrasts / np.where(size > 0, size, np.nan)[:, None] @ contrasts.T + tilt @ tilt.mT
    return np.asarray((apart * np.linalg.solve(variance, apart)).sum((-1, -2)))
