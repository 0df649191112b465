"""A regression to plan with no pilot table: the user states the effect and the law of x."""

from collections.abc import Sequence
from types import MappingProxyType

import numpy as np
import param
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.engine.seeding import Purpose, rng_at
from samplescope.engine.study import Shortcut
from samplescope.engine.unit import Unit, dropout_parameter
from samplescope.errors import SettingError
from samplescope.families.regression.inference.analysis import Rows
from samplescope.families.regression.models import MENU, MODELS
from samplescope.families.regression.models.base import Coefficients, Model
from samplescope.families.regression.models.binary import Binary
from samplescope.families.regression.shortcut import yes_no_trials
from samplescope.families.regression.tested import TestedRegression
from samplescope.numerics.draws.covariates import Covariates, Normal
from samplescope.numerics.draws.ziggurat import agrees_with_numpy
from samplescope.settings.choices import Choice

FORMULA_CELLS = 400_000


class RegressionStudy(TestedRegression):
    """A regression on k inputs, of which the first is tested. It needs no pilot table.

    The linear predictor is `intercept + effect × x₁ + other_effects × (x₂ + … + xₖ)`.

    Parameters
    ----------
    model
        "linear", "tobit" (censored below at 0), "logistic", "probit", "poisson" or
        "negative_binomial".
    effect
        The coefficient of x₁.
    odds_ratio, rate_ratio
        The effect as a ratio, in a logistic model or in one of a count.
    intercept
        The linear predictor where every input is 0.
    k
        The number of inputs. The intercept is fitted as well.
    other_effects
        The coefficient of each input but the first.
    sigma
        The standard deviation of the noise, in the linear and Tobit models.
    dispersion
        In the negative binomial model, a count of mean μ has the variance μ + dispersion × μ².
    x_distribution
        The law of the inputs, such as "normal", or "yes_no" for two groups.
    dropout
        The share of those recruited who give no outcome.
    alpha
        The level of the test. Intervals have the confidence 1 − alpha.
    alternative
        "two-sided", or "greater" or "less" to count effects of one sign alone.

    Examples
    --------
    >>> study = ss.RegressionStudy(model="logistic", odds_ratio=1.5)
    >>> ss.plan(study, power=0.95).interval  # the published answer is 337
    (320, 346)
    >>> ss.plan(study, metric="half_width", at_most=0.2).n
    488
    """

    family, title = "regression", "Regression"
    sizes = MappingProxyType({"parameter_count": "Fitted parameters p"})

    model: "param.Selector[str]" = param.Selector(
        default="logistic", objects=MENU, label="Model", doc="Choose it by the kind of response."
    )
    effect = param.Number(
        0.4,
        softbounds=(-1.5, 1.5),
        step=0.01,
        label="Effect",
        doc="The coefficient of x: the change in the mean, log-odds, probit or log of the rate "
        "when x rises by 1. Choose the smallest that would matter.",
    )
    intercept = param.Number(
        0.0,
        softbounds=(-5, 5),
        step=0.05,
        label="Intercept",
        doc="That mean, log-odds, probit or log of the rate where x is 0.",
    )
    k = param.Integer(
        1,
        bounds=(1, 200),
        softbounds=(1, 30),
        label="Inputs k",
        doc="The first is tested, and the fit adjusts for the others.",
    )
    other_effects = param.Number(
        0.0,
        softbounds=(-1.5, 1.5),
        step=0.05,
        label="Other effects",
        doc="The coefficient of each input but the first.",
    )
    sigma = param.Number(
        1.0,
        bounds=(1e-9, 1e9),
        softbounds=(0.1, 10),
        label="Noise σ",
        doc="The standard deviation of the response at a given x.",
    )
    dispersion = param.Number(
        0.5,
        bounds=(0, 1000),
        softbounds=(0, 3),
        step=0.05,
        label="Dispersion",
        doc="A count of mean μ has the variance μ + dispersion × μ².",
    )
    x_distribution = Choice(Covariates, "normal", label="Law of x", doc="How the inputs are drawn.")
    dropout = dropout_parameter(0)

    @property
    def form(self) -> Model:
        return self._derive(
            "form",
            lambda: MODELS[self.model].of(lower=0.0 if MODELS[self.model].takes_limits else None),
        )

    @property
    def truth(self) -> Coefficients:
        def coefficients() -> Coefficients:
            weights = [self.intercept, self.effect, *[self.other_effects] * (self.k - 1)]
            sigmas = {"sigma": self.sigma, "dispersion": self.dispersion**0.5}
            return Coefficients(np.array(weights), sigmas.get(self.form.noise_setting, 0.0))

        return self._derive("truth", coefficients)

    @property
    def sampling_unit(self) -> Unit:
        return self._derive("unit", lambda: Unit(loss=self.dropout or 0.0))

    @property
    def method_revision(self) -> int:
        # Tobit's test has become a t test, and an input that is not tested may be dropped.
        return int(self.form.takes_limits or self.k > 1)

    @property
    def to_coefficients(self) -> Array:
        return np.eye(self.k + 1)

    @property
    def contrast(self) -> Array:
        return np.eye(1, self.k + 1, 1)

    @property
    def subject(self) -> str:
        return "x" if self.k == 1 else "x₁"

    @property
    def parameter_count(self) -> int:
        """p, the number of parameters that a fit estimates."""
        return self.k + 1 + self.form.noise_parameters

    def inactive(self) -> dict[str, str]:
        idle = {"other_effects": "There is one input."} if self.k == 1 else {}
        for name, noun in {"sigma": "σ", "dispersion": "dispersion"}.items():
            if name != self.form.noise_setting:
                idle[name] = f"The {self.form.title} model has no {noun}."
        return idle

    def draw_rows(self, truth: Coefficients, units: int, rng: Generator) -> Rows:
        x, model = self.sample_x(units, rng), self.form
        return Rows(x, model.sample(x, truth, rng), model, self.test)

    def shortcut(self, metrics: Sequence[str]) -> Shortcut | None:
        usual, form = super().shortcut(metrics), self.form
        is_plain = type(self) is RegressionStudy and type(self.x_distribution) is Normal
        if (
            usual
            and is_plain
            and isinstance(form, Binary)
            and not self.dropout
            and agrees_with_numpy()
        ):
            return yes_no_trials(form.link, self.truth.weights, self.test)
        return usual

    def sample_x(self, n: int, rng: Generator) -> Array:
        """Draw n rows of x."""
        k, law = self._derive("inputs", lambda: (self.k, self.x_distribution))
        inputs, x = law.sample(n, k, rng), np.empty((n, k + 1))
        if np.shape(inputs) != (n, k):
            raise SettingError(
                f"{type(law).__name__}.sample must return an array of the shape (n, k), here "
                f"{(n, k)}; got {np.shape(inputs)}."
            )
        x[:, 0], x[:, 1:] = 1, inputs
        return x

    def usual_x(self) -> Array:
        x = self.sample_x(max(FORMULA_CELLS // (self.k + 1), 10_000), rng_at(0, Purpose.THEORY))
        # With no variance there is no Fisher information, and so no formula.
        return x if self.x_distribution.finite_variance else 0 * x
