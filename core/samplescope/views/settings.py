"""Declare the settings that views share, and those that follow from a study."""

import math
import re

import numpy as np
import param

from samplescope.charts.axes import n_label
from samplescope.engine.metric import USUAL_POWER, Metric
from samplescope.engine.seeding import MAX_SEED
from samplescope.engine.study import Study
from samplescope.engine.unit import SAMPLES, Unit
from samplescope.settings.scales import Scale, even_stops
from samplescope.settings.validation import Parameter

MAX_N = 100_000
MAX_TRIALS = 5000


def n_parameter(default: int, unit: Unit = SAMPLES) -> "param.Integer[int]":
    """Declare a view's sample size."""
    return param.Integer(
        default,
        bounds=(1, MAX_N),
        softbounds=(5, MAX_N),
        label=n_label(unit),
        doc=f"How many {unit.name} each fit is given.",
    )


def epsilon_parameter(default: float) -> "param.Number[float]":
    """Declare a view's target TV."""
    return param.Number(
        default,
        bounds=(0.001, 0.9),
        softbounds=(0.005, 0.5),
        label="Target ε",
        doc="The largest TV error that you would accept.",
    )


def success_parameter(default: float) -> "param.Number[float]":
    """Declare a view's success rate."""
    return Scale(
        default,
        (*even_stops(0.5, 0.99, 0.01), 0.995, 0.999),
        (0.05, 0.999),
        label="Success rate",
        doc="The share of trials that must reach the target.",
    )


def power_parameter() -> "param.Number[float]":
    """Declare the success rate of a study that makes a test."""
    setting = success_parameter(USUAL_POWER)
    setting.label = "Power (success rate)"
    setting.doc = "The share of trials that must detect the effect, or reach another target."
    return setting


def seed_parameter() -> "param.Integer[int]":
    """Declare a view's seed."""
    return param.Integer(
        0, bounds=(0, MAX_SEED), label="Seed", doc="Draws the data. Equal seeds give equal curves."
    )


def trials_parameter(default: int) -> "param.Integer[int]":
    """Declare a view's number of trials."""
    return param.Integer(
        default,
        bounds=(1, MAX_TRIALS),
        softbounds=(10, MAX_TRIALS),
        label="Trials",
        doc="Data sets drawn at each point. More make the curve smoother.",
    )


def target_key(metric: str) -> str:
    """Return the name of the setting that bounds a metric."""
    return re.sub(r"\W+", "_", f"{metric}_target").lstrip("_")


def target_parameter(study: type[Study], name: str, own: float | None) -> "param.Number[float]":
    """Declare the bound on a metric, with a slider around the value that is usual for it."""
    metric = study.metrics[name]
    usual_metric, bound = study.default_target or (name, None)
    usual = bound if usual_metric == name else None
    guess = 0.9 if metric.higher_is_better else 0.1
    start = next(value for value in (own, usual, metric.typical, guess) if value is not None)
    return param.Number(
        start,
        softbounds=_slider_ends(metric, start),
        label=f"Target {metric.label}",
        doc="A trial succeeds when its score is this good, or better.",
    )


def _slider_ends(metric: Metric, start: float) -> tuple[float, float]:
    low, high = metric.limits
    if metric.higher_is_better and math.isfinite(high - low):
        return low + (high - low) / 100, high
    if start <= 0:
        return max(3 * start or -1, low), min(-3 * start or 1, high)
    if 0.5 <= start <= 1 and metric.best is None:  # it may well be an accuracy
        return 0.01, 1
    return start / 100, min(start * 10, 0.9 * high)


def theory_parameter(study: type[Study]) -> param.ListSelector:
    """Declare the choice of theory curves."""
    curves = study.theory_curves
    alike = len({curve.label for curve in curves.values()}) < len(curves)
    return param.ListSelector(
        default=[name for name, curve in curves.items() if curve.usual],
        objects={f"{c.label} of {n}" if alike else c.label: n for n, c in curves.items()},
        label="Theory curves",
        doc="Each is drawn beside the metric that it is about.",
    )


def axis_values(setting: Parameter) -> list[float]:
    """Return a few round values across a setting's slider, or none if it has no slider."""
    if not isinstance(setting, param.Number) or setting.allow_None:
        return []
    low, high = setting.get_soft_bounds()
    if low is None or high is None:
        return []
    spaced = np.geomspace(low, high, 7) if 0 < 30 * low <= high else np.linspace(low, high, 6)
    values = [low, *(float(f"{value:.2g}") for value in spaced[1:-1]), high]
    return sorted(set(map(round, values) if isinstance(setting, param.Integer) else values))
