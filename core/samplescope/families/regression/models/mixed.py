"""The linear mixed model with one grouping column."""

import math
from dataclasses import dataclass, field

import numpy as np

from samplescope.arrays import Array
from samplescope.engine.study import Estimate
from samplescope.families.regression.models import mixed_kernels
from samplescope.families.regression.models.base import Coefficients, Estimated
from samplescope.families.regression.models.normal import Linear
from samplescope.numerics.censored.clipped import Clipped
from samplescope.numerics.censored.status import Status


@dataclass(frozen=True, eq=False)
class Mixed(Linear):
    """y = x·w + z·b + noise, where each cluster draws its own normal b. σ is the noise's."""

    z: Array = field(kw_only=True)
    opens_cluster: Array = field(kw_only=True)

    key, title, suits = "mixed", "linear mixed", "a repeated measurement"
    method, models_clusters = "restricted maximum likelihood (REML)", True

    @property
    def noise_parameters(self) -> int:
        return 1 + math.comb(self.z.shape[1] + 1, 2)

    def fit(self, x: Array, y: Array) -> Estimate[Estimated]:
        (n, k), q = x.shape, self.z.shape[1]
        weights, covariance = np.empty(k), np.empty((q, q))
        variances = np.empty((self.noise_parameters, k, k))
        data = x, self.z, y - self.offset, self.opens_cluster
        sigma, converged = mixed_kernels.fit_reml(*data, weights, covariance, variances)
        if not converged:
            return Estimate(None, Status.NOT_CONVERGED if sigma else Status.RANK_DEFICIENT)
        variance, errors = variances[0], variances[1:]
        fit = Estimated(
            weights, sigma, covariance, variance=variance, df=n - k, variance_errors=errors
        )
        return Estimate(fit)

    def log_likelihood(self, x: Array, y: Array, fit: Estimated) -> float:
        white, log_determinant = self._filtered(x, fit)
        log_determinant += 2 * np.log(np.linalg.svdvals(white)).sum()
        return -float(log_determinant + fit.df * (1 + math.log(2 * math.pi * fit.sigma**2))) / 2

    def correlated(self, y: Array, eta: Array, truth: Coefficients) -> Array:
        return eta + self._filtered((y - eta)[:, None], truth, whiten=False)[0].ravel()

    def decorrelated(self, y: Array, eta: Array, truth: Coefficients) -> Array:
        return eta + self._filtered((y - eta)[:, None], truth)[0].ravel()

    def weighted(self, x: Array, truth: Coefficients) -> Array:
        return self._filtered(x, truth)[0] / truth.sigma

    def information(self, x: Array, truth: Coefficients) -> Array:
        # Woodbury's identity, since the page's own process asks for this, and runs no kernel.
        z, starts, covariance = self.z[:, :, None], self.opens_cluster.nonzero()[0], _of(truth)
        zz, zx = (np.add.reduceat(z * each[:, None], starts) for each in (self.z, x))
        shrunk = covariance @ np.linalg.solve(np.eye(len(covariance)) + zz @ covariance, zx)
        lost = np.tensordot(zx, shrunk, axes=((0, 1), (0, 1)))
        return np.asarray((x.T @ x - lost) / (len(x) * truth.sigma**2))

    def tv(self, x: Array, one: Coefficients, other: Coefficients) -> float:
        first, second = (
            (self.predictor(x, c.weights), c.sigma * np.sqrt(1 + (self.z @ _of(c) * self.z).sum(1)))
            for c in (one, other)
        )
        return float(Clipped(*first, self.lower, self.upper).tv(*second).mean())

    def _filtered(
        self, values: Array, at: Coefficients, whiten: bool = True
    ) -> tuple[Array, float]:
        result = values.copy(order="C")
        clusters = self.z, self.opens_cluster, _of(at)
        return result, mixed_kernels.filter_clusters(*clusters, result, whiten)


def _of(coefficients: Coefficients) -> Array:
    assert coefficients.random_effects is not None
    return coefficients.random_effects
