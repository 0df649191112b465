"""From the keywords of `plan` to a checked target."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from samplescope.engine.metric import Metric
from samplescope.engine.pilot import typical_bounds
from samplescope.engine.study import Study
from samplescope.engine.target import Target, bound_keyword
from samplescope.errors import SettingError
from samplescope.planning.wording import wording_of
from samplescope.settings.validation import number, short_repr
from samplescope.settings.vocabulary import option

SHORTHANDS = {"epsilon": ("tv", "at_most", 1e-6, 0.999), "f1": ("f1", "at_least", 0.01, 1)}
"""Keywords that name a metric and give its bound at once, with the range of that bound."""


def target_of(study: Study | type[Study], aim: Mapping[str, Any]) -> Target:
    """Return the target that some of `plan`'s keywords state. The rest is the study's default."""
    aim = _spelt_out(study, {name: value for name, value in aim.items() if value is not None})
    bounds = [name for name in ("at_most", "at_least") if name in aim]
    if len(bounds) > 1:
        raise SettingError(f"Give {option('at_most')} or {option('at_least')}, not both.")
    if "power" in aim:
        if bounds or "success_rate" in aim:
            raise SettingError(
                f"{option('power')} is a whole target. Leave out the bound and the success rate."
            )
        name = verdict_metric(study, aim.get("metric"))
    else:
        name = _checked_metric(study, aim.get("metric", _usual_metric(study, bool(bounds))))
    metric = study.metrics[name]
    if bounds:
        upward = bounds == ["at_least"]
        threshold = _checked_bound(metric, aim[bounds[0]], upward)
    else:
        upward, threshold = bool(metric.higher_is_better), _usual_bound(study, name)
    keyword = "power" if "power" in aim else "success_rate"
    rate = number(keyword, aim.get(keyword, metric.success_rate), 0.01, 0.999)
    words = f"{metric.label} {'≥' if upward else '≤'} {threshold:g}"
    words = metric.event if metric.is_event else words
    target = Target(name, threshold, rate, upward, words, "", metric.is_test or "power" in aim)
    if not isinstance(study, Study):
        return target
    return replace(target, wording=wording_of(study).goal(target))


def verdict_metric(study: Study | type[Study], name: str | None) -> str:
    """Return the yes/no metric whose share is the power: the one named, or the study's test."""
    events = [key for key, each in study.metrics.items() if each.is_event]
    tests = [key for key in events if study.metrics[key].is_test]
    if name is None and events:
        return (tests or events)[0]
    if name is not None and _checked_metric(study, name) in events:
        return name
    fault = f"{name} is none" if name else f"the study {study.family!r} has none"
    remedy = f" Use {option('metric')} with {' or '.join(events)}." if events else _no_test(study)
    raise SettingError(f"Power is the chance of a yes/no metric, and {fault}.{remedy}")


def _no_test(study: Study | type[Study]) -> str:
    if study.needs_data:
        return f" For power or an interval's width, make the study with {option('term')}."
    return " Choose a study that makes a test, or have your own score return a bool."


def _spelt_out(study: Study | type[Study], aim: dict[str, Any]) -> dict[str, Any]:
    """Put a metric and its bound in place of a shorthand."""
    short = [name for name in SHORTHANDS if name in aim] + (["exact"] if aim.get("exact") else [])
    if not short:
        return aim
    name = short[0]
    meant, side, low, high = SHORTHANDS.get(name, (name, "", 0, 0))
    if len(short) > 1 or aim.keys() & {"at_most", "at_least"} or aim.get("metric", meant) != meant:
        raise SettingError(
            f"Give one target: {option('metric')} with {option('at_most')} or "
            f"{option('at_least')}, or else one of epsilon, f1 and exact."
        )
    if meant not in study.metrics:
        namesakes = [n for n, each in study.declared().items() if "ε" in (each.label or "")]
        hint = f" To set its ε, use {option(namesakes[0])}." if namesakes and meant == "tv" else ""
        raise SettingError(
            f"The study {study.family!r} has no {meant} to plan for. Use {option('metric')} with "
            f"one of {', '.join(study.metrics)}.{hint}"
        )
    return aim | {"metric": meant} | ({side: number(name, aim[name], low, high)} if side else {})


def _checked_metric(study: Study | type[Study], name: object) -> str:
    if isinstance(name, str) and name in study.metrics:
        return name
    hint = _no_test(study) if study.needs_data and name in ("detected", "half_width") else ""
    raise SettingError(
        f"metric must be one of {', '.join(study.metrics)}; got {short_repr(name)}.{hint}"
    )


def _usual_metric(study: Study | type[Study], bounded: bool) -> str:
    """Return the metric of the default target, or else the first that can take such a target."""
    if study.default_target and not (bounded and study.default_target[1] is None):
        return study.default_target[0]
    names = sorted(study.default_metrics, key=lambda name: not study.metrics[name].is_test)
    return next((name for name in names if study.metrics[name].is_event != bounded), names[0])


def _usual_bound(study: Study | type[Study], name: str) -> float:
    metric = study.metrics[name]
    if metric.is_event:
        return 1
    usual, bound = study.default_target or ("", None)
    if usual == name and bound is not None:
        return bound
    sides = [False, True] if metric.higher_is_better is None else [metric.higher_is_better]
    example = typical_bounds(study).get(name) or metric.typical or 0.1
    ways = " or ".join(option(bound_keyword(side), example) for side in sides)
    hint = " If it is yes or no, have the score return a bool." if len(sides) > 1 else ""
    raise SettingError(f"A target for {name} needs a bound. Use {ways}, say.{hint}")


def _checked_bound(metric: Metric, bound: float, upward: bool) -> float:
    name = bound_keyword(upward)
    if metric.is_event and not (upward and bound == 1):
        raise SettingError(
            f"{metric.label} is yes or no in each trial, so it takes no bound. For the share of "
            f"trials in which it must be yes, use {option('success_rate', 0.8)}, say."
        )
    if metric.higher_is_better not in (None, upward):
        better = "Higher" if metric.higher_is_better else "Lower"
        raise SettingError(
            f"{better} is better for {metric.label}. Use {option(bound_keyword(not upward))}."
        )
    bound, (low, high) = number(name, bound), metric.limits
    if not low <= bound <= high or bound == metric.worst:
        raise SettingError(
            f"{metric.label} lies between {low:g} and {high:g}, so every trial or none would reach "
            f"{option(name, bound)}. Choose a bound between those."
        )
    return bound
