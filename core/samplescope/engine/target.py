"""What a plan aims for."""

from collections.abc import Iterable
from dataclasses import dataclass

from samplescope.engine.trials import Row


@dataclass(frozen=True)
class Target:
    """What a trial must reach, and in what share of trials."""

    metric: str
    threshold: float
    success_rate: float
    higher_is_better: bool
    description: str
    wording: str = ""
    """The study's own words for the whole target, if it has any."""
    is_power: bool = False
    """Whether the metric is a test's verdict, so that the success rate is its power."""

    @property
    def goal(self) -> str:
        """The target in words."""
        return self.wording or self.plain_goal

    @property
    def plain_goal(self) -> str:
        """The target, in no study's own words."""
        return f"{self.description} in {self.success_rate * 100:g}% of trials"

    @property
    def keyword(self) -> str:
        """The keyword of `plan` that gives its threshold."""
        return bound_keyword(self.higher_is_better)

    def successes(self, rows: Iterable[Row]) -> int:
        """Count the rows that reach the threshold. One with no score does not."""
        sign = -1 if self.higher_is_better else 1
        return sum(sign * row[self.metric] <= sign * self.threshold for row in rows)


def bound_keyword(higher_is_better: bool) -> str:
    """Return the keyword of `plan` that bounds a metric on its good side."""
    return "at_least" if higher_is_better else "at_most"
