"""The study of one term of a pilot's fit, and that study with the pilot's doubt about the term."""

import math
from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType

import numpy as np
import param
from numpy.random import Generator
from scipy import special

from samplescope.arrays import Array
from samplescope.engine.effect import Effect
from samplescope.engine.unit import retained
from samplescope.errors import SettingError
from samplescope.families.regression.fitted.pilot_fit import TermWords
from samplescope.families.regression.fitted.study import FittedStudy
from samplescope.families.regression.inference.analysis import Analysis, Rows
from samplescope.families.regression.inference.wald import Inference, WaldTest
from samplescope.families.regression.models.base import Coefficients
from samplescope.families.regression.tested import TestedRegression
from samplescope.numerics.large_sample import critical_value
from samplescope.settings.base import Stops

PILOT_LEVEL = 0.95


class FittedTermStudy(FittedStudy, TestedRegression):
    """How many rows like the table's would detect one term's effect, or pin it down?"""

    family = "fitted_term"
    metrics = MappingProxyType(dict(TestedRegression.metrics))
    core_metrics = default_metrics = TestedRegression.core_metrics

    term = param.String("", label="Term", doc="The coefficient, or the factor, that is tested.")
    effect = param.Number(
        None,
        allow_None=True,
        label="Effect",
        doc="Choose the smallest that would matter: the pilot's own is noisy. For three levels or "
        "more, it is the gap between the highest and the lowest.",
    )

    @param.depends("term", watch=True, on_init=True)
    def _measure(self) -> None:
        if self.pilot is not None and self.pilot.y is not None and self.pilot.term != self.subject:
            self.pilot = self.pilot.measured_for(self.subject)

    @property
    def subject(self) -> str:
        return self.pilot.resolve(self.term)

    @property
    def tested_effect(self) -> Effect:
        yes = self.pilot.yes and f"the yes is {self.pilot.yes}"
        return replace(
            super().tested_effect,
            size=self.fitted_effect if self.effect is None else self.effect,
            qualifier="; ".join(filter(None, [self.words.qualifier, yes])),
            ratio_name="" if self.subject == "intercept" else self.form.ratio,
            pilot_interval=self._derive("interval", lambda: self.pilot_interval),
            is_as_fitted=self.effect is None,
            uncertain=lambda: UncertainTermStudy(**self.values()),
        )

    @property
    def rows_retained(self) -> float:
        return super().rows_retained * len(self.pilot.x) / self.pilot.units

    @property
    def inflation(self) -> float | None:
        spread = self.pilot.spread
        return None if spread is None else spread.inflation

    @property
    def contrast(self) -> Array:
        return self._derive("contrast", lambda: self.pilot.contrast(self.subject))

    @property
    def fitted_effect(self) -> float:
        """The pilot's own estimate of the effect."""
        coefficients = self.contrast @ self.pilot.fit.weights
        return float(np.ptp([0, *coefficients]) if len(coefficients) > 1 else coefficients[0])

    @property
    def truth(self) -> Coefficients:
        def coefficients() -> Coefficients:
            if self.effect is None:
                return self.pilot.fit
            fitted = self.contrast @ self.pilot.fit.weights
            pattern = fitted / (self.fitted_effect or 1) if len(fitted) > 1 else np.ones(1)
            return self.pilot.with_coefficients(self.subject, self.effect * pattern)

        return self._derive("truth", coefficients)

    @property
    def chosen_weights(self) -> Array:
        return self.truth.weights - self.pilot.fit.weights

    @property
    def pilot_interval(self) -> tuple[float, float]:
        """The pilot's 95% interval for the effect."""
        (estimate, variance, df), effect = self._evidence, self.fitted_effect
        if len(estimate) == 1:
            reach = critical_value(1 - PILOT_LEVEL, df) * math.sqrt(variance.item())
            return effect - reach, effect + reach
        # The levels keep their pattern, and its size is what the test statistic allows.
        statistic = float(estimate @ np.linalg.solve(variance, estimate))
        below = special.chdtr(len(estimate), statistic)
        low, high = (
            effect * math.sqrt(special.chndtrinc(statistic, len(estimate), share) / statistic)
            if below > share
            else 0.0
            for share in ((1 + PILOT_LEVEL) / 2, (1 - PILOT_LEVEL) / 2)
        )
        return low, high

    def check(self) -> None:
        super().check()
        if len(self.contrast) > 1 and self.effect and not (self.effect > 0 < self.fitted_effect):
            raise SettingError(
                f"The effect of {self.subject} is the gap between its highest and lowest levels. "
                "It must be positive, and the pilot's levels must differ. Or test one level."
            )

    def usual_x(self) -> Array:
        return self.pilot.x

    def typical_bounds(self) -> Mapping[str, float]:
        return {**super().typical_bounds(), "half_width": self._pilot_se}

    def slider_stops(self, name: str) -> Stops | None:
        if name != "effect":
            return super().slider_stops(name)
        reach = max(2 * abs(self.fitted_effect), 4 * self._pilot_se)
        power = 10.0 ** math.floor(math.log10(reach / 30))
        step = max(lead * power for lead in (1, 2, 5) if lead * power <= reach / 30 * 1.001)
        last = math.ceil(reach / step)
        steps = range(0 if len(self.contrast) > 1 else -last, last + 1)
        effects = [i * step for i in steps]
        ratio_name = (tested := self.tested_effect).ratio_name
        fitted = f"{tested.written(self.fitted_effect)} (as fitted)"
        if ratio_name and reach < 10:
            ratios = {
                float(f"{math.exp(e):.{max(2, 1 - round(math.log10(step)))}g}") for e in effects
            }
            return Stops(sorted(map(math.log, ratios)), self.fitted_effect, fitted, ratio_name)
        return Stops([float(f"{effect:.6g}") for effect in effects], self.fitted_effect, fitted)

    @property
    def _tested(self) -> tuple[WaldTest | None, Array]:
        return self.test, self.pilot.direction(self.subject)

    @property
    def words(self) -> TermWords:
        """What the term's name leaves unsaid."""
        return self.pilot.words.get(self.subject, TermWords())

    @property
    def _evidence(self) -> Inference:
        return self.pilot.evidence_on(self.subject)

    @property
    def _pilot_se(self) -> float:
        return math.sqrt(self._evidence.variance.diagonal().max())


class UncertainTermStudy(FittedTermStudy):
    """Draws each trial's effect from the pilot's sampling distribution. Its power is assurance.

    A trial counts only if it finds an effect in the direction of the one that was planned for.
    """

    _unlisted = True

    def generate(self, n: int, rng: Generator) -> Rows:
        def uncertainty() -> tuple[Array, Array]:
            return self._evidence.estimate, np.linalg.cholesky(self._evidence.variance)

        estimate, root = self._derive("uncertainty", uncertainty)
        drawn = estimate + root @ rng.standard_normal(len(estimate))
        truth = self.pilot.with_coefficients(self.subject, drawn)
        return self.draw_rows(truth, retained(n, self.sampling_unit.loss, rng), rng)

    def _verdict(self, found: Analysis) -> dict[str, float]:
        def expected() -> Array:
            planned = self.contrast @ self.truth.weights if self.effect else self._evidence.estimate
            side = self.test.side
            return np.linalg.solve(self._evidence.variance, [side] if side else planned)

        assert found.inference is not None
        scores = super()._verdict(found)
        agrees = self._derive("expected", expected) @ found.inference.estimate > 0
        return scores | {"detected": scores["detected"] and bool(agrees)}
