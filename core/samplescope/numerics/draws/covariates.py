"""Laws of x."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
import param
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.numerics.draws.ziggurat import standard_normal
from samplescope.settings.base import Option


class Covariates(Option):
    """A law of x. Subclass it and write `sample`; any parameters become sliders.

    Examples
    --------
    >>> class Signs(ss.Covariates):
    ...     def sample(self, n, k, rng):
    ...         return rng.choice([-1.0, 1.0], (n, k))
    >>> ss.GenerativeStudy(x_distribution="signs")
    GenerativeStudy(x_distribution='signs')
    """

    _kind = "law of x"

    finite_variance: ClassVar[bool] = True
    """Without it there is no Fisher information, and so no prediction."""

    @abstractmethod
    def sample(self, n: int, k: int, rng: Generator) -> Array:
        """Return n independent rows of k coordinates."""


class Normal(Covariates):
    """Independent standard normal coordinates."""

    def sample(self, n: int, k: int, rng: Generator) -> Array:
        return standard_normal(rng, n, k)


class Laplace(Covariates):
    """Independent coordinates with exponential tails, of scale 1."""

    def sample(self, n: int, k: int, rng: Generator) -> Array:
        return rng.laplace(size=(n, k))


class Mixture(Covariates):
    """Normal, but each coordinate is shifted by 100 once in a hundred times."""

    def sample(self, n: int, k: int, rng: Generator) -> Array:
        return standard_normal(rng, n, k) + 100.0 * (rng.random((n, k)) < 0.01)


class Constant(Covariates):
    """Always x = 1, so y has one distribution to learn."""

    def sample(self, n: int, k: int, rng: Generator) -> Array:
        return np.ones((n, k))


class Uniform(Covariates):
    """Independent bounded coordinates, of variance 1."""

    def sample(self, n: int, k: int, rng: Generator) -> Array:
        return rng.uniform(-np.sqrt(3), np.sqrt(3), (n, k))


class Cauchy(Covariates):
    """Tails so heavy that x has neither mean nor variance."""

    finite_variance = False

    def sample(self, n: int, k: int, rng: Generator) -> Array:
        return rng.standard_cauchy((n, k))


class Correlated(Covariates):
    """Normal coordinates that are nearly copies of each other."""

    condition = param.Number(
        10_000.0,
        bounds=(1, 1e8),
        softbounds=(1, 1e6),
        label="Condition number of x",
        doc="Variance along (1, …, 1) over the variance across it.",
    )

    def sample(self, n: int, k: int, rng: Generator) -> Array:
        x = standard_normal(rng, n, k)
        along = x.mean(axis=1, keepdims=True)
        squeezed: Array = along + (x - along) / np.sqrt(self.condition)
        return squeezed


class Sparse(Covariates):
    """Most coordinates are exactly 0; the rest are standard normal."""

    density = param.Number(
        0.1,
        bounds=(0.001, 1),
        softbounds=(0.01, 1),
        label="Density",
        doc="The share of coordinates that are not 0.",
    )

    def sample(self, n: int, k: int, rng: Generator) -> Array:
        return np.where(rng.random((n, k)) < self.density, standard_normal(rng, n, k), 0.0)


class YesNo(Covariates):
    """Each coordinate is 1 or 0, as for a treated group and a control group."""

    title = "Yes or no"

    share = param.Number(
        0.5,
        bounds=(0.001, 0.999),
        softbounds=(0.05, 0.95),
        step=0.05,
        label="Share of yes",
        doc="The chance that a coordinate is 1.",
    )

    def sample(self, n: int, k: int, rng: Generator) -> Array:
        return (rng.random((n, k)) < self.share).astype(float)
