"""What the generalised linear models of a yes/no response and of a count share."""

from abc import abstractmethod

import numpy as np

from samplescope.arrays import Array
from samplescope.engine.study import Estimate
from samplescope.families.regression.models import glm_kernels
from samplescope.families.regression.models.base import TINY, Estimated, Model
from samplescope.numerics.censored.clipped import ByRow
from samplescope.numerics.censored.status import Status

NONE = np.empty(0)
_ENDINGS = {
    glm_kernels.RANK_DEFICIENT: Status.RANK_DEFICIENT,
    glm_kernels.SEPARATED: Status.SEPARATED,
    glm_kernels.NOT_CONVERGED: Status.NOT_CONVERGED,
}


class Glm(Model):
    """A model in which all follows from the response's mean and variance."""

    @abstractmethod
    def variance(self, eta: Array, sigma: ByRow) -> Array:
        """Return the variance of the response as it is observed."""

    def row_information(self, eta: Array, sigma: float) -> Array:
        return self.slope(eta, sigma) ** 2 / (self.variance(eta, sigma) + TINY)

    def residuals(self, y: Array, eta: Array, sigma: float) -> Array:
        return np.asarray((y - self.mean(eta, sigma)) / np.sqrt(self.variance(eta, sigma) + TINY))

    def residual_moments(
        self, eta: Array, sigma: float, true_eta: Array, true_sigma: ByRow
    ) -> tuple[Array, Array]:
        ratio = self.variance(true_eta, true_sigma) / (self.variance(eta, sigma) + TINY)
        return self.residuals(self.mean(true_eta, true_sigma), eta, sigma), ratio


def fit_glm(
    link: int,
    x: Array,
    y: Array,
    start: Array,
    offset: Array = NONE,
    frequencies: Array = NONE,
    dispersion: float = 0.0,
) -> Estimate[Estimated]:
    """Maximise a likelihood over the weights, which move from where they start."""
    variance = np.empty((x.shape[1],) * 2)
    ending = glm_kernels.maximise_glm(link, x, y, offset, frequencies, dispersion, start, variance)
    if ending != glm_kernels.CONVERGED:
        return Estimate(None, _ENDINGS[ending])
    return Estimate(Estimated(start, dispersion**0.5, variance=variance))
