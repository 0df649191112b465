"""A study of a regression in which one term, or one factor, is tested."""

import math
from abc import abstractmethod
from collections.abc import Callable, Collection, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
import param
from numpy.random import Generator
from numpy.typing import ArrayLike

from samplescope.arrays import Array
from samplescope.engine.blas import one_blas_thread
from samplescope.engine.metric import Metric, Theory
from samplescope.engine.seeding import Purpose
from samplescope.engine.study import Estimate, Shortcut
from samplescope.errors import SettingError
from samplescope.families.regression.inference.analysis import Analysis, Rows, analyse
from samplescope.families.regression.inference.wald import SIDES, Formula, WaldTest
from samplescope.families.regression.models import MODELS
from samplescope.families.regression.simulation import MaximumLikelihood, Regression
from samplescope.families.regression.words import percent, with_article, written
from samplescope.settings.validation import number, sample_sizes
from samplescope.settings.vocabulary import option

USUAL_POWER = 0.8
LARGEST_LOG_RATIO = 20

LARGEST_SIGNAL = 1e9  # in σ. Beyond it the noise is lost in rounding
LARGEST_EXPONENT = 700


def _effect_as(ratio: str, doc: str) -> property:
    """Declare a shorthand that gives the effect as the ratio whose logarithm it is."""
    name = ratio.replace(" ", "_")

    def read(study: "TestedRegression") -> float | None:
        return study.as_ratio(study.true_effect) if study.ratio_name == ratio else None

    def write(study: "TestedRegression", value: float) -> None:
        if study.ratio_name != ratio:
            model = next(key for key, each in reversed(MODELS.items()) if each.ratio == ratio)
            own = study.ratio_keyword or "effect"
            raise SettingError(
                f"In this {study.form.title} model, the effect of {study.subject} is not "
                f"{with_article(ratio)}. Use {option(own)}, or {option('model', model)}."
            )
        study.effect = math.log(number(name, value, 1e-8, 1e8))

    return property(read, write, doc=doc)


