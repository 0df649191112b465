"""Studies whose truth is a fit of one response, and whose x are drawn from the table's own rows."""

import math
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np
import param
from numpy.random import Generator
from scipy import special

from samplescope.arrays import Array
from samplescope.errors import SettingError
from samplescope.families.regression.basis import Basis, BasisParameter
from samplescope.families.regression.models import Equation, Model
from samplescope.families.regression.simulation import Regression, Rows, TestedRegression
from samplescope.families.regression.wald import critical_value
from samplescope.families.regression.words import about, percent, written
from samplescope.settings.base import Stops

PILOT_LEVEL = 0.95


class FittedStudy(Regression):
    """If a fitted model were the truth, how many rows like the table's would it take?"""

    family = "fitted"
    main_controls: ClassVar[Sequence[str]] = ("target", "success_rate", "n")
    needs_data = True

    pilot: Any = BasisParameter(label="Fit", doc="The fit that stands in for the truth.")

    @property
    def private(self) -> bool:
        return True

    @property
    def assumption(self) -> str:
        return self._basis.assumption

    @property
    def form(self) -> Model:
        return self._basis.model

    @property
    def truth(self) -> Equation:
        return self._basis.fit

    @property
    def to_coefficients(self) -> Array:
        return self._basis.to_coefficients

    @property
    def setting(self) -> str:
        return self._basis.setting

    def cautions(self, metric: str, n: int | None) -> list[str]:
        return self._basis.pitfalls.at(n)

    def sample_x(self, n: int, rng: Generator) -> Array:
        x = self._basis.x
        return x.take(rng.integers(len(x), size=n), axis=0)

    def typical_bounds(self) -> Mapping[str, float]:
        return self._basis.typical_bounds()

    @property
    def _basis(self) -> Basis:
        basis: Basis = self.pilot
        return basis


class FittedTermStudy(FittedStudy, TestedRegression):
    """How many rows like the table's would detect one term's effect, or pin it down?"""

    family = "fitted_term"
    metrics = MappingProxyType(dict(TestedRegression.metrics))
    core_metrics = default_metrics = TestedRegression.core_metrics
    main_controls = ("effect", "target", "success_rate", "alpha", "alternative", "n")

    term = param.String("", label="Term", doc="The coefficient, or the factor, that is tested.")
    effect = param.Number(
        None,
        allow_None=True,
        label="Effect",
        doc="The term's coefficient, or for three levels or more the gap between the highest and "
        "the lowest. Choose the smallest that would matter: the pilot's own is noisy.",
    )

    @property
    def subject(self) -> str:
        return self._basis.resolve(self.term)

    @property
    def qualifier(self) -> str:
        return self._basis.pitfalls.qualifiers.get(self.subject, "")

    def cautions(self, metric: str, n: int | None) -> list[str]:
        cautions = self._basis.pitfalls.of_term(self.subject) + super().cautions(metric, n)
        if self.effect and all(self.effect * end < 0 for end in self.pilot_interval):
            cautions.append(
                f"The pilot's own estimate, {written(self.fitted_effect)}, is plainly of the other "
                "sign. Check the direction of the effect."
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
        return self.effect_in_words(self.true_effect, *["as fitted"] * (self.effect is None))

    @property
    def truth(self) -> Equation:
        def equation() -> Equation:
            if self.effect is None:
                return self._basis.fit
            fitted = self.contrast @ self._basis.fit.weights
            pattern = fitted / (self.fitted_effect or 1) if len(fitted) > 1 else np.ones(1)
            return self._basis.with_coefficients(self.subject, self.effect * pattern)

        return self._derive("truth", equation)

    @property
    def pilot_interval(self) -> tuple[float, float]:
        """The pilot's 95% interval for the effect."""
        fit, effect = self._basis.fit, self.fitted_effect
        estimate, variance = self.test.of(fit)
        if len(estimate) == 1:
            reach = critical_value(1 - PILOT_LEVEL, fit.freedom) * math.sqrt(variance.item())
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
        low, high = map(written, self.pilot_interval)
        text = f"The pilot's {percent(PILOT_LEVEL)} interval for this effect is {low} to {high}."
        text += "".join(f" At {written(end)} it takes {n}." for end, n in needs.items())
        if len(needs) == 2:
            return text
        reason = "covers 0" if math.prod(self.pilot_interval) <= 0 else "is on the untested side"
        return f"{text} The interval {reason}, so the pilot allows that no finite n is enough."

    def by_formula(self, power: float) -> str:
        """Say what n the large-sample formula gives."""
        n = self.formula().n_for(power)
        return f"about {about(n)} samples, by the large-sample formula" if n else "no finite n"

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
            return None
        reach = max(2 * abs(self.fitted_effect), 4 * self._pilot_se)
        power = 10.0 ** math.floor(math.log10(reach / 30))
        step = max(lead * power for lead in (1, 2, 5) if lead * power <= reach / 30 * 1.001)
        last = math.ceil(reach / step)
        steps = range(0 if len(self.contrast) > 1 else -last, last + 1)
        values = [float(f"{i * step:.6g}") for i in steps]
        return Stops(values, self.fitted_effect, f"{written(self.fitted_effect)} (as fitted)")

    @property
    def _pilot_se(self) -> float:
        return math.sqrt(self.test.of(self._basis.fit)[1].diagonal().max())


class UncertainTermStudy(FittedTermStudy):
    """Draws each trial's effect from the pilot's sampling distribution. Its power is assurance."""

    _unlisted = True

    def generate(self, n: int, rng: Generator) -> Rows:
        def spread() -> tuple[Array, Array]:
            estimate, variance = self.test.of(self._basis.fit)
            return estimate, np.linalg.cholesky(variance)

        estimate, root = self._derive("spread", spread)
        drawn = estimate + root @ rng.standard_normal(len(estimate))
        return self._rows(self._basis.with_coefficients(self.subject, drawn), n, rng)
