"""What is said of a study's answers. A family that knows more registers a subclass."""

import functools
from collections.abc import Mapping
from typing import Any, ClassVar

from samplescope.engine.pilot import FromPilot
from samplescope.engine.study import Study
from samplescope.engine.target import Target
from samplescope.planning import code, effects
from samplescope.settings.text import as_text
from samplescope.settings.words import about, joined, percent, sentences

FEWEST_BY_FORMULA = 20  # below which it is far too hopeful


class Wording:
    """The words of a plan and of its report, for any study. `wording_of(study)` makes one."""

    failures: ClassVar[Mapping[str, str]] = {}
    """Why a fit ends with each status, to follow "because"."""

    def __init__(self, study: Any) -> None:
        self.study = study

    def goal(self, target: Target) -> str:
        """Return words to follow "100 samples reach", or else nothing, for the plain ones."""
        if not target.is_power:
            return ""
        power = f"{percent(target.success_rate)} power"
        if not self.study.metrics[target.metric].is_test:
            return f"{power} (the chance of {target.description})"
        return f"{power} {effect.goal}" if (effect := self.study.tested_effect) else power

    def cautions(self) -> list[str]:
        """Return sentences that must stand beside an answer, lest it mislead."""
        return []

    def in_plain_terms(self) -> str:
        """Say what the effect does to the response itself."""
        return ""

    def assumption(self, target: Target | None = None) -> str:
        """Return what an answer takes for granted and, with a target, what else qualifies it."""
        study = self.study
        assumed = study.pilot.assumption if isinstance(study, FromPilot) else ""
        if not (target and target.is_power and (effect := study.tested_effect)):
            return assumed
        ends = {size: self._by_formula(size, target) for size in effects.plausible_sizes(effect)}
        return sentences(effect.why_no_power, assumed, effects.across_the_interval(effect, ends))

    def data(self) -> str:
        """Say how each simulated study came about, for a methods paragraph."""
        study: Study = self.study
        if isinstance(study, FromPilot):
            return str(study.pilot.methods)
        unsaid = {"estimators", *study.inactive()}
        stated = [f"{n} = {as_text(v)}" for n, v in study.to_dict().items() if n not in unsaid]
        what = f" ({study.explanation().rstrip('.')})" if study.explanation() else ""
        settings = f", with {joined(stated)}" if stated else ""
        return f"Each simulated data set was drawn by the program “{study.family}”{what}{settings}."

    def analysis(self, target: Target) -> str:
        """Say how each was analysed."""
        metric, method = self.study.metrics[target.metric], self.study.estimators[0]
        fitted = f"Each simulated data set was analysed by “{method.title}”"
        if target.is_power:
            return f"{fitted}. One whose analysis failed counted as detecting nothing."
        return f"{fitted}, and scored by {metric.definition or metric.label}."

    def loss(self) -> str:
        """Say how many were taken to be lost, for a methods paragraph."""
        unit = self.study.sampling_unit
        lost = (
            f"Of the {unit.name} recruited, {100 * unit.loss:.3g}% were taken to be lost at random."
        )
        return lost if unit.loss else ""

    def independence(self) -> str:
        """Say what n counts, and what is assumed of any that are lost."""
        return sentences(
            f"n counts the {self.study.sampling_unit.name} of all groups together, and they are "
            "independent.",
            "Who is lost has nothing to do with the outcome."
            if self.loss()
            else "No allowance is added for any that are lost.",
        )

    def expectation(self, n: int) -> str:
        """Say what else a study of this size is expected to have."""
        return ""

    def assumptions(self, target: Target) -> list[str]:
        """Return what a report lists as taken for granted about the truth."""
        return [self.assumption() or "The stated model and its settings are the truth."]

    def python(self) -> str:
        """Return a program that leaves the study in `study`."""
        study, changed = self.study, self.study._stated()
        if (effect := study.tested_effect) and effect.setting in changed:
            changed |= code.effect_as_given(effect, changed.pop(effect.setting))
        if not isinstance(study, FromPilot):
            return f"{code.imports([study])}\nstudy = {code.construct(study, changed)}"
        del changed["pilot"]
        other = f".replace(estimators={e!r})" if (e := changed.pop("estimators", None)) else ""
        recipe = study.pilot.recipe or "fit = ...  # the pilot's fit"
        return f"{code.IMPORT}\n{recipe}\nstudy = {code.call('fit.study', **changed)}{other}"

    def _by_formula(self, size: float, target: Target) -> str:
        variant = effects.with_effect(self.study, size)
        if (n := effects.n_by_formula(variant, target.success_rate)) is None:
            return "more than any number that could be recruited"
        words = f"about {about(n)}" if n >= FEWEST_BY_FORMULA else f"under {FEWEST_BY_FORMULA}"
        return f"{words} {variant.sampling_unit.name}, by the large-sample formula"


@functools.singledispatch
def wording_of(study: Study) -> Wording:
    """Return the most specific wording that is registered for a study's class."""
    return Wording(study)
