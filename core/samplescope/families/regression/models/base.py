"""What every model must answer: how a response follows from η = x·w, and how to fit w."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array, Indices
from samplescope.engine.study import Estimate
from samplescope.numerics.censored.clipped import ByRow
from samplescope.settings.words import written

TINY = 1e-300  # keeps a row that is predicted with certainty from dividing by 0


Quantity = Callable[[Array, float], Array]
"""A number for each row, from its η and σ."""


class Kind(StrEnum):
    """The kinds of response. Each is read, described and drawn in its own way."""

    MEASUREMENT = "measurement"
    YES_NO = "yes or no"
    COUNT = "count"


@dataclass(frozen=True, eq=False)
class Coefficients:
    """The parameters of a regression."""

    weights: Array
    sigma: float = 0.0
    """The size of the noise that the mean does not imply. Each model says what that is."""

    random_effects: Array | None = None
    """In a mixed model, their covariance over σ²."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimated(Coefficients):
    """Parameters that were fitted, with the sampling covariance of the weights."""

    variance: Array
    df: float = math.inf
    """The degrees of freedom of σ."""

    variance_errors: Array | None = None
    """How `variance` moves with each independent error in the random effects' covariance."""

    def df_of(self, contrast: Array) -> float:
        """Return the degrees of freedom for some rows of a contrast, by Satterthwaite's rule."""
        if self.variance_errors is None:
            return self.df
        errors = (self.variance_errors.dot(contrast.T) * contrast.T).sum(axis=1)
        relative = (errors / (contrast.dot(self.variance) * contrast).sum(axis=1)).ravel()
        return float(1 / (1 / self.df + relative.dot(relative) / (2 * len(contrast))))

    def with_df(self, n: int) -> "Estimated":
        """Allow for the weights that were fitted, as least squares does: σ² and t have n − p."""
        df = max(n - len(self.weights), 1)
        sigma, variance = self.sigma * math.sqrt(n / df), self.variance * (n / df)
        return Estimated(self.weights, sigma, variance=variance, df=df)


