"""The axis of a setting or a metric."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from samplescope.charts.marks import Axis, axis_over
from samplescope.engine.metric import Metric
from samplescope.engine.names import PREFIX
from samplescope.engine.study import Study
from samplescope.engine.unit import Unit

_LABELS = {
    "estimator": "Estimator",
    "epsilon": "Target ε",
    "target_f1": "Target F1",
    "at_most": "Target: at most",
    "at_least": "Target: at least",
    "success_rate": "Success rate",
    "power": "Power",
}


def n_label(unit: Unit) -> str:
    """Return the words for n on an axis."""
    return f"{unit.name.capitalize()} n"


def setting_label(study: Study, name: str) -> str:
    """Return the words for anything that can be on an axis."""
    declared = {key: str(parameter.label) for key, parameter in study.with_shorthands().items()}
    labels = _LABELS | {"n": n_label(study.sampling_unit)} | declared | dict(study.sizes)
    return labels.get(name) or labels.get(name.removeprefix(PREFIX), name)


def metric_label(metric: Metric) -> str:
    """Return the words for the mean of a metric. That of an event is a chance."""
    return metric.mean_label or (f"Chance of {metric.event}" if metric.is_event else metric.label)


def on_log_scale(metric: Metric, means: ArrayLike) -> bool:
    """Whether to draw some means logarithmically: errors, and what looks like one."""
    values = np.asarray(means, dtype=float)
    values = values[np.isfinite(values)]
    if metric.higher_is_better or (values <= 0).any():
        return False
    return metric.best == 0 or bool(len(values) and values.max() >= 4 * values.min())


def setting_axis(study: Study, name: str, values: "pd.Series[float] | list[float]") -> Axis:
    """Return the axis for n or a setting: logarithmic when its values span a decade."""
    label = setting_label(study, name)
    log = bool(min(values) > 0 and (name == "n" or max(values) >= 10 * min(values)))
    axis = axis_over(label, [values], log, name=name)
    if log or not 1 < len(set(values)) <= 12:
        return axis
    return replace(axis, ticks={float(v): f"{v:g}" for v in values})
