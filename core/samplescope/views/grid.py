"""What the Grids page varies for a study, and what it aims for."""

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

import param

from samplescope.engine.names import column_of
from samplescope.engine.study import Study
from samplescope.errors import SettingError
from samplescope.planning.effects import can_have
from samplescope.planning.plans.grid_table import CONFIDENCE
from samplescope.views.settings import axis_values, epsilon_parameter, success_parameter
from samplescope.views.view import View

NOTHING, TARGET = "none", "target"
CONFIDENCES = (0.5, 0.9, 0.99, 0.999, 0.75, 0.97)
MULTIPLES = (1, 2, 0.5, 1.5, 0.75, 3, 0.35, 1.25, 0.25, 0.15)
"""Around a setting's own value. As with the confidences, a grid takes the first few."""


class GridView(View):
    """Which settings to vary, and what to aim for. `grid_view` completes it for a study."""

    unused: ClassVar[tuple[str, ...]] = ("n", "trials", "trial", "trial_of", "axis", "theory")
    """The explorer's settings that a grid has no use for."""

    steps = param.Integer(3, bounds=(2, 6), label="Values of each", doc="More take longer.")
    precision = param.Number(
        0.1,
        bounds=(0.02, 0.2),
        step=0.01,
        label="Precision",
        doc="How closely each n is found: 0.1 means to within about 10%. Closer takes longer.",
    )

    if TYPE_CHECKING:
        across: Any
        down: Any

    def lists(self, study: Study) -> tuple[dict[str, Any], dict[str, list[float]]]:
        """Return the keywords of `plan` that state the aims, and those that vary the study."""
        aims, vary = self.aim(), {}
        for name in (name for name in (self.across, self.down) if name != NOTHING):
            if name == CONFIDENCE:
                aims[name] = self._first(CONFIDENCES)
            elif name == TARGET:
                aims[self.target().keyword] = self._first(self._bounds())
            else:
                fixed = self.grid.values.get(name)
                vary[name] = self._first(fixed or _around(study, name))
        return aims, vary

    @property
    def column(self) -> str:
        """What a grid's table calls the horizontal axis."""
        if self.across == TARGET:
            return self.target().keyword
        return column_of(self.across, self.study_class.metrics)

    def _first(self, values: Iterable[float]) -> list[float]:
        return sorted(list(dict.fromkeys(values))[: self.steps])

    def _bounds(self) -> list[float]:
        metric, bound = self.study_class.metrics[self.metric], self.target().threshold
        if metric.is_event:
            raise SettingError(f"{metric.label} is yes or no, so it has no target to vary.")
        best, (low, high) = metric.best or 0, metric.limits
        bounds = (float(f"{best + (bound - best) * each:.3g}") for each in MULTIPLES)
        return [each for each in bounds if low < each < high]


@functools.cache
def grid_view(study: type[Study]) -> type[GridView]:
    """Return the settings of a study's grid."""
    explorer, settings = type(View.of(study())), study.declared()
    names = explorer.grid.values or [name for name in explorer.axes if name != "n"]
    axes = {str(settings[name].label): name for name in names}
    more = {"The target": TARGET} if explorer.target_keys else {}
    more["Confidence 1 − δ"] = CONFIDENCE
    body: dict[str, Any] = {
        "across": param.Selector(
            objects=axes | more,
            label="Vary",
            doc="The horizontal axis. Its values are fixed, or lie around its own slider's.",
        ),
        "down": param.Selector(
            default=[*axes.values(), NOTHING, NOTHING][1],
            objects=axes | more | {"Nothing else": NOTHING},
            label="And vary",
            doc="A curve, and a row of the heat map, for each of its values.",
        ),
    }
    if not any(metric.is_test for metric in study.metrics.values()):
        body["success_rate"] = success_parameter(0.5)
    if "epsilon" in explorer.declared():
        body["epsilon"] = epsilon_parameter(0.1)
    return type(GridView)("GridView", (GridView, explorer), body | {"__module__": __name__})  # type: ignore[misc,no-any-return]


def _around(study: Study, name: str) -> list[float]:
    """Return possible values near a setting's own. An effect's are scaled about its null."""
    setting, own, effect = study.declared()[name], getattr(study, name), study.tested_effect
    origin = effect.null if effect and effect.setting == name else 0
    values = [float(f"{origin + (own - origin) * each:.3g}") for each in MULTIPLES[1:]]
    if own == origin:
        values = axis_values(setting)
    values = [round(each) if isinstance(setting, param.Integer) else each for each in values]
    return [own, *(each for each in values if can_have(study, each, name))]