class Linearised(NamedTuple):
    """The least-squares problem, with noise of variance 1, that a fit amounts to near its top."""

    design: Array
    """A column for each weight, and then one for log σ if the weights depend on it."""

    residuals: Array
    opens_cluster: Array | None


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """The form of a regression, and what it knows of each row beside x and y."""

    offset: ByRow = field(default=0.0, kw_only=True)
    opens_cluster: Array | None = field(default=None, kw_only=True)
    """1 at each cluster's first row, and 0 at the rest of its rows, which follow that one."""

    key: ClassVar[str]
    title: ClassVar[str]
    """Its name within a sentence."""

    kind: ClassVar[Kind]
    suits: ClassVar[str]
    """The response that it is for."""

    scale: ClassVar[str]
    """What η is, and so what a weight is a change in."""

    ratio: ClassVar[str] = ""
    """What the exponential of a weight is, if it has a name."""

    noise_setting: ClassVar[str] = ""
    """The setting that states its noise, if it fits any: "sigma" or "dispersion"."""

    takes_limits: ClassVar[bool] = False
    models_clusters: ClassVar[bool] = False
    """Whether its likelihood allows for clusters. If not, sandwich errors must."""

    method: ClassVar[str] = "maximum likelihood"

    @abstractmethod
    def mean(self, eta: Array, sigma: ByRow) -> Array:
        """Return the mean of the response as it is observed."""

    @abstractmethod
    def slope(self, eta: Array, sigma: float) -> Array:
        """Return the derivative of that mean in η."""

    @abstractmethod
    def draw(self, eta: Array, sigma: ByRow, rng: Generator) -> Array:
        """Draw an independent response for each η."""

    @abstractmethod
    def given(
        self, eta: Array, sigma: ByRow, shared: Array, variance: ByRow
    ) -> tuple[Array, ByRow]:
        """Return η and σ given a cluster's normal effect, which has this variance.

        Averaged over that effect, the response must keep its mean.
        """

    @abstractmethod
    def sides(self, y: Array) -> Array:
        """Return −1 where a response is the least that it can be, 1 where the most, and else 0."""

    @abstractmethod
    def fit(self, x: Array, y: Array) -> Estimate[Estimated]:
        """Fit as R does. Without one finite maximum there is only a status."""

    @abstractmethod
    def log_likelihood(self, x: Array, y: Array, fit: Estimated) -> float:
        """Return what `fit` has maximised."""

    @abstractmethod
    def linearised(self, x: Array, y: Array, fit: Coefficients) -> Linearised:
        """Return what standard errors are computed from."""

    @abstractmethod
    def row_information(self, eta: Array, sigma: float) -> Array:
        """Return the Fisher information that each row holds about its η."""

    @abstractmethod
    def residuals(self, y: Array, eta: Array, sigma: float) -> Array:
        """Return each row's score for its η, scaled to the variance 1."""

    @abstractmethod
    def residual_moments(
        self, eta: Array, sigma: float, true_eta: Array, true_sigma: ByRow
    ) -> tuple[Array, Array]:
        """Return the mean and the variance of `residuals`, where the truth is another η and σ."""

    @abstractmethod
    def tv(self, x: Array, one: Coefficients, other: Coefficients) -> float:
        """Return the TV between two laws of the response, averaged over the rows."""

    @classmethod
    def of(cls, **known: Any) -> Self:
        """Return the model with as much of what is known of its rows as it has a use for."""
        given = ((each.name, known.get(each.name)) for each in fields(cls))
        own: dict[str, Any] = {name: value for name, value in given if value is not None}
        return cls(**own)

    @property
    def has_sigma(self) -> bool:
        """Whether σ is the standard deviation of a normal noise."""
        return self.noise_setting == "sigma"

    @property
    def noise_parameters(self) -> int:
        """How many parameters a fit has beside the weights."""
        return int(bool(self.noise_setting))

    @property
    def can_spread(self) -> bool:
        """Whether the response's variance can be other than what its mean implies."""
        return True

    def predictor(self, x: Array, weights: Array) -> Array:
        """Return η."""
        eta: Array = x.dot(weights)
        return eta + self.offset if "offset" in self.by_row else eta

    def sample(self, x: Array, truth: Coefficients, rng: Generator) -> Array:
        """Draw responses from the model as it stands."""
        eta = self.predictor(x, truth.weights)
        return self.correlated(self.draw(eta, truth.sigma, rng), eta, truth)

    def correlated(self, y: Array, eta: Array, truth: Coefficients) -> Array:
        """Give independent responses the correlation that the model has within a cluster."""
        return y

    def decorrelated(self, y: Array, eta: Array, truth: Coefficients) -> Array:
        """Undo `correlated`."""
        return y

    def weighted(self, x: Array, truth: Coefficients) -> Array:
        """Return x with each row scaled by the root of that information."""
        information = self.row_information(self.predictor(x, truth.weights), truth.sigma)
        return np.asarray(x * np.sqrt(information)[:, None])

    def sigma_of(self, eta: Array, squares: Array, fitted: float) -> float:
        """Return the σ at which `residuals`, taken at the fitted σ, have about these squares."""
        return fitted

    def recentred(self, eta: Array, fitted: float, sigma: Array) -> Array:
        """Return the η at which rows with another σ than the fitted one leave a fit unbiased."""
        return eta

    def for_tests(self, fit: Estimated, n: int) -> Estimated:
        """Return a fit of n rows, corrected so that its tests hold their level."""
        return fit

    def information(self, x: Array, truth: Coefficients) -> Array:
        """Return the Fisher information that an average row holds about the weights."""
        weighted = self.weighted(x, truth)
        return np.asarray(weighted.T @ weighted / len(x))

    def predictions(self, eta: Array, sigma: float) -> dict[str, Array]:
        """Return what can be said of a new row."""
        return {"latent_mean": eta, "observed_mean": self.mean(eta, sigma)}

    def quantities(self) -> dict[str, tuple[Quantity, Quantity]]:
        """Return what a marginal effect can be on, each with its derivative in η."""
        return {"observed_mean": (self.mean, self.slope)}

    def events(self, eta: Array) -> Array | None:
        """Return how many yeses or counted events each row is expected to give, if it has any."""
        return None

    def dispersion(self, fit: Coefficients) -> dict[str, float]:
        """Return the fitted noise under its usual names, if it is not a standard deviation."""
        return {}

    @cached_property
    def by_row(self) -> dict[str, Array]:
        """The fields that hold a value for each row."""
        return {name: v for name, v in vars(self).items() if isinstance(v, np.ndarray)}

    def take(self, rows: Indices) -> Self:
        """Return the model of some rows, among which clusters are whole."""
        if not self.by_row:
            return self
        return replace(self, **{name: v.take(rows, axis=0) for name, v in self.by_row.items()})

    def without_others(self, rows: Indices) -> Self:
        """Return the model of some rows, in order, which may leave parts of clusters out."""
        if self.opens_cluster is None:
            return self.take(rows)
        opens = np.diff(self.opens_cluster.cumsum()[rows], prepend=0) > 0
        return replace(self.take(rows), opens_cluster=opens.astype(float))


def response_in_words(kind: Kind, *means: float) -> tuple[str, ...]:
    """Return what the mean of a kind of response is called, and then some values of it."""
    if kind == Kind.YES_NO:
        return "chance of a yes", *(f"{written(100 * mean)}%" for mean in means)
    return "mean count" if kind == Kind.COUNT else "mean response", *map(written, means)
