"""Draw a pilot's clusters, and responses that vary as its own do."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array, Indices
from samplescope.families.regression.models.base import Coefficients, Model
from samplescope.numerics.censored.clipped import ByRow


@dataclass(frozen=True, eq=False)
class Spread:
    """Noise to draw in place of the model's own. It leaves every coefficient's meaning as it is."""

    sigma: ByRow
    """For all of the pilot's rows, or for each."""

    inflation: float = 1.0
    """The variance of the tested estimate, over what the model makes it."""

    cluster_variance: float = 0.0
    """That of a normal effect which moves all the rows of a cluster alike."""

    loadings: Array | None = None
    """How far each row moves with its cluster's own, standard normal, slope in the tested term."""

    def draw(
        self, rows: Indices, x: Array, model: Model, truth: Coefficients, rng: Generator
    ) -> Array:
        """Draw responses for some of the pilot's rows, which have this x and this model."""
        eta = centre = model.predictor(x, truth.weights)
        if isinstance(sigma := self.sigma, np.ndarray):
            sigma = sigma[rows]
            centre = model.recentred(eta, truth.sigma, sigma)
        if self.loadings is not None and model.opens_cluster is not None:
            cluster, loadings = model.opens_cluster.cumsum().astype(int) - 1, self.loadings[rows]
            level, slope = rng.standard_normal((2, cluster[-1] + 1)).take(cluster, axis=1)
            shared = math.sqrt(self.cluster_variance) * level + loadings * slope
            centre, sigma = model.given(centre, sigma, shared, self.cluster_variance + loadings**2)
        return model.correlated(model.draw(centre, sigma, rng), eta, truth)


class Clusters:
    """A pilot's clusters, in the order of what is compared between them."""

    def __init__(self, opens_cluster: Array, compared: Array) -> None:
        starts = opens_cluster.nonzero()[0]
        sizes = np.diff(starts, append=len(opens_cluster))
        order = np.argsort((np.add.reduceat(compared, starts) / sizes).round(9), kind="stable")
        self._starts, self._sizes = starts[order], sizes[order]

    def rows(self, n: int, rng: Generator) -> Indices:
        """Return the rows of n clusters, one from each nth of that order, which fixes the arms."""
        chosen = ((np.arange(n) + rng.random(n)) * (len(self._sizes) / n)).astype(int)
        starts = self._starts.take(chosen, mode="clip")
        sizes = self._sizes.take(chosen, mode="clip")
        ends = sizes.cumsum()
        return np.asarray((starts + sizes - ends).repeat(sizes) + np.arange(ends[-1]))
