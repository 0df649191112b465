"""A study of a regression in which one term, or one factor, is tested."""

import math
from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
import param
from numpy.random import Generator
from numpy.typing import ArrayLike

from samplescope.arrays import Array
from samplescope.engine.effect import Effect
from samplescope.engine.metric import Metric, Theory
from samplescope.engine.study import Estimate, Shortcut
from samplescope.errors import SettingError
from samplescope.families.regression.inference.analysis import Analysis, Rows, analyse
from samplescope.families.regression.inference.wald import SIDES, WaldTest
from samplescope.families.regression.models import MODELS
from samplescope.families.regression.simulation import MaximumLikelihood, Regression
from samplescope.numerics.blas import one_blas_thread
from samplescope.numerics.large_sample import LargeSample
from samplescope.settings.validation import number, sample_sizes
from samplescope.settings.vocabulary import option
from samplescope.settings.words import with_article, written

LARGEST_SIGNAL = 1e9  # in σ. Beyond it the noise is lost in rounding
LARGEST_EXPONENT = 700


def _effect_as(ratio: str, doc: str) -> property:
    """Declare a shorthand that gives the effect as the ratio whose logarithm it is."""
    name = ratio.replace(" ", "_")

    def read(study: "TestedRegression") -> float | None:
        effect = study.tested_effect
        return effect.as_ratio(effect.size) if effect.ratio_name == ratio else None

    def write(study: "TestedRegression", value: float) -> None:
        if (effect := study.tested_effect).ratio_name != ratio:
            model = next(key for key, each in reversed(MODELS.items()) if each.ratio == ratio)
            own = effect.ratio_keyword or "effect"
            raise SettingError(
                f"In this {study.form.title} model, the effect of {effect.subject} is not "
                f"{with_article(ratio)}. Use {option(own)}, or {option('model', model)}."
            )
        study.effect = math.log(number(name, value, 1e-8, 1e8))

    return property(read, write, doc=doc)


class TestedRegression(Regression):
    """A regression with a test."""

    __test__ = False  # pytest would take it for a test, by its name

    metrics = MappingProxyType(
        {
            "detected": Metric("Detection", is_test=True, steady=True),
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
    shorthands = ("odds_ratio", "rate_ratio")

    effect: Any
    odds_ratio = _effect_as("odds ratio", "The effect in a logistic model, in place of its log.")
    rate_ratio = _effect_as("rate ratio", "The effect on a count, in place of its log.")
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

    @classmethod
    def check_together(cls, names: Collection[str]) -> None:
        if len(ways := [name for name in ("effect", *cls.shorthands) if name in names]) > 1:
            raise SettingError(f"Give {option(ways[0])} or {option(ways[1])}, not both.")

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
        """Return rows that stand for the whole law of x, and that `form` describes."""

    @property
    def rows_retained(self) -> float:
        """The complete rows that a recruited unit gives, on average."""
        return 1 - self.sampling_unit.loss

    @property
    def inflation(self) -> float | None:
        """The estimate's variance over what the model makes it, if the model is not the truth."""
        return None

    @property
    def tested_effect(self) -> Effect:
        return Effect(
            "effect",
            self.effect,
            side=SIDES[self.alternative],
            alpha=self.alpha,
            subject=self.subject,
            is_a_span=len(self.contrast) > 1,
            ratio_name=self.form.ratio,
            formula=self.formula,
        )

    @property
    def test(self) -> WaldTest:
        """The test that each trial makes."""

        def make() -> WaldTest:
            robust = self.inflation is not None
            return WaldTest(self.contrast, self.alpha, SIDES[self.alternative], robust)

        return self._derive("test", make)

    def expected_events(self, n: int) -> float | None:
        """Return how many yeses or counted events n units give, if the response has any."""
        form, truth = self.form, self.truth
        events = form.events(form.predictor(self.usual_x(), truth.weights))
        return None if events is None else n * self.rows_retained * float(events.mean())

    @property
    def chosen_weights(self) -> Array:
        """The part of the truth's weights that the user has set."""
        return self.truth.weights

    def check(self) -> None:
        most = LARGEST_SIGNAL * self.truth.sigma if self.form.has_sigma else LARGEST_EXPONENT
        if np.abs(self.chosen_weights).max() > most:
            scale = "beside the noise" if self.form.has_sigma else f"for a {self.form.scale}"
            raise SettingError(
                f"An effect of {written(self.tested_effect.size)}, or another coefficient, is too "
                f"large {scale} to be simulated. Check its unit, and choose a smaller one."
            )
        if len(self.contrast) > 1 and self.test.side:
            raise SettingError(
                f"{self.subject} has several levels, so its test has no sides. Choose "
                "two-sided, or test one level."
            )

    def score(
        self, estimate: Estimate[Analysis], data: Rows, rng: Generator, metrics: Sequence[str]
    ) -> dict[str, float]:
        assert estimate.model is not None
        return self._verdict(estimate.model) | super().score(estimate, data, rng, metrics)

    def shortcut(self, metrics: Sequence[str]) -> Shortcut | None:
        if tuple(metrics) != self.core_metrics or self.estimators != [MaximumLikelihood.key]:
            return None
        generate, verdict = self._generate_at, self._verdict

        def run(seed: int, n: int, trials: Sequence[int]) -> Iterator[dict[str, float] | None]:
            for trial in trials:
                found = analyse(generate(seed, n, trial)).model
                yield None if found is None else verdict(found)

        return run

    def formula(self) -> LargeSample:
        """Return the large-sample formula for this test."""
        with one_blas_thread():
            information = self.form.information(self.usual_x(), self.truth)
            information *= self.rows_retained / (self.inflation or 1)
            return LargeSample.of(
                self.contrast, self.truth.weights, information, self.alpha, self.test.side
            )

    def theory(self, n: ArrayLike) -> pd.DataFrame:
        """Return n, and the `power` and the half-`width` by the large-sample formula."""
        return pd.DataFrame({"n": np.ravel(n)} | self.formula().curves(sample_sizes(n)))

    def _verdict(self, found: Analysis) -> dict[str, float]:
        assert found.inference is not None
        return self.test.scores(found.inference)
