"""A design's effect, in the design's own words."""

from collections.abc import Callable
from dataclasses import dataclass

from samplescope.engine.effect import Effect


@dataclass(frozen=True, kw_only=True)
class StatedEffect(Effect):
    """What a design is to detect or, with a margin, to rule out."""

    label: str
    number: Callable[[float], str]
    """Writes a size alone."""

    words: Callable[[float], str]
    """Names an effect of some size."""

    claim: str = ""
    """What a test with a margin is to show."""

    @property
    def name(self) -> str:
        return self.label

    def written(self, size: float) -> str:
        return self.number(size)

    def in_words(self, size: float, *asides: str) -> str:
        aside = "; ".join(filter(None, asides))
        return f"{self.words(size)} ({aside})" if aside else self.words(size)

    @property
    def level(self) -> str:
        return super().level + ("" if self.limit is None else " on each side")

    @property
    def goal(self) -> str:
        if not self.claim:
            return super().goal
        return f"to show {self.claim}, given {self.planned}, at {self.level}"

    def least(self, size: float, aim: str, interval: str) -> str:
        aside = interval and f"{self.label} {interval}"
        what = "the least favourable truth that will do" if self.claim else "the smallest effect"
        return f"For {aim}, {what} is: {self.in_words(size, aside)}."

    @property
    def why_no_power(self) -> str:
        if self.claim and self.side * (self.size - self.null) <= 0:
            return "The true effect is not inside the margin, so no n gives more power than α."
        if self.size == self.null:
            return "There is no effect to detect, so no n gives more power than α."
        return super().why_no_power
