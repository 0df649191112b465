"""An effect at other sizes than its own, such as those that a pilot leaves plausible."""

import math
from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from samplescope.engine.effect import Effect
from samplescope.engine.study import Study
from samplescope.numerics.large_sample import LargeSample
from samplescope.settings.registry import is_built_in

StudyT = TypeVar("StudyT", bound=Study)


def with_effect(study: StudyT, size: float) -> StudyT:
    """Return a copy of a study that names its effect, with that at another size."""
    return study.replace(**{study.effect_setting: size})


def formula_of(study: Study) -> LargeSample | None:
    """Return the large-sample formula for a study's test, if it has one."""
    effect = study.tested_effect
    return effect.formula() if effect and effect.formula else None


def n_by_formula(study: Study, power: float) -> int | None:
    """Return the n that the large-sample formula gives, if there is a formula and such an n."""
    return formula.n_for(power) if (formula := formula_of(study)) else None


def plausible_sizes(effect: Effect) -> list[float]:
    """Return the ends of a pilot's interval that are not beyond 0, the larger effect first."""
    if effect.pilot_interval is None:
        return []
    side = effect.side or math.copysign(1, sum(effect.pilot_interval))
    return sorted((end for end in effect.pilot_interval if side * end > 0), key=abs)[::-1]


def across_the_interval(effect: Effect, needs: Mapping[float, str]) -> str:
    """Say how n moves across a pilot's interval, given the words for each plausible size."""
    if effect.pilot_interval is None:
        return ""
    low, high = map(effect.written, effect.pilot_interval)
    said = [f"The pilot's 95% interval for this {effect.name} is {low} to {high}."]
    said += [f"At {effect.written(size)} it takes {n}." for size, n in needs.items()]
    if len(needs) < 2:
        includes_0 = math.prod(effect.pilot_interval) <= 0
        doubt = "no effect at all" if includes_0 else "effects on the side that is not tested"
        said.append(f"The interval includes {doubt}, for which no n is enough.")
    return " ".join(said)


def is_hopeless(study: Study) -> bool:
    """Whether no n gives a study's test any power, as when there is no effect."""
    return bool((effect := study.tested_effect) and effect.why_no_power)


def can_have(study: Study, size: float, setting: str = "") -> bool:
    """Whether the study can be simulated with its effect, or another setting, at this size."""
    try:
        (other := study.replace(**{setting or study.effect_setting: size})).check()
        if not is_built_in(type(study)):  # only their own code knows that a share is positive, say
            n = other.sampling_unit.allowed(max(other.smallest_n, min(other.largest_n, 100)))
            other.generate(n, np.random.default_rng(0))
    except Exception:
        return False
    return True
