"""A regression to plan with no pilot table: the user states the effect and the law of x."""

from types import MappingProxyType

import numpy as np
import param
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.engine.seeding import Purpose, rng_at
from samplescope.errors import SettingError
from samplescope.families.generative.covariates import Covariates, YesNo
from samplescope.families.regression.models import (
    MENU,
    MODELS,
    Binary,
    Discrete,
    Equation,
    Model,
    Tobit,
)
from samplescope.families.regression.simulation import TestedRegression
from samplescope.families.regression.words import written
from samplescope.settings.choices import Choice
from samplescope.settings.validation import short_repr

FORMULA_CELLS = 400_000


class RegressionStudy(TestedRegression):
    """A regression on k inputs, of which the first is tested. It needs no pilot table.

    The linear predictor is `intercept + effect × x₁ + other_effects × (x₂ + … + xₖ)`.

    Parameters
    ----------
    model
        "linear", "tobit" (censored below at 0), "logistic", "probit" or "poisson".
    effect
        The coefficient of x₁. For an odds ratio or a rate ratio, give its logarithm.
    intercept
        The linear predictor where every input is 0.
    k
        The number of inputs. The intercept is fitted as well.
    other_effects
        The coefficient of each input but the first.
    sigma
        The standard deviation of the noise, in the linear and Tobit models.
    x_distribution
        The law of the inputs, such as "normal", or "yes_no" for two groups.
    alpha
        The level of the test. Intervals have the confidence 1 − alpha.
    alternative
        "two-sided", or "greater" or "less" to count effects of one sign alone.

    Examples
    --------
    >>> study = ss.RegressionStudy(model="logistic", effect=np.log(1.5))
    >>> ss.plan(study, power=0.95).interval  # the published answer is 337
    (329, 356)
    >>> ss.plan(study, metric="half_width", at_most=0.2).n
    488
    """

    family, title = "regression", "Regression"
    main_controls = (
        *("model", "effect", "success_rate", "metric", "target", "intercept", "sigma"),
        *("x_distribution", "alpha", "alternative", "n"),
    )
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
    x_distribution = Choice(Covariates, "normal", label="Law of x", doc="How the inputs are drawn.")

    @property
    def form(self) -> Model:
        return self._derive(
            "form", lambda: MODELS[self.model](lower=0.0 if self.model == Tobit.key else -np.inf)
        )

    @property
    def truth(self) -> Equation:
        def equation() -> Equation:
            weights = [self.intercept, self.effect, *[self.other_effects] * (self.k - 1)]
            return Equation(np.array(weights), 1.0 if "sigma" in self.inactive() else self.sigma)

        return self._derive("truth", equation)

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
        return self.k + 1 + (not isinstance(self.form, Discrete))

    @property
    def setting(self) -> str:
        law, model = self.x_distribution, self.form
        details = "".join(f", {name} {short_repr(v)}" for name, v in law.values().items())
        inputs = "one input x" if self.k == 1 else f"{self.k} inputs"
        others = f", each other input has the coefficient {written(self.other_effects)}"
        noise = f", and σ is {written(self.sigma)}"
        return (
            f"Each simulated row has {inputs} ({law.title.lower()}{details}), and a response from "
            f"a {model.title} model{', censored below at 0' * (type(model) is Tobit)}. The "
            f"{model.scale} is {written(self.intercept)} where x is 0{others * (self.k > 1)}"
            f"{noise * (not isinstance(model, Discrete))}. {self.in_plain_terms}"
        )

    @property
    def in_plain_terms(self) -> str:
        """What the intercept and the effect do to the response itself."""
        means = self.form.mean(self.intercept + np.array([0, self.effect]), self.truth.sigma)
        is_chance = isinstance(self.form, Binary)
        at_0, at_1 = (f"{written(100 * m)}%" if is_chance else written(m) for m in means.tolist())
        what = "chance of a yes" if is_chance else "mean response"
        others = ", with the other inputs at 0" * (self.k > 1)
        return (
            f"The {what} is {at_0} at {self.subject} = 0 and {at_1} at {self.subject} = 1{others}."
        )

    def word_goal(self, metric: str, bound: float, success_rate: float) -> str:
        goal = super().word_goal(metric, bound, success_rate)
        two_groups = isinstance(self.x_distribution, YesNo)
        return goal and goal + ", with both groups counted" * two_groups

    def inactive(self) -> dict[str, str]:
        idle = {"other_effects": "There is one input."} if self.k == 1 else {}
        if isinstance(self.form, Discrete):
            idle["sigma"] = f"The {self.form.title} model has no σ."
        return idle

    def sample_x(self, n: int, rng: Generator) -> Array:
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
