"""The study of one term of a pilot's fit, and that study with the pilot's doubt about the term."""

import math
from collections.abc import Mapping
from types import MappingProxyType

import numpy as np
import param
from numpy.random import Generator
from scipy import special

from samplescope.arrays import Array
from samplescope.errors import SettingError
from samplescope.families.regression.basis import TermWords
from samplescope.families.regression.fitted import FittedStudy
from samplescope.families.regression.inference.analysis import Analysis, Rows
from samplescope.families.regression.inference.wald import Inference, WaldTest, critical_value
from samplescope.families.regression.models.base import Coefficients
from samplescope.families.regression.resampling import retained
from samplescope.families.regression.tested import TestedRegression
from samplescope.families.regression.words import about, percent, response_in_words
from samplescope.settings.base import Stops

PILOT_LEVEL = 0.95
FEWEST_BY_FORMULA = 20  # below which it is far too hopeful


class FittedTermStudy(FittedStudy, TestedRegression):
    """How many rows like the table's would detect one term's effect, or pin it down?"""

    family = "fitted_term"
    metrics = MappingProxyType(dict(TestedRegression.metrics))
    core_metrics = default_metrics = TestedRegression.core_metrics
    main_controls = ("effect", "target", "success_rate", "dropout")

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
            self.pilot = self._basis.measured_for(self.subject)

    @property
    def subject(self) -> str:
        return self._basis.resolve(self.term)

    @property
    def qualifier(self) -> str:
        yes = self._basis.yes and f"the yes is {self._basis.yes}"
        return "; ".join(filter(None, [self._words.qualifier, yes]))

    @property
    def ratio_name(self) -> str:
        return "" if self.subject == "intercept" else self.form.ratio

    @property
    def rows_retained(self) -> float:
        return super().rows_retained * len(self._basis.x) / self._basis.units

    @property
    def inflation(self) -> float | None:
        spread = self._basis.spread
        return None if spread is None else spread.inflation

    @property
    def in_plain_terms(self) -> str:
        return f"{self._derive('plain terms', self._in_plain_terms)} {self._words.layout}".strip()

    def _in_plain_terms(self) -> str:
        form, truth, x, groups = self.form, self.truth, self._basis.x, self._words.groups
        eta = form.predictor(x, truth.weights)
        if not groups:
            what, mean = response_in_words(form.kind, form.mean(eta, truth.sigma).mean())
            return f"The {what} is {mean} overall."
        j = self._basis.terms[self.subject][0]
        etas = (eta + (at - x[:, j]) * truth.weights[j] for at in (x[:, j].min(), x[:, j].max()))
        means = (form.mean(each, truth.sigma).mean() for each in etas)
        what, first, second = response_in_words(form.kind, *means)
        kept = "" if self.effect is None else ", which lie about the pilot's overall level"
        return f"The {what} is {first} for {groups[0]} and {second} for {groups[1]}{kept}."

    def cautions(self, metric: str, n: int | None) -> list[str]:
        cautions = []
        if partners := self._words.partners:
            cautions.append(
                f"This is not the overall effect of {self.subject}, since the fit also has "
                f"{partners}. For that, leave those terms out."
            )
        if self.effect and all(self.effect * end < 0 for end in self.pilot_interval):
            cautions.append(
                f"The pilot's own estimate, {self.in_own_terms(self.fitted_effect)}, plainly "
                "points the other way. Check the direction of the effect."
            )
        return cautions

    @property
    def contrast(self) -> Array:
        return self._derive("contrast", lambda: self._basis.contrast(self.subject))

    @property
    def fitted_effect(self) -> float:
        """The pilot's own estimate of the effect."""
        coefficients = self.contrast @ self._basis.fit.weights
        return float(np.ptp([0, *coefficients]) if len(coefficients) > 1 else coefficients[0])

    @property
    def true_effect(self) -> float:
        return self.fitted_effect if self.effect is None else float(self.effect)

    @property
    def truth_in_words(self) -> str:
        return self.effect_in_words(self.true_effect, "as fitted" if self.effect is None else "")

    @property
    def truth(self) -> Coefficients:
        def coefficients() -> Coefficients:
            if self.effect is None:
                return self._basis.fit
            fitted = self.contrast @ self._basis.fit.weights
            pattern = fitted / (self.fitted_effect or 1) if len(fitted) > 1 else np.ones(1)
            return self._basis.with_coefficients(self.subject, self.effect * pattern)

        return self._derive("truth", coefficients)

    @property
    def chosen_weights(self) -> Array:
        return self.truth.weights - self._basis.fit.weights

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

    @property
    def plausible_effects(self) -> list[float]:
        """The ends of the pilot's interval that are not beyond 0, the larger effect first."""
        side = self.test.side or math.copysign(1, self.fitted_effect)
        return sorted((end for end in self.pilot_interval if side * end > 0), key=abs)[::-1]

    def across_the_interval(self, needs: Mapping[float, str]) -> str:
        """Say how n moves across the pilot's interval, given the words for each plausible end."""
        low, high = map(self.in_own_terms, self.pilot_interval)
        sentences = [
            f"The pilot's {percent(PILOT_LEVEL)} interval for this {self.ratio_name or 'effect'} "
            f"is {low} to {high}.",
            *(f"At {self.in_own_terms(end)} it takes {n}." for end, n in needs.items()),
        ]
        if len(needs) < 2:
            covers_0 = math.prod(self.pilot_interval) <= 0
            doubt = "there is no effect" if covers_0 else "the effect has the untested sign"
            sentences.append(f"It also allows that {doubt}, and then no n is enough.")
        return " ".join(sentences)

    def by_formula(self, power: float) -> str:
        """Say what n the large-sample formula gives."""
        n = self.formula().n_for(power)
        if n is None:
            return "no finite n"
        size = f"about {about(n)}" if n >= FEWEST_BY_FORMULA else f"under {FEWEST_BY_FORMULA}"
        return f"{size} {self.sampling_unit.name}, by the large-sample formula"

    def assumption_for(self, metric: str, success_rate: float) -> str:
        assumed = super().assumption_for(metric, success_rate)
        if metric != "detected":
            return assumed
        ends = {e: self.replace(effect=e).by_formula(success_rate) for e in self.plausible_effects}
        return f"{assumed} {self.across_the_interval(ends)}"

    def check(self) -> None:
        super().check()
        if len(self.contrast) > 1 and self.effect and not (self.effect > 0 < self.fitted_effect):
            raise SettingError(
                f"The effect of {self.subject} is the gap between its highest and lowest levels. "
                "It must be positive, and the pilot's levels must differ. Or test one level."
            )

    def usual_x(self) -> Array:
        return self._basis.x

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
        fitted = f"{self.in_own_terms(self.fitted_effect)} (as fitted)"
        if self.ratio_name and reach < 10:
            ratios = {
                float(f"{math.exp(e):.{max(2, 1 - round(math.log10(step)))}g}") for e in effects
            }
            return Stops(sorted(map(math.log, ratios)), self.fitted_effect, fitted, self.ratio_name)
        return Stops([float(f"{effect:.6g}") for effect in effects], self.fitted_effect, fitted)

    @property
    def _tested(self) -> tuple[WaldTest | None, Array]:
        return self.test, self._basis.direction(self.subject)

    @property
    def _words(self) -> TermWords:
        return self._basis.words.get(self.subject, TermWords())

    @property
    def _evidence(self) -> Inference:
        return self._basis.evidence_on(self.subject)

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
        truth = self._basis.with_coefficients(self.subject, drawn)
        return self.draw_rows(truth, retained(n, self.sampling_unit.loss, rng), rng)

    def _verdict(self, found: Analysis) -> dict[str, float]:
        def expected() -> Array:
            planned = self.contrast @ self.truth.weights if self.effect else self._evidence.estimate
            return np.linalg.solve(
                self._evidence.variance, [side] if (side := self.test.side) else planned
            )

        assert found.inference is not None
        scores = super()._verdict(found)
        agrees = self._derive("expected", expected) @ found.inference.estimate > 0
        return scores | {"detected": scores["detected"] and bool(agrees)}
