"""What a plan aims for."""

from collections.abc import Iterable
from dataclasses import dataclass

from samplescope.engine.study import Study
from samplescope.engine.trials import Row
from samplescope.errors import SettingError
from samplescope.settings.validation import number


@dataclass(frozen=True)
class Target:
    """What a trial must reach, and in what share of trials."""

    metric: str
    threshold: float
    success_rate: float
    higher_is_better: bool
    description: str

    @classmethod
    def of(cls, study: Study, metric: str, threshold: float, success_rate: float) -> "Target":
        """Build the target for one of a study's metrics."""
        kind = study.metrics[metric]
        description = f"{kind.label} {'≥' if kind.higher_is_better else '≤'} {threshold:g}"
        description = kind.label.lower() if kind.is_event else description
        success_rate = number("success_rate", success_rate, 0.01, 0.999)
        return cls(metric, threshold, success_rate, kind.higher_is_better, description)

    @property
    def goal(self) -> str:
        """The target in words."""
        return f"{self.description} in {self.success_rate * 100:g}% of trials"

    @property
    def can_be_lost(self) -> bool:
        """Whether more samples may well hurt, as when they make a false edge look significant."""
        return self.metric != "tv"

    def successes(self, rows: Iterable[Row]) -> int:
        """Count the rows that reach the threshold."""
        sign = -1 if self.higher_is_better else 1
        return sum(sign * row[self.metric] <= sign * self.threshold for row in rows)


def chosen_target(
    study: Study, epsilon: float | None, f1: float | None, exact: bool, success_rate: float
) -> Target:
    """Return the one target that is given, or else the study's usual one."""
    given = {}
    if epsilon is not None:
        given["tv"] = number("epsilon", epsilon, 1e-6, 0.999)
    if f1 is not None:
        given["f1"] = number("f1", f1, 0.01, 1)
    if exact or (not given and "exact" in study.metrics):
        given["exact"] = 1
    if len(given) > 1:
        raise SettingError("Give one target: epsilon, f1 or exact.")
    metric, threshold = given.popitem() if given else ("tv", 0.05)
    if metric not in study.metrics:
        raise SettingError(f"{type(study).__name__} has no {metric} to plan for. Give epsilon.")
    return Target.of(study, metric, threshold, success_rate)
