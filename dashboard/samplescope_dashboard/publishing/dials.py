"""Which controls of a published page can move, and the values at which they stop."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from samplescope.errors import SettingError
from samplescope.settings.text import as_text, parse
from samplescope.settings.validation import short_repr
from samplescope_dashboard.ui import compat
from samplescope_dashboard.ui.inputs.forms import Control
from samplescope_dashboard.ui.inputs.mentions import numbers_in, says, speaks_of

MOST_STOPS = 12
FEW_BOXES = 3  # each tick box doubles the states
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n\s*\n")


@dataclass(frozen=True)
class Wishes:
    """What an author has said about a page's controls."""

    task: str = ""
    """Words that tell the reader what to try. Every value in them becomes a stop."""

    stops: Mapping[str, str | None] = field(default_factory=dict)
    """By a control's key, its values with commas between them, or None to have them chosen."""

    only: bool = False
    """Whether the controls in `stops` are the only ones."""


@dataclass
class Dial:
    """A control, and the values that it offers, each as a link writes it."""

    kind: str
    start: str
    options: dict[str, str]
    """Each value with its label. A slider's label comes with its state."""

    spare: list[str] = field(default_factory=list)
    """Further stops for a slider, if there is room. The most useful comes first."""

    @property
    def values(self) -> list[str]:
        """All that the control can be set to, in order."""
        if self.kind == "slider":
            return sorted(self.options, key=_place)
        if self.kind != "boxes":
            return list(self.options)
        sizes = range(0 if self.start == "" else 1, len(self.options) + 1)
        return [",".join(each) for n in sizes for each in itertools.combinations(self.options, n)]


def is_named(control: Control, text: str) -> bool:
    """Whether a text speaks of a control, or of one of its options."""
    setting = control.settings.declared()[control.name]
    return speaks_of(text, setting) or any(says(text, each) for each in _options(control).values())


def dial_for(control: Control, wishes: Wishes, others: Sequence[Control]) -> Dial | None:
    """Return how a control is offered, or None if it has no values to offer."""
    widget, stated = control.field.widget, wishes.stops.get(control.key)
    listed = [text.strip() for text in stated.split(",") if text.strip()] if stated else []
    if not (options := _options(control)):
        return _slider(control, listed, _told(control, wishes.task, others))
    if unknown := [text for text in listed if text not in options]:
        raise SettingError(
            f"{control.key} offers {', '.join(options)}; got {short_repr(unknown[0])}."
        )
    several = isinstance(widget, compat.CheckBoxGroup)
    now = [as_text(each) for each in (widget.value if several else [widget.value])]
    named = [text for text, label in options.items() if says(wishes.task, label)]
    usual = options if not several or len(options) <= FEW_BOXES else ()
    wanted = {*now, *named, *(listed or usual)}
    if several and len(wanted) == 1 and not listed:
        wanted.update(list(options)[:FEW_BOXES])
    kind = "boxes" if several else "box" if isinstance(widget, compat.Checkbox) else "select"
    start = ",".join(text for text in options if text in now)
    return Dial(kind, start, {text: label for text, label in options.items() if text in wanted})


def _options(control: Control) -> dict[str, str]:
    widget = control.field.widget
    if isinstance(widget, compat.Checkbox):
        return {"false": "", "true": ""}
    offered = widget.options if isinstance(widget, compat.Select | compat.CheckBoxGroup) else {}
    return {as_text(value): label for label, value in offered.items()}


def _slider(control: Control, listed: Sequence[str], told: Sequence[str]) -> Dial | None:
    now = getattr(control.settings, control.name)
    if not (listed or _own_stops(control)):
        return None
    needed = [as_text(now), *told, *(_accepted(control, text) for text in listed)]
    spare = [] if listed else list(_spread(control, needed))
    return Dial("slider", as_text(now), dict.fromkeys(needed, ""), spare)


def _own_stops(control: Control) -> list[Any]:
    widget = control.field.widget
    if isinstance(widget, compat.IntSlider):
        return list(range(widget.start, widget.end + 1))
    labels = widget.stops if isinstance(widget, compat.SteppedSlider) else []
    return [value for value in map(control.field.read, labels) if value is not None]


def _accepted(control: Control, text: str) -> str:
    """Return a value as the setting holds it, or raise the setting's own error."""
    value = parse(control.settings.declared()[control.name], text)
    return as_text(getattr(control.settings.replace(**{control.name: value}), control.name))


def _told(control: Control, task: str, others: Sequence[Control]) -> list[str]:
    """Return the numbers in a task that may be meant for a slider. One too many does no harm."""

    def spans(each: Control, number: float) -> bool:
        stops = _own_stops(each)
        return bool(stops) and min(stops) <= number <= max(stops)

    told = []
    for sentence in _SENTENCE_END.split(task):
        named = [each for each in others if is_named(each, sentence)]
        for number in numbers_in(sentence):
            if any(spans(each, number) for each in named):
                meant = control in named and spans(control, number)
            else:
                meant = control in named or spans(control, number)
            try:
                told += [_accepted(control, as_text(number))] if meant else []
            except SettingError:
                continue
    return told


def _spread(control: Control, needed: Sequence[str]) -> Iterator[str]:
    """Yield stops of the live slider near those needed, each as far from the others as can be."""
    have = [place for place in map(_place, needed) if math.isfinite(place)]
    stops = _own_stops(control)
    scale: Any = float
    if have and min(*have, *stops) > 0:  # a size, whose cost grows with it
        scale, reach = math.log, 10 if control.key == "n" else 4
        near = [each for each in stops if min(have) / reach <= each <= max(have) * reach]
        stops = near or stops[:1]
    while stops and len(have) < MOST_STOPS:
        gaps = {s: min((abs(scale(s) - scale(h)) for h in have), default=1) for s in stops}
        gaps = {s: gap / len(f"{s:g}".strip("-0.") or "0") for s, gap in gaps.items()}  # round ones
        if not gaps[best := max(gaps, key=gaps.__getitem__)]:
            return
        have.append(best)
        yield _accepted(control, as_text(best))


def _place(text: str) -> float:
    return -math.inf if text == as_text(None) else float(text)
