"""The axis of a setting or a metric."""

from dataclasses import replace

import pandas as pd

from samplescope.charts.marks import Axis, axis_over
from samplescope.engine.study import Study

_LABELS = {
    "n": "Samples n",
    "estimator": "Estimator",
    "epsilon": "Target ε",
    "target_f1": "Target F1",
    "success_rate": "Success rate",
}


def setting_label(study: Study, name: str) -> str:
    """Return the words for anything that can be on an axis."""
    declared = {key: str(parameter.label) for key, parameter in study.declared().items()}
    return (_LABELS | declared | dict(study.sizes)).get(name, name)


def setting_axis(study: Study, name: str, values: "pd.Series[float] | list[float]") -> Axis:
    """Return the axis for n or a setting: logarithmic when its values span a decade."""
    label = setting_label(study, name)
    log = bool(min(values) > 0 and (name == "n" or max(values) >= 10 * min(values)))
    axis = axis_over(label, [values], log, name=name)
    if log or not 1 < len(set(values)) <= 12:
        return axis
    return replace(axis, ticks={float(v): f"{v:g}" for v in values})
