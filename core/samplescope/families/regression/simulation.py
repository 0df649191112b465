"""What every study of a regression shares, whether its truth is invented or fitted."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
import param
from numpy.random import Generator
from numpy.typing import ArrayLike

from samplescope.arrays import Array
from samplescope.engine.blas import one_blas_thread
from samplescope.engine.metric import Metric, Theory
from samplescope.engine.seeding import Purpose
from samplescope.engine.study import Estimate, Estimator, Shortcut, Study
from samplescope.errors import SettingError
from samplescope.families.generative.simulation import MAX_CELLS, MAX_N
from samplescope.families.generative.status import EXPLANATIONS, Status
from samplescope.families.regression.models import TOO_LARGE, Equation, Estimated, Model
from samplescope.families.regression.wald import SIDES, Formula, WaldTest
from samplescope.families.regression.words import percent, written
from samplescope.settings.validation import sample_sizes

FRESH_ROWS = 1000
PREDICTION_ERROR = Metric("Prediction error", best=0, typical=0.05, steady=True)
_FAILURES = EXPLANATIONS | {
    Status.SEPARATED: "some rows are predicted with certainty, so a weight runs to infinity",
    Status.ALL_CENSORED: "every response is at a limit",
    TOO_LARGE: "a count is beyond 10¹⁵",
}


class Rows(NamedTuple):
    """All that an estimator may know: the data, and the form of the model."""

    x: Array
    y: Array
    model: Model


class Likeliest(Estimator):
    """The weights under which the data are likeliest."""

    key, title = "mle", "Maximum likelihood"

    def fit(self, data: Rows, rng: Generator) -> Estimate[Estimated]:
        return data.model.fit(data.x, data.y)


class Regression(Study):
    """Draws rows from a known equation, and scores its estimate on fresh x."""

    metrics = MappingProxyType(
        {
            "tv": Metric("TV", worst=1.0, best=0, typical=0.05, steady=True),
            "prediction_error": PREDICTION_ERROR,
            "parameter_error": Metric("Parameter error", best=0, typical=0.2, steady=True),
        }
    )
    core_metrics: ClassVar[tuple[str, ...]] = ("tv",)
    default_metrics: ClassVar[tuple[str, ...]] = core_metrics
    default_target: ClassVar[tuple[str, float | None]] = ("tv", 0.05)
    estimators: Any = (Likeliest,)

    @property
    @abstractmethod
    def form(self) -> Model:
        """The model, with its limits."""

    @property
    @abstractmethod
    def truth(self) -> Equation:
        """The equation that generates the data."""

    @property
    @abstractmethod
    def to_coefficients(self) -> Array:
        """The matrix that turns weights on x into coefficients in the user's own units."""

    @property
    @abstractmethod
    def setting(self) -> str:
        """How a trial's rows are drawn, in sentences for a report."""

    @abstractmethod
    def sample_x(self, n: int, rng: Generator) -> Array:
        """Draw n rows of x, with the 1 of any intercept first."""

    @property
    def largest_n(self) -> int:
        return min(MAX_N, MAX_CELLS // (2 * len(self.truth.weights) + 4))

    def explain_failure(self, status: str) -> str:
        return _FAILURES.get(status, "")

    def generate(self, n: int, rng: Generator) -> Rows:
        return self._rows(self.truth, n, rng)

    def score(
        self, estimate: Estimate[Estimated], data: Rows, rng: Generator, metrics: Sequence[str]
    ) -> dict[str, float]:
        model, truth, fit = data.model, self.truth, estimate.model
        assert fit is not None
        scores = {}
        if "parameter_error" in metrics:
            error = self.to_coefficients @ (fit.weights - truth.weights)
            scores["parameter_error"] = float(np.linalg.norm(error))
        if "tv" in metrics or "prediction_error" in metrics:
            x = self.sample_x(FRESH_ROWS, rng)
            if "tv" in metrics:
                scores["tv"] = model.tv(x, truth, fit)
            if "prediction_error" in metrics:
                true, fitted = (model.mean(x @ each.weights, each.sigma) for each in (truth, fit))
                scores["prediction_error"] = math.sqrt(np.mean((fitted - true) ** 2))
        return scores

    def _rows(self, truth: Equation, n: int, rng: Generator) -> Rows:
        x, model = self.sample_x(n, rng), self.form
        return Rows(x, model.draw(x.dot(truth.weights), truth.sigma, rng), model)


class TestedRegression(Regression):
    """A regression in which one term, or one factor, is tested."""

    __test__ = False  # pytest would take it for a test, by its name

    metrics = MappingProxyType(
        {
            "detected": Metric("Detection", is_event=True, steady=True, mean_label="Power"),
            "half_width": Metric("Half-width", best=0, typical=0.1, steady=True),
            **Regression.metrics,
        }
    )
    core_metrics = default_metrics = ("detected", "half_width")
    default_target = ("detected", None)
    theory_curves = MappingProxyType(
        {
            "power": Theory("Formula for power (asymptotic)", ("detected",)),
            "width": Theory("Formula for the half-width (asymptotic)", ("half_width",)),
        }
    )

    effect: Any
    alpha = param.Number(
        0.05,
        bounds=(1e-9, 0.4),
        softbounds=(0.001, 0.2),
        label="Level α",
        doc="The chance of a false alarm that you accept. Intervals have the confidence 1 − α.",
    )
    alternative: "param.Selector[str]" = param.Selector(
        default="two-sided",
        objects={"Either sign (two-sided)": "two-sided", "Above 0": "greater", "Below 0": "less"},
        label="Effects that count",
        doc="A one-sided test needs fewer samples, but can never detect the other sign.",
    )

    @property
    @abstractmethod
    def contrast(self) -> Array:
        """The rows of `to_coefficients` that are tested."""

    @property
    @abstractmethod
    def subject(self) -> str:
        """The name of what is tested."""

    @abstractmethod
    def usual_x(self) -> Array:
        """Return rows that stand for the whole law of x."""

    @property
    def qualifier(self) -> str:
        """What the subject's name leaves unsaid, such as which level is set against which."""
        return ""

    @property
    def true_effect(self) -> float:
        """The size of the effect in the truth."""
        return float(self.effect)

    @property
    def test(self) -> WaldTest:
        """The test that each trial makes."""
        return self._derive(
            "test", lambda: WaldTest(self.contrast, self.alpha, SIDES[self.alternative])
        )

    @property
    def level_in_words(self) -> str:
        """The test's level, as in "two-sided α = 0.05"."""
        sides = "" if len(self.contrast) > 1 else "one-sided " if self.test.side else "two-sided "
        return f"{sides}α = {self.alpha:g}"

    def effect_in_words(self, effect: float, *asides: str) -> str:
        """Name an effect of some size, as in "an effect of 0.405 for x (odds ratio 1.5)"."""
        if self.form.ratio and abs(effect) < 20:
            asides = (f"{self.form.ratio} {written(math.exp(effect), 4)}", *asides)
        aside = "; ".join(filter(None, [self.qualifier, ", ".join(asides)]))
        aside = aside and f" ({aside})"
        if len(self.contrast) > 1:
            return f"levels of {self.subject} that span {written(effect)}{aside}"
        return f"an effect of {written(effect)} for {self.subject}{aside}"

    @property
    def truth_in_words(self) -> str:
        """The effect that the study is to detect."""
        return self.effect_in_words(self.true_effect)

    def word_goal(self, metric: str, bound: float, success_rate: float) -> str:
        if metric == "detected":
            power = percent(success_rate)
            return f"{power} power to detect {self.truth_in_words}, at {self.level_in_words}"
        if metric == "half_width":
            whose = "each level of " * (len(self.contrast) > 1) + self.subject
            whose += f" ({self.qualifier})" * bool(self.qualifier)
            interval = f"a {percent(1 - self.alpha)} interval within ± {bound:g} for {whose}"
            return f"{interval} in {percent(success_rate)} of trials"
        return ""

    @property
    def hopeless(self) -> str:
        """Why no n can give this test any power, if none can."""
        if self.true_effect and self.test.side * self.true_effect >= 0:
            return ""
        cause = "is not on the side that is tested" if self.true_effect else "is 0"
        return f"The effect {cause}, so no n gives more power than α."

    def assumption_for(self, metric: str, success_rate: float) -> str:
        return f"{self.hopeless * (metric == 'detected')} {self.assumption}".strip()

    def check(self) -> None:
        if len(self.contrast) > 1 and self.test.side:
            raise SettingError(
                f"{self.subject} has several levels, so its test has no sides. Choose "
                "two-sided, or test one level."
            )

    def score(
        self, estimate: Estimate[Estimated], data: Rows, rng: Generator, metrics: Sequence[str]
    ) -> dict[str, float]:
        assert estimate.model is not None
        return self.test.scores(estimate.model) | super().score(estimate, data, rng, metrics)

    def shortcut(self, metrics: Sequence[str]) -> Shortcut | None:
        if tuple(metrics) != self.core_metrics or self.estimators != [Likeliest.key]:
            return None
        generate, scores = self.generate, self.test.scores

        def run(n: int, rng_for: Callable[[Purpose], Generator]) -> dict[str, float] | None:
            x, y, model = generate(n, rng_for(Purpose.DATA))
            fit = model.fit(x, y).model
            return None if fit is None else scores(fit)

        return run

    def formula(self) -> Formula:
        """Return the large-sample formula for this test."""
        with one_blas_thread():
            information = self.form.information(self.usual_x(), self.truth)
            return Formula.of(self.test, self.truth.weights, information)

    def theory(self, n: ArrayLike) -> pd.DataFrame:
        """Return n, and the `power` and the half-`width` by the large-sample formula."""
        return pd.DataFrame({"n": np.ravel(n)} | self.formula().curves(sample_sizes(n)))
