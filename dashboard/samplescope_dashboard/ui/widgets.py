"""The widget for each kind of parameter."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import panel_material_ui as pmui
import param

from samplescope.experiments.settings import Choice, Choices
from samplescope.experiments.text import as_text
from samplescope.experiments.validation import CustomParameter, Parameter

_LEADS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
_FULL = {"sizing_mode": "stretch_width", "margin": 0}
AUTO = "auto"


@dataclass(frozen=True)
class Field:
    """A widget, and how to put a setting's value into it."""

    widget: Any
    show: Callable[[Any], None]


def field_for(parameter: Parameter, value: Any) -> Field:
    """Return a widget whose own values the parameter accepts."""
    label = parameter.label
    if isinstance(parameter, Choice):
        return _chooser(parameter, value)
    if isinstance(parameter, CustomParameter):
        return _named(parameter, value)
    if isinstance(parameter, param.Boolean):
        return _plain(pmui.Switch(label=label, value=value, **_FULL))
    if isinstance(parameter, param.ListSelector):
        return _plain(_checkboxes(label, dict(parameter.get_range()), value))
    if isinstance(parameter, param.Selector):
        return _plain(select(label, dict(parameter.get_range()), value))
    if isinstance(parameter, param.Number):
        return _number(parameter, value)
    return _plain(pmui.LiteralInput(label=label, value=value, **_FULL))


def select(label: str | None, options: dict[str, Any], value: Any, **extra: Any) -> Any:
    """Return a drop-down list."""
    layout = _FULL | {"margin": (8, 0, 2, 0)} | extra
    return pmui.Select(label=label, options=options, value=value, size="small", **layout)


def _checkboxes(label: str | None, options: dict[str, Any], value: list[Any]) -> Any:
    return pmui.CheckBoxGroup(
        label=label, options=options, value=list(value), inline=False, **_FULL
    )


def _plain(widget: Any) -> Field:
    return Field(widget, lambda value: setattr(widget, "value", value))


def _chooser(parameter: Choice, value: Any) -> Field:
    def options(chosen: list[Any]) -> dict[str, str]:
        kinds = [*parameter.kind.available().values(), *chosen]
        return {title: key for key, title in {kind.key: kind.title for kind in kinds}.items()}

    if isinstance(parameter, Choices):
        boxes = _checkboxes(parameter.label, options(value), [each.key for each in value])
        return Field(
            boxes, lambda new: boxes.param.update(options=options(new), value=[e.key for e in new])
        )
    menu = select(parameter.label, options([value]), value.key)
    return Field(menu, lambda new: menu.param.update(options=options([new]), value=new.key))


def _named(parameter: CustomParameter, value: Any) -> Field:
    def choices(new: Any) -> dict[str, Any]:
        options = {name: name for name in parameter.names()} | {as_text(parameter.encode(new)): new}
        return {"options": options, "value": new}

    menu = select(parameter.label, **choices(value))
    return Field(menu, lambda new: menu.param.update(**choices(new)))


def _number(parameter: "param.Number[Any]", value: Any) -> Field:
    whole = isinstance(parameter, param.Integer)
    low, high = parameter.get_soft_bounds()
    if low is None or high is None or (whole and high > 1e7):
        kind = pmui.IntInput if whole else pmui.FloatInput
        layout = _FULL | {"margin": (8, 0, 2, 0)}
        return _plain(kind(label=parameter.label, value=value, size="small", **layout))
    logarithmic = low > 0 and high / low >= 100
    if whole and not logarithmic and not parameter.allow_None:
        slider = pmui.IntSlider(label=parameter.label, start=low, end=high, value=low, **_FULL)

        def show(new: Any) -> None:
            slider.param.update(start=min(low, new), end=max(high, new), value=new)
    else:
        stops = _log_stops(low, high) if logarithmic else _even_stops(low, high, parameter.step)
        stops = sorted({round(stop) for stop in stops}) if whole else stops

        def options(new: Any) -> dict[str, Any]:
            # A value from a link or from Python need not be one of the stops.
            values = sorted({*stops, *([] if new is None else [new])})
            labelled = {f"{stop:,.10g}".replace("-", "−"): stop for stop in values}
            return ({AUTO: AUTO} if parameter.allow_None else {}) | labelled

        slider = pmui.DiscreteSlider(label=parameter.label, options=options(value), **_FULL)

        def show(new: Any) -> None:
            slider.param.update(options=options(new), value=AUTO if new is None else new)

    show(value)
    return Field(slider, show)


def _log_stops(low: float, high: float) -> list[float]:
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    stops = (float(f"{lead}e{power}") for power in powers for lead in _LEADS)
    return [stop for stop in stops if low <= stop <= high]


def _even_stops(low: float, high: float, step: float | None) -> list[float]:
    step = step or 10 ** math.floor(math.log10((high - low) / 20 or 1))
    return [round(low + i * step, 10) for i in range(int((high - low) / step + 1e-9) + 1)]
