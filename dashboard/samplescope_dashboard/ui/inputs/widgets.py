"""The Panel widget for each kind of parameter."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import param

from samplescope.errors import SettingError
from samplescope.settings.base import Stops
from samplescope.settings.choices import Choice, Choices
from samplescope.settings.numbers import Numbers
from samplescope.settings.scales import Scale, even_stops, log_stops
from samplescope.settings.text import as_text, parse
from samplescope.settings.validation import CustomParameter, Parameter
from samplescope.settings.words import in_percent
from samplescope.tables.cells import DECIMAL_MARKS, clean, parse_number
from samplescope_dashboard.ui import compat, html, web_file
from samplescope_dashboard.ui.parts import Box, Markup, Part, Slot

WidgetT = TypeVar("WidgetT")
Showing = Callable[[Any], dict[str, Any]]
"""From a setting's value to the parameters with which a widget shows it."""

AUTO = "auto"
_STYLE = web_file("widgets.css")
_SLIDER_STYLE = web_file("slider.css")


@dataclass(frozen=True)
class Field:
    """A widget, how to put a setting's value into it, and how to read the widget's own."""

    widget: Any
    show: Callable[[Any], object]
    read: Callable[[Any], Any] = lambda value: value
    keeps_mistakes: bool = False
    """Whether a refused value stays in the widget, to be mended there."""


def widget(kind: Callable[..., WidgetT], label: str | None, **params: Any) -> WidgetT:
    """Return a widget in the page's style."""
    styled = {"stylesheets": [_STYLE], "sizing_mode": "stretch_width", "margin": 0} | params
    return kind(label=label, **styled)


def select(label: str | None, options: Mapping[str, Any], value: Any) -> compat.Select:
    """Return a drop-down list."""
    return widget(compat.Select, label, options=options, value=value)


def place(control: Any) -> Part:
    """Return the part that shows a widget. A list of tick boxes draws no label of its own."""
    if isinstance(control, compat.CheckBoxGroup):
        return Box(Markup(html.tag("p", control.label, "label")), Slot(control), css="field")
    return Slot(control)


class Checklist(Box):
    """A drop-down list of tick boxes. Panel's MultiChoice would take a column's name for HTML."""

    kind = "checklist"
    shown = ("children", "label", "chosen")

    def __init__(self, label: str) -> None:
        self.widget = widget(compat.CheckBoxGroup, label)
        super().__init__(Slot(self.widget), css="checklist")
        self.label = label
        self.chosen: Sequence[str] = ()
        """The ticked items, in the order in which they were ticked."""

        self.widget.param.watch(self._follow, "value")

    def offer(self, options: Sequence[str], chosen: Sequence[str]) -> None:
        """Replace the items."""
        self.chosen = list(chosen)
        self.widget.param.update(options=list(options), value=list(chosen))

    def _follow(self, event: Any) -> None:
        in_order = dict.fromkeys([*self.chosen, *event.new])
        self.chosen = [item for item in in_order if item in event.new]


def field_for(parameter: Parameter, value: Any, stops: Stops | None = None) -> Field:
    """Return a widget whose own values the parameter accepts."""
    label = parameter.label
    if stops:
        return _own_stops(parameter, value, stops)
    if isinstance(parameter, Choice):
        return _chooser(parameter, value)
    if isinstance(parameter, Numbers):
        return _array(parameter, value)
    if isinstance(parameter, CustomParameter):
        return _named(parameter, value)
    if isinstance(parameter, param.Boolean):
        return _plain(widget(compat.Checkbox, label, value=value))
    if isinstance(parameter, param.ListSelector):
        options = dict(parameter.get_range())
        return _plain(widget(compat.CheckBoxGroup, label, options=options, value=list(value)))
    if isinstance(parameter, param.Selector):
        return _plain(select(label, dict(parameter.get_range()), value))
    if isinstance(parameter, Scale):
        return _scale(parameter, value)
    if isinstance(parameter, param.Number):
        return _number(parameter, value)
    if isinstance(parameter, param.String):
        return _plain(widget(compat.TextInput, label, value=value))
    return _plain(widget(compat.LiteralInput, label, value=value))


def _plain(control: Any) -> Field:
    return Field(control, lambda value: setattr(control, "value", value))


def _following(
    kind: Any, parameter: Parameter, value: Any, showing: Showing, **fixed: Any
) -> Field:
    """Return a widget whose options or ends change with its value."""
    control = widget(kind, parameter.label, **fixed, **showing(value))
    return Field(control, lambda new: control.param.update(**showing(new)))


def _chooser(parameter: Choice, value: Any) -> Field:
    def options(chosen: list[Any]) -> dict[str, str]:
        kinds = [*parameter.classes().values(), *chosen]
        titles = {AUTO: parameter.unset} if parameter.unset else {}
        titles |= {kind.key: kind.title for kind in kinds if kind is not None}
        return {title: key for key, title in titles.items()}

    def showing(new: Any) -> dict[str, Any]:
        if isinstance(parameter, Choices):
            return {"options": options(new), "value": [each.key for each in new]}
        return {"options": options([new]), "value": AUTO if new is None else new.key}

    kind = compat.CheckBoxGroup if isinstance(parameter, Choices) else compat.Select
    return _following(kind, parameter, value, showing)


