"""The five models: how a response follows from its linear predictor η = x·w, and how to fit w."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.random import Generator
from scipy.special import expit, log_ndtr, ndtr, pdtr

from samplescope.arrays import Array
from samplescope.engine.compiled import packed
from samplescope.engine.compiled.ziggurat import standard_normal
from samplescope.engine.study import Estimate
from samplescope.errors import SettingError
from samplescope.families.generative.exact_tv import mean_tv
from samplescope.families.generative.normal import chances, log_pdf
from samplescope.families.generative.scalar_fit import fit_scalar
from samplescope.families.generative.status import Status
from samplescope.families.regression import kernels
from samplescope.families.regression.clipped import Clipped
from samplescope.settings.validation import short_repr
from samplescope.settings.vocabulary import option

LARGEST_COUNT = 1e15
TOO_LARGE = "counts_too_large"
_ENDINGS = {
    kernels.RANK_DEFICIENT: Status.RANK_DEFICIENT,
    kernels.SEPARATED: Status.SEPARATED,
    kernels.NOT_CONVERGED: Status.NOT_CONVERGED,
}


@dataclass(frozen=True, eq=False)
class Equation:
    """The weights of a regression, and its σ. That is 1 for a model that has none."""

    weights: Array
    sigma: float = 1.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimated(Equation):
    """An equation that was fitted, with the sampling covariance of its weights."""

    variance: Array
    freedom: float = math.inf
    """The degrees of freedom of its tests: infinite, except in the linear model."""


@dataclass(frozen=True)
class Model(ABC):
    """The form of a regression, with the limits at which its response is censored."""

    lower: float = -math.inf
    upper: float = math.inf

    key: ClassVar[str]
    title: ClassVar[str]
    """Its name within a sentence."""

    suits: ClassVar[str]
    """The kind of response that it is for."""

    scale: ClassVar[str]
    """What η is, and so what a weight is a change in."""

    ratio: ClassVar[str] = ""
    """What the exponential of a weight is, if it has a name."""

    @abstractmethod
    def mean(self, eta: Array, sigma: float) -> Array:
        """Return the mean of the response as it is observed."""

    @abstractmethod
    def slope(self, eta: Array, sigma: float) -> Array:
        """Return the derivative of that mean in η."""

    @abstractmethod
    def draw(self, eta: Array, sigma: float, rng: Generator) -> Array:
        """Draw a response for each η."""

    @abstractmethod
    def fit(self, x: Array, y: Array) -> Estimate[Estimated]:
        """Maximise the likelihood. Without one finite maximum there is only a status."""

    @abstractmethod
    def information(self, x: Array, truth: Equation) -> Array:
        """Return the Fisher information that an average row holds about the weights."""

    @abstractmethod
    def tv(self, x: Array, one: Equation, other: Equation) -> float:
        """Return the TV between two laws of the response, averaged over the rows."""


class Tobit(Model):
    """A normal response whose values beyond a limit are recorded as that limit."""

    key, title, suits = "tobit", "Tobit", "a measurement with a limit"
    scale = "uncensored mean"

    def clipped(self, eta: Array, sigma: float) -> Clipped:
        """Return the law of the response."""
        return Clipped(eta, sigma, self.lower, self.upper)

    def mean(self, eta: Array, sigma: float) -> Array:
        return self.clipped(eta, sigma).observed_mean()

    def slope(self, eta: Array, sigma: float) -> Array:
        return self.clipped(eta, sigma).p_uncensored()

    def draw(self, eta: Array, sigma: float, rng: Generator) -> Array:
        y = eta + sigma * standard_normal(rng, len(eta), 1).ravel()
        return np.minimum(np.maximum(y, self.lower), self.upper)

    def fit(self, x: Array, y: Array) -> Estimate[Estimated]:
        found = fit_scalar(x, y, self.lower, self.upper)
        if found.status != Status.CONVERGED:
            return Estimate(None, found.status)
        weights, sigma, variance = found.weights, found.sigma, np.empty((x.shape[1],) * 2)
        if not kernels.normal_variance(x, y, self.lower, self.upper, weights, sigma, variance):
            return Estimate(None, Status.RANK_DEFICIENT)
        return Estimate(Estimated(weights, sigma, variance=variance))

    def information(self, x: Array, truth: Equation) -> Array:
        eta = x @ truth.weights
        ends = (((limit - eta) / truth.sigma).clip(-30, 30) for limit in (self.lower, self.upper))
        # What the rows between the limits, and those at each, say of the mean and of log σ.
        on_mean, across, on_sigma = np.zeros((3, len(x)))
        for z, side in zip(ends, (-1, 1), strict=True):
            density, below = np.exp(log_pdf(z)), ndtr(z)
            atom = density * np.exp(log_pdf(z) - log_ndtr(-side * z))
            on_mean += side * (below - z * density) + atom
            across += z * atom - side * (z * z + 1) * density
            on_sigma += side * (2 * below - (z**3 + z) * density) + z * z * atom
        shared = across @ x
        # Estimating σ as well uses up some of it.
        lost = np.outer(shared, shared) / max(on_sigma.sum(), 1e-300)
        return np.asarray(((x.T * on_mean) @ x - lost) / (len(x) * truth.sigma**2))

    def tv(self, x: Array, one: Equation, other: Equation) -> float:
        laws = (one.weights, 0.0, one.sigma, other.weights, 0.0, other.sigma)
        return mean_tv(x, *laws, self.lower, self.upper, np.empty(0))[0]


class Linear(Tobit):
    """A normal response with no limits, whose tests are exact."""

    key, title, suits = "linear", "linear", "a measurement"
    scale = "mean"

    def mean(self, eta: Array, sigma: float) -> Array:
        return eta

    def fit(self, x: Array, y: Array) -> Estimate[Estimated]:
        if (found := (estimate := super().fit(x, y)).model) is None:
            return estimate
        freedom = len(y) - x.shape[1]
        unbiased = len(y) / freedom
        sigma, variance = found.sigma * math.sqrt(unbiased), found.variance * unbiased
        return Estimate(Estimated(found.weights, sigma, variance=variance, freedom=freedom))


class Discrete(Model):
    """A model of a yes/no response or a count, which has no σ."""

    link: ClassVar[int]

    @abstractmethod
    def row_information(self, eta: Array) -> Array:
        """Return the Fisher information that each row holds about its η."""

    def start(self, x: Array, y: Array) -> Array:
        """Return the weights from which a fit climbs."""
        return np.zeros(x.shape[1])

    def fit(self, x: Array, y: Array) -> Estimate[Estimated]:
        weights, variance = self.start(x, y), np.empty((x.shape[1],) * 2)
        ending, _ = kernels.climb_glm(self.link, x, y, weights, variance, np.empty(len(y)))
        if ending != kernels.CONVERGED:
            return Estimate(None, _ENDINGS[ending])
        return Estimate(Estimated(weights, variance=variance))

    def information(self, x: Array, truth: Equation) -> Array:
        return (x.T * self.row_information(x @ truth.weights)) @ x / len(x)


class Binary(Discrete):
    """A model of a response that is 0 or 1."""

    suits = "yes or no"

    def draw(self, eta: Array, sigma: float, rng: Generator) -> Array:
        y = rng.random(len(eta))
        kernels.answer(self.link, packed(eta), y)
        return y

    def tv(self, x: Array, one: Equation, other: Equation) -> float:
        return float(np.abs(self.mean(x @ one.weights, 1) - self.mean(x @ other.weights, 1)).mean())


class Logistic(Binary):
    """η is the log of the odds of a yes."""

    key, title, link = "logistic", "logistic", kernels.LOGISTIC
    scale, ratio = "log-odds", "odds ratio"

    def mean(self, eta: Array, sigma: float) -> Array:
        return expit(eta)

    def slope(self, eta: Array, sigma: float) -> Array:
        return expit(eta) * expit(-eta)

    def row_information(self, eta: Array) -> Array:
        return self.slope(eta, 1)


class Probit(Binary):
    """The chance of a yes is Φ(η)."""

    key, title, link = "probit", "probit", kernels.PROBIT
    scale = "probit"

    def mean(self, eta: Array, sigma: float) -> Array:
        return chances(eta)

    def slope(self, eta: Array, sigma: float) -> Array:
        return np.exp(log_pdf(eta))

    def row_information(self, eta: Array) -> Array:
        eta = eta.clip(-40, 40)
        return np.exp(2 * log_pdf(eta) - log_ndtr(eta) - log_ndtr(-eta))


class Poisson(Discrete):
    """η is the log of a count's mean."""

    key, title, suits, link = "poisson", "Poisson", "a count", kernels.POISSON
    scale, ratio = "log of the mean", "rate ratio"

    def mean(self, eta: Array, sigma: float) -> Array:
        return np.exp(np.minimum(eta, 300))  # whose square is still a number

    def slope(self, eta: Array, sigma: float) -> Array:
        return self.mean(eta, sigma)

    def row_information(self, eta: Array) -> Array:
        return self.mean(eta, 1)

    def draw(self, eta: Array, sigma: float, rng: Generator) -> Array:
        return rng.poisson(np.minimum(self.mean(eta, sigma), 2 * LARGEST_COUNT)).astype(float)

    def start(self, x: Array, y: Array) -> Array:
        weights = np.zeros(x.shape[1])
        if (x[:, 0] == 1).all():
            weights[0] = math.log((y.sum() + 0.5) / len(y))
        return weights

    def fit(self, x: Array, y: Array) -> Estimate[Estimated]:
        return Estimate(None, TOO_LARGE) if y.max() > LARGEST_COUNT else super().fit(x, y)

    def tv(self, x: Array, one: Equation, other: Equation) -> float:
        a, b = (self.mean((x @ each.weights).clip(-300), 1) for each in (one, other))
        # The two laws cross once, at the logarithmic mean of their means.
        gap = np.log(b / a)
        crossing = np.floor(np.divide(b - a, gap, out=a.copy(), where=np.abs(gap) > 1e-9))
        return float(np.abs(pdtr(crossing, a) - pdtr(crossing, b)).mean())


MODELS: dict[str, type[Model]] = {m.key: m for m in (Linear, Tobit, Logistic, Probit, Poisson)}
MENU = {f"{m.title.capitalize()}: {m.suits}": key for key, m in MODELS.items()}


def model_named(name: object) -> type[Model]:
    """Return a model by its key, in any case."""
    if (model := MODELS.get(str(name).lower())) is None:
        raise SettingError(
            f"There is no model {short_repr(name)}. Use {option('model')} with one of "
            f"{', '.join(MODELS)}."
        )
    return model