class TestedRegression(Regression):
    """A regression with a test."""

    __test__ = False  # pytest would take it for a test, by its name

    metrics = MappingProxyType(
        {
            "detected": Metric(
                "Detection",
                is_event=True,
                steady=True,
                mean_label="Power",
                success_rate=USUAL_POWER,
            ),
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

    @property
    @abstractmethod
    def in_plain_terms(self) -> str:
        """What the truth does to the response itself, in a sentence."""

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
    def qualifier(self) -> str:
        """What the subject's name leaves unsaid, such as which level is set against which."""
        return ""

    @property
    def true_effect(self) -> float:
        """The size of the effect in the truth."""
        return float(self.effect)

    @property
    def ratio_name(self) -> str:
        """What the exponential of the effect is called, if it has a name."""
        return self.form.ratio

    @property
    def ratio_keyword(self) -> str:
        """The shorthand that gives the effect as that ratio, if there is one."""
        return self.ratio_name.replace(" ", "_")

    @property
    def test(self) -> WaldTest:
        """The test that each trial makes."""

        def make() -> WaldTest:
            robust = self.inflation is not None
            return WaldTest(self.contrast, self.alpha, SIDES[self.alternative], robust)

        return self._derive("test", make)

    @property
    def level_in_words(self) -> str:
        """The test's level, as in "two-sided α = 0.05"."""
        sides = "" if len(self.contrast) > 1 else "one-sided " if self.test.side else "two-sided "
        return f"{sides}α = {self.alpha:g}"

    def as_ratio(self, effect: float) -> float | None:
        """Return an effect as an odds ratio or a rate ratio, if it is one."""
        if self.ratio_name and abs(effect) < LARGEST_LOG_RATIO:
            return float(f"{math.exp(effect):.12g}")
        return None

    def effect_as_given(self, effect: float) -> dict[str, float]:
        """Return the keyword that gives an effect exactly: as a ratio, if it was typed as one."""
        if (ratio := self.as_ratio(effect)) and math.log(ratio) == effect:
            return {self.ratio_keyword: ratio}
        return {"effect": effect}

    def in_own_terms(self, effect: float) -> str:
        """Write an effect as an analyst states it: as a ratio, if the model has one."""
        if not self.ratio_name:
            return written(effect)
        if (ratio := self.as_ratio(effect)) is None:
            return f"exp({written(effect)})"
        return written(ratio, max(3, 2 - math.floor(math.log10(abs(effect) or 1))))

    def effect_in_words(self, effect: float, *asides: str) -> str:
        """Name an effect of some size, as in "an odds ratio of 1.5 for x"."""
        aside = "; ".join(filter(None, [self.qualifier, *asides]))
        aside, size = aside and f" ({aside})", self.in_own_terms(effect)
        named = f"{with_article(self.ratio_name or 'effect')} of {size}"
        if len(self.contrast) > 1:
            return f"levels of {self.subject} that span {named if self.ratio_name else size}{aside}"
        return f"{named} for {self.subject}{aside}"

    @property
    def truth_in_words(self) -> str:
        """The effect that the study is to detect."""
        return self.effect_in_words(self.true_effect)

    def expected_events(self, n: int) -> float | None:
        """Return how many yeses or counted events n units give, if the response has any."""
        form, truth = self.form, self.truth
        events = form.events(form.predictor(self.usual_x(), truth.weights))
        return None if events is None else n * self.rows_retained * float(events.mean())

    def word_goal(self, metric: str, bound: float, success_rate: float) -> str:
        if metric == "detected":
            power = percent(success_rate)
            return f"{power} power to detect {self.truth_in_words}, at {self.level_in_words}"
        if metric != "half_width":
            return ""
        whose = f"each level of {self.subject}" if len(self.contrast) > 1 else self.subject
        whose += f" ({self.qualifier})" if self.qualifier else ""
        reach = f"± {bound:g}"
        if self.ratio_name:
            reach += f" (a factor of {self.in_own_terms(bound)} in the {self.ratio_name})"
        interval = f"a {percent(1 - self.alpha)} interval within {reach} for {whose}"
        return f"{interval} in {percent(success_rate)} of trials"

    @property
    def hopeless(self) -> str:
        """Why no n can give this test any power, if none can."""
        if self.true_effect and self.test.side * self.true_effect >= 0:
            return ""
        cause = "is not on the side that is tested" if self.true_effect else "is 0"
        return f"The effect {cause}, so no n gives more power than α."

    def assumption_for(self, metric: str, success_rate: float) -> str:
        sentences = [self.hopeless] if metric == "detected" else []
        return " ".join(filter(None, [*sentences, self.assumption]))

    @property
    def chosen_weights(self) -> Array:
        """The part of the truth's weights that the user has set."""
        return self.truth.weights

    @property
    def overflow(self) -> float:
        """The largest of those, as a share of the largest that can be simulated."""
        most = LARGEST_SIGNAL * self.truth.sigma if self.form.has_sigma else LARGEST_EXPONENT
        return float(np.abs(self.chosen_weights).max() / most)

    def check(self) -> None:
        if self.overflow > 1:
            scale = "beside the noise" if self.form.has_sigma else f"for a {self.form.scale}"
            raise SettingError(
                f"An effect of {written(self.true_effect)}, or another coefficient, is too large "
                f"{scale} to be simulated. Check its unit, and choose a smaller one."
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
        generate, verdict = self.generate, self._verdict

        def run(n: int, rng_for: Callable[[Purpose], Generator]) -> dict[str, float] | None:
            found = analyse(generate(n, rng_for(Purpose.DATA))).model
            return None if found is None else verdict(found)

        return run

    def formula(self) -> Formula:
        """Return the large-sample formula for this test."""
        with one_blas_thread():
            information = self.form.information(self.usual_x(), self.truth)
            information *= self.rows_retained / (self.inflation or 1)
            return Formula.of(self.test, self.truth.weights, information)

    def theory(self, n: ArrayLike) -> pd.DataFrame:
        """Return n, and the `power` and the half-`width` by the large-sample formula."""
        return pd.DataFrame({"n": np.ravel(n)} | self.formula().curves(sample_sizes(n)))

    def _verdict(self, found: Analysis) -> dict[str, float]:
        assert found.inference is not None
        return self.test.scores(found.inference)
