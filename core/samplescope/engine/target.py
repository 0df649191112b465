"""What a plan aims for."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from samplescope.engine.metric import Metric
from samplescope.engine.study import Study
from samplescope.engine.trials import Row
from samplescope.errors import SettingError
from samplescope.settings.validation import number, short_repr
from samplescope.settings.vocabulary import option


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

    @classmethod
    def of(
        cls,
        study: Study | type[Study],
        metric: str | None = None,
        at_most: float | None = None,
        at_least: float | None = None,
        success_rate: float | None = None,
    ) -> "Target":
        """Check a target for one of a study's metrics. What is left out is the study's default."""
        if at_most is not None and at_least is not None:
            raise SettingError(f"Give {option('at_most')} or {option('at_least')}, not both.")
        bound = at_least if at_most is None else at_most
        metric = _usual_metric(study, bound is not None) if metric is None else metric
        if not isinstance(metric, str) or metric not in study.metrics:
            raise SettingError(
                f"metric must be one of {', '.join(study.metrics)}; got {short_repr(metric)}."
                + ask_for_a_term(study) * (metric in ("detected", "half_width"))
            )
        kind = study.metrics[metric]
        upward = bool(kind.higher_is_better) if bound is None else at_most is None
        threshold = _usual_bound(study, metric) if bound is None else _checked(kind, bound, upward)
        words = kind.event if kind.is_event else f"{kind.label} {'≤≥'[upward]} {threshold:g}"
        success_rate = kind.success_rate if success_rate is None else success_rate
        success_rate = number("success_rate", success_rate, 0.01, 0.999)
        own = study.word_goal(metric, threshold, success_rate) if isinstance(study, Study) else ""
        return cls(metric, threshold, success_rate, upward, words, own)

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
        return _keyword(self.higher_is_better)

    def to_dict(self) -> dict[str, Any]:
        """Return JSON-ready keywords from which the constructor rebuilds it."""
        return {name: value for name, value in asdict(self).items() if name != "wording" or value}

    def successes(self, rows: Iterable[Row]) -> int:
        """Count the rows that reach the threshold. One with no score does not."""
        sign = -1 if self.higher_is_better else 1
        return sum(sign * row[self.metric] <= sign * self.threshold for row in rows)


def ask_for_a_term(study: Study | type[Study]) -> str:
    """Say how a study that was made from a table comes to have a test."""
    advice = f" For power or an interval's width, make the study with {option('term')}."
    return advice * study.needs_data


def _keyword(upward: bool) -> str:
    return "at_least" if upward else "at_most"


def _usual_metric(study: Study | type[Study], bounded: bool) -> str:
    """Return the metric of the default target, or else the first that can take such a target."""
    if study.default_target and not (bounded and study.default_target[1] is None):
        return study.default_target[0]
    names = study.default_metrics
    return next((name for name in names if study.metrics[name].is_event != bounded), names[0])


def _usual_bound(study: Study | type[Study], metric: str) -> float:
    kind = study.metrics[metric]
    if kind.is_event:
        return 1
    name, bound = study.default_target or ("", None)
    if name == metric and bound is not None:
        return bound
    sides = [False, True] if kind.higher_is_better is None else [kind.higher_is_better]
    own = study.typical_bounds().get(metric) if isinstance(study, Study) else None
    example = float(f"{own:.1g}") if own else kind.typical or 0.1
    raise SettingError(
        f"A target for {metric} needs a bound. Use "
        f"{' or '.join(option(_keyword(side), example) for side in sides)}, say."
        + " If it is yes or no, have the score return a bool."
        * (len(sides) > 1)
    )


def _checked(kind: Metric, bound: float, upward: bool) -> float:
    name = _keyword(upward)
    if kind.is_event and not (upward and bound == 1):
        raise SettingError(
            f"{kind.label} is yes or no in each trial, so it takes no bound. For the share of "
            f"trials in which it must be yes, use {option('success_rate', 0.8)}, say."
        )
    if kind.higher_is_better not in (None, upward):
        better = "Higher" if kind.higher_is_better else "Lower"
        raise SettingError(
            f"{better} is better for {kind.label}. Use {option(_keyword(not upward))}."
        )
    bound, (low, high) = number(name, bound), kind.limits
    if not low <= bound <= high or bound == kind.worst:
        raise SettingError(
            f"{kind.label} lies between {low:g} and {high:g}, so every trial or none would reach "
            f"{option(name, bound)}. Choose a bound between those."
        )
    return bound