def _array(parameter: Numbers, value: Any) -> Field:
    def text(new: Any) -> str:
        return "" if new is None else parameter.encode(new).replace(",", ", ").replace(";", "; ")

    return _text_box(parameter, value, text, lambda new: new.strip() or None)


def _text_box(
    parameter: Parameter, value: Any, write: Callable[[Any], str], read: Callable[[str], Any]
) -> Field:
    box = widget(compat.TextInput, parameter.label, value=write(value))
    return Field(box, lambda new: setattr(box, "value", write(new)), read, keeps_mistakes=True)


def _named(parameter: CustomParameter, value: Any) -> Field:
    def showing(new: Any) -> dict[str, Any]:
        offered = {name: name for name in parameter.offered()}
        return {"options": offered | {as_text(parameter.encode(new)): new}, "value": new}

    return _following(compat.Select, parameter, value, showing)


def _number(parameter: "param.Number[Any]", value: Any) -> Field:
    whole = isinstance(parameter, param.Integer)
    low, high = parameter.get_soft_bounds()
    if low is None or high is None or (whole and high > 1e7):
        return _text_box(parameter, value, as_text, partial(typed, parameter))
    logarithmic = low > 0 and high / low > 99.9
    if whole and not logarithmic and not parameter.allow_None:
        # A value from a link or from Python may lie beyond the usual ends.
        return _slider(
            compat.IntSlider,
            parameter,
            value,
            lambda new: {"start": min(low, new), "end": max(high, new), "value": new},
        )
    stops = log_stops(low, high) if logarithmic else even_stops(low, high, parameter.step)
    stops = [round(stop) for stop in stops] if whole else stops

    def stepped(new: float | None) -> dict[str, Any]:
        values = sorted({each for each in (*stops, parameter.default, new) if each is not None})
        labels = map(_label, [None, *values] if parameter.allow_None else values)
        return {"stops": list(dict.fromkeys(labels)), "value": _label(new)}

    return replace(_slider(compat.SteppedSlider, parameter, value, stepped), read=_labelled)


def _scale(parameter: Scale, value: float | None) -> Field:
    values: dict[str, float | None] = {}

    def named(at: float | None) -> str:
        if at is None:
            return parameter.unset
        return f"{_label(100 * at)}%" if parameter.is_percent else _label(at)

    def stepped(new: float | None) -> dict[str, Any]:
        values.clear()
        numbers = sorted(
            {*parameter.stops, *(at for at in (parameter.default, new) if at is not None)}
        )
        values.update({named(at): at for at in [*[None] * bool(parameter.unset), *numbers]})
        return {"stops": list(values), "value": named(new)}

    slider = _slider(compat.SteppedSlider, parameter, value, stepped)
    return replace(slider, read=lambda label: values.get(label, label))


def typed(parameter: Parameter, text: str) -> Any:
    """Read a number as people type it, such as 1,000 or 0,5. Other text is left to be refused."""
    is_percent = isinstance(parameter, Scale) and parameter.is_percent
    numbers = (
        parse_number(clean(text.removesuffix("%") if is_percent else text), mark)
        for mark in DECIMAL_MARKS
    )
    if (number := next((each for each in numbers if each is not None), None)) is None:
        return parse(parameter, text)
    if is_percent and 0 < abs(number) < 1 and not text.endswith("%"):
        either = f"{in_percent(number)} or {in_percent(number / 100)}"
        raise SettingError(f"{text} could mean {either}. Type the one that you mean, with its %.")
    return parse(parameter, as_text(number) + ("%" if is_percent else ""))


def _own_stops(parameter: Parameter, value: float | None, stops: Stops) -> Field:
    places: dict[str, float] = {}

    def named(at: float | None) -> str:
        if at is None:
            return stops.automatic_label
        return _label(math.exp(min(at, 700)) if stops.ratio else at)

    def stepped(new: float | None) -> dict[str, Any]:
        places.clear()
        for at in [*stops.values, new, None]:
            places[named(at)] = stops.automatic if at is None else at
        return {"stops": sorted(places, key=places.__getitem__), "value": named(new)}

    slider = _slider(compat.SteppedSlider, parameter, value, stepped)
    slider.widget.label = stops.ratio.capitalize() or parameter.label
    return replace(slider, read=lambda at: None if at == stops.automatic_label else places[at])


def _slider(kind: Any, parameter: Parameter, value: Any, showing: Showing) -> Field:
    sheets = [_STYLE, _SLIDER_STYLE]
    return _following(kind, parameter, value, showing, stylesheets=sheets, tooltips=False)


def _label(value: float | None) -> str:
    return AUTO if value is None else f"{value:,.10g}".replace("-", "−")


def _labelled(label: str) -> float | None:
    return None if label == AUTO else float(label.replace(",", "").replace("−", "-"))
