"""What a study's test is to detect."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from samplescope.settings.base import in_words
from samplescope.settings.words import with_article, written

if TYPE_CHECKING:
    from samplescope.numerics.large_sample import LargeSample

LARGEST_LOG_RATIO = 20


@dataclass(frozen=True)
class Effect:
    """The setting whose size a test is to detect, and the terms in which an analyst states it."""

    setting: str
    size: float
    null: float = 0.0
    """Its size when there is nothing to detect."""
    side: int = 0
    """1 if only an effect above the null counts, −1 if only one below it, and otherwise 0."""
    alpha: float | None = None
    """The level of the test, if the study tells it."""
    subject: str = ""
    """Whose effect it is."""
    qualifier: str = ""
    """What that name leaves unsaid, such as which level is set against which."""
    is_a_span: bool = False
    """Whether it is the gap between several levels, which has no sign."""
    ratio_name: str = ""
    """What its exponential is called, if analysts state that in its place."""
    formula: "Callable[[], LargeSample] | None" = None
    pilot_interval: tuple[float, float] | None = None
    """The 95% interval that a pilot gives it."""
    is_as_fitted: bool = False
    uncertain: Callable[[], Any] | None = None
    """Makes the study whose effect is as uncertain as in the pilot. Its power is the assurance."""

    limit: float | None = None
    """A size beyond which power falls again, as it does past the middle of an equivalence."""

    at_null: str = "no effect"
    """Words for the truth under which a detection is a false alarm."""

    @property
    def name(self) -> str:
        """What it is called in a sentence."""
        return self.ratio_name or in_words(self.setting)

    @property
    def ratio_keyword(self) -> str:
        """The shorthand that gives it as a ratio, if there is one."""
        return self.ratio_name.replace(" ", "_")

    def as_ratio(self, size: float) -> float | None:
        """Return a size as an odds ratio or a rate ratio, if it is one."""
        if self.ratio_name and abs(size) < LARGEST_LOG_RATIO:
            return float(f"{math.exp(size):.12g}")
        return None

    def written(self, size: float) -> str:
        """Write a size as an analyst states it."""
        if not self.ratio_name:
            return written(size)
        if (ratio := self.as_ratio(size)) is None:
            return f"exp({written(size)})"
        return written(ratio, max(3, 2 - math.floor(math.log10(abs(size) or 1))))

    def in_words(self, size: float, *asides: str) -> str:
        """Name an effect of some size, as in "an odds ratio of 1.5 for x"."""
        words = f"{with_article(self.name)} of {self.written(size)}"
        if self.is_a_span:
            span = words if self.ratio_name else self.written(size)
            words = f"levels of {self.subject} that span {span}"
        elif self.subject:
            words += f" for {self.subject}"
        aside = "; ".join(filter(None, [self.qualifier, *asides]))
        return f"{words} ({aside})" if aside else words

    @property
    def planned(self) -> str:
        """Its own size, in words."""
        return self.in_words(self.size, "as fitted" if self.is_as_fitted else "")

    @property
    def level(self) -> str:
        """The test's level, as in "two-sided α = 0.05"."""
        sides = "" if self.is_a_span else "one-sided " if self.side else "two-sided "
        return f"{sides}α = {self.alpha:g}"

    @property
    def goal(self) -> str:
        """Words to follow "80% power"."""
        return f"to detect {self.planned}" + (f", at {self.level}" if self.alpha else "")

    def least(self, size: float, aim: str, interval: str) -> str:
        """Say that this size is the one nearest to the null that gives some power."""
        return (
            f"The smallest effect that is detected with {aim} is {self.in_words(size, interval)}."
        )

    @property
    def why_no_power(self) -> str:
        """Why no n can give the test any power, if none can."""
        if self.size == self.null:
            return f"The {self.name} is {self.written(self.null)}, so no n gives more power than α."
        if self.side * (self.size - self.null) < 0:
            return "The effect is not on the side that is tested, so no n gives more power than α."
        return ""
