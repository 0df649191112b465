"""A design whose effect is one number with a sign. So it has sides, margins and an interval."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from samplescope.arrays import Array
from samplescope.engine.metric import Metric, Theory
from samplescope.families.designs.shared.design import Design
from samplescope.families.designs.shared.effect import StatedEffect
from samplescope.families.designs.shared.hypothesis import Hypothesis, Inference
from samplescope.settings.scales import Scale
from samplescope.settings.vocabulary import option
from samplescope.settings.words import written

SIDES = {"two-sided": 0, "greater": 1, "less": -1}
ONE_GROUP = MappingProxyType({"allocation": "it has one group"})
NO_CLUSTERS = ("cluster_size", "icc")


class SignedDesign(Design):
    """Its estimate is a difference or, for a ratio, the logarithm of that."""

    metrics: ClassVar[Mapping[str, Metric]] = MappingProxyType(
        {**Design.metrics, "half_width": Metric("Half-width", best=0, typical=2, steady=True)}
    )
    core_metrics = default_metrics = ("detected",)
    theory_curves = MappingProxyType(
        {**Design.theory_curves, "width": Theory("Formula for the half-width", ("half_width",))}
    )
    refused: ClassVar[Mapping[str, str]] = MappingProxyType({})

    is_ratio: ClassVar[bool] = False
    estimand: ClassVar[str] = "the difference"
    """What is estimated, in a sentence."""

    def adapt_defaults(self, given: Collection[str]) -> None:
        # The example's effect would be a benefit that nobody had claimed, and make n far too small.
        if (self.non_inferiority or self.equivalence) and self.effect_setting not in given:
            setattr(self, self.effect_setting, self.no_effect)

    def contrast(self, size: float) -> float:
        """Return an effect on the scale of the estimate."""
        return math.log(size) if self.is_ratio else size - self.no_effect

    def estimate_in_words(self, estimate: float) -> str:
        """Write a number on that scale as an analyst would."""
        return written(math.exp(min(estimate, 700)) if self.is_ratio else estimate)

    def margin_in_words(self, margin: float) -> str:
        """Write a margin, or the half-width of an interval."""
        return written(margin)

    def interval_in_words(self) -> str:
        """Name the interval, to follow "The interval is"."""
        return "the t interval"

    @property
    def truth(self) -> float:
        """The true effect, on the scale of the estimate."""
        return self.contrast(getattr(self, self.effect_setting))

    @property
    def nulls(self) -> tuple[tuple[float, int], ...]:
        """Each one-sided test's null, as a size of the effect, and its side."""
        none, side = self.no_effect, SIDES[self.alternative]
        if margin := self.equivalence:
            ends = (margin, 1 / margin) if self.is_ratio else (none - margin, none + margin)
            return (min(ends), 1), (max(ends), -1)
        if (margin := self.non_inferiority) and self.is_ratio:
            return ((margin, 1 if margin < 1 else -1),)
        if margin:
            return ((none - (side or 1) * margin, side or 1),)
        return ((none, side),) if side else ((none, 1), (none, -1))

    @property
    def hypothesis(self) -> Hypothesis:
        def make() -> Hypothesis:
            tests = tuple((self.contrast(null), side) for null, side in self.nulls)
            return Hypothesis(tests, self.alpha, needs_all=bool(self.equivalence))

        return self._derive("hypothesis", make)

    @property
    def tested_effect(self) -> StatedEffect:
        effect = replace(super().tested_effect, is_a_span=False, side=SIDES[self.alternative])
        if not (margin := self.equivalence or self.non_inferiority):
            return effect
        null, side = min(
            self.nulls, key=lambda test: test[1] * (self.truth - self.contrast(test[0]))
        )
        null = effect.size if math.isclose(null, effect.size) else null  # 0.85 − 0.1 is not 0.75
        effect = replace(effect, null=null, side=side, at_null="the true effect at the margin")
        words = written(margin) if self.is_ratio else self.margin_in_words(margin)
        if self.non_inferiority:
            better = "higher" if side > 0 else "lower"
            return replace(
                effect, claim=f"non-inferiority by a margin of {words} ({better} is better)"
            )
        ends = " to ".join(written(null) for null, _ in self.nulls)
        claim = f"equivalence within {ends if self.is_ratio else f'± {words}'}"
        return replace(effect, claim=claim, limit=self.no_effect)

    def clashes(self) -> Iterator[str]:
        yield from super().clashes()
        name = "equivalence" if self.equivalence else "non_inferiority"
        margin, side = getattr(self, name), SIDES[self.alternative]
        if self.equivalence and self.non_inferiority:
            yield f"Give {option('non_inferiority')} or {option('equivalence')}, not both."
        if self.equivalence and side:
            yield f"Equivalence is tested on both sides. Leave out {option('alternative')}."
        if self.is_ratio and margin == 1:
            yield f"A ratio of 1 is no margin. Use {option(name, 1.25)}, say."
        if side and side != self.nulls[0][1]:
            yield (
                f"A margin of {written(margin)} for a ratio means that "
                f"{'higher' if side < 0 else 'lower'} is better, which {option('alternative')} "
                "contradicts. Leave that out, or give the inverse of the margin."
            )
        setting = self.declared()[self.effect_setting]
        assert isinstance(setting, Scale)
        low, high = setting.bounds or (None, None)
        for null, _ in self.nulls:
            if not low <= null <= high:  # type: ignore[operator]
                yield (
                    f"That margin would put {option(self.effect_setting)} at "
                    f"{setting.written(null)}, which it cannot be. Give a smaller {option(name)}."
                )

    def scores(self, found: Inference, data: Any, metrics: Sequence[str]) -> dict[str, Array]:
        scores = super().scores(found, data, metrics)
        if "half_width" in metrics:
            scores["half_width"] = np.fmin(
                self.half_widths(found, data), self.metrics["half_width"].worst
            )
        return scores

    def half_widths(self, found: Inference, data: Any) -> Array:
        """Return half the width of each trial's 1 − α interval."""
        assert found.interval is not None
        _, low, high = found.interval(self.alpha)
        return (high - low) / 2

    def theory(self, n: ArrayLike) -> pd.DataFrame:
        """Return n with the `exact_power`, the textbook's `power` and its half-`width`."""
        with np.errstate(all="ignore"):
            widths = self.law(self.expected_sizes(np.ravel(n))).half_width(self.alpha)
        return super().theory(n).assign(width=widths)


def usual_half_width(typical: float, worst: float = math.inf) -> Mapping[str, Metric]:
    """Return the metrics, with where the page's slider for the half-width starts."""
    metrics = SignedDesign.metrics
    return MappingProxyType(
        {**metrics, "half_width": replace(metrics["half_width"], typical=typical, worst=worst)}
    )
