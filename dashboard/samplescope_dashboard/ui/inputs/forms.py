"""Controls bound both ways to settings, each with its line of explanation."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from samplescope.errors import SettingError
from samplescope.settings.base import Option, Settings, prefix_of
from samplescope.settings.choices import Choice
from samplescope.views.parts import Remedy
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.compat import TextInput
from samplescope_dashboard.ui.inputs.widgets import field_for, place, typed, widget
from samplescope_dashboard.ui.parts import Box, Slot

PAUSE_SECONDS = 0.6  # longer than a held key takes to start repeating


class Gesture:
    """Tells a fresh change of the settings from one more step of a drag, or of a run of keys."""

    def __init__(self) -> None:
        self.held = False
        """Whether a slider's handle has moved and not been let go."""

        self._stepped_at = -PAUSE_SECONDS

    def step(self) -> bool:
        """Count a change, and return whether the settings had come to rest before it."""
        before, self._stepped_at = self._stepped_at, time.monotonic()
        return not self.held and self._stepped_at - before > PAUSE_SECONDS


class Control(Box):
    """One setting's widget and hint, followed by the controls of any option it has chosen."""

    def __init__(
        self,
        settings: Settings,
        name: str,
        remedy: Remedy | None,
        hidden: Collection[str],
        gesture: Gesture,
        whose: str = "",
        prefix: str = "",
    ) -> None:
        self.key = prefix + name
        """The setting's key in a link."""

        self.settings, self.name, self._hidden, self._gesture = settings, name, hidden, gesture
        self._parameter = settings.declared()[name]
        value, stops = getattr(settings, name), settings.slider_stops(name)
        self.field = field_for(self._parameter, value, stops)
        self._remedy_changes = remedy[1] if remedy else {}
        self._remedy = remedy and Button(remedy[0], lambda: settings.param.update(**remedy[1]))
        self._hint = Bar(*filter(None, [self._remedy]))
        self._syncing = False
        self._options: list[Option] = []
        self._nested = Box(css="form nested")
        own = self.field.widget
        own.label += whose
        super().__init__(place(own), self._hint, self._nested, css="field")
        own.param.watch(self._on_widget, "value")
        if "value_throttled" in own.param:
            own.param.watch(self._on_handle, ["value", "value_throttled"], precedence=1)
        settings.param.watch(self._on_settings, list(settings.declared()))
        self._refresh()

    def allow_typing(self, ratios: Sequence[str] = ()) -> None:
        """Put a field below the slider, for a value that lies between its stops or beyond them.

        `ratios` are shorthands for the setting's exponential. Each has a field while it applies.
        """
        for name in (self.name, *ratios):
            self._add_box(name, ratios)

    def _add_box(self, name: str, ratios: Sequence[str]) -> None:
        settings, parameter = self.settings, self.settings.with_shorthands()[name]
        box = widget(TextInput, "")
        slot = Slot(box)

        def take(event: Any) -> None:
            if text := event.new.strip():
                try:
                    setattr(settings, name, typed(parameter, text))
                except SettingError as error:
                    self._hint.markup = html.tag("p", str(error), "hint notice")
                else:
                    box.value = ""
                    self._refresh()

        def follow(*_: Any) -> None:
            apply = [each for each in ratios if getattr(settings, each) is not None]
            slot.visible = self.name not in settings.inactive() and name in (self.name, *apply)
            scale = " as its log" if apply and name == self.name else ""
            what = "%" if getattr(parameter, "is_percent", False) else "value"
            box.placeholder = f"{parameter.label}{scale}: type a {what}"

        box.param.watch(take, "value")
        settings.param.watch(follow, list(settings.declared()))
        follow()
        slot.css += " typed"
        self.insert(1, slot)

    def _on_handle(self, *_: Any) -> None:
        if not self._syncing:
            self._gesture.held = self.field.widget.value != self.field.widget.value_throttled

    def _on_widget(self, event: Any) -> None:
        if self._syncing:
            return
        value = self.field.read(event.new)
        if isinstance(self._parameter, Choice):  # an option that stays chosen keeps its settings
            held = {option.key: option for option in self._options}
            value = [held.get(k, k) for k in value] if isinstance(value, list) else value
        # Writing a value back to a slider in mid-drag would pull it to an older position.
        self._syncing = True
        try:
            setattr(self.settings, self.name, value)
        except SettingError as error:
            if not self.field.keeps_mistakes:
                self.field.show(getattr(self.settings, self.name))
            self._hint.markup = html.tag("p", str(error), "hint notice")
        else:
            self._refresh()  # a mended mistake may leave the setting as it was
        finally:
            self._syncing = False

    def _on_settings(self, *events: Any) -> None:
        if not self._syncing and any(event.name == self.name for event in events):
            self._syncing = True
            try:
                self.field.show(getattr(self.settings, self.name))
            finally:
                self._syncing = False
        self._refresh()

    def _remedy_works(self) -> bool:
        """A setting may be idle for another reason than the one that its remedy removes."""
        try:
            return self.name not in self.settings.replace(**self._remedy_changes).inactive()
        except SettingError:
            return False

    def _refresh(self) -> None:
        value = getattr(self.settings, self.name)
        idle = self.settings.inactive().get(self.name)
        explanation = value.explanation() if isinstance(value, Option) else ""
        self.field.widget.disabled = idle is not None
        self._hint.markup = html.tag("p", idle or explanation or self._parameter.doc or "", "hint")
        if self._remedy:
            self._hint.change(self._remedy, visible=idle is not None and self._remedy_works())
        values = value if isinstance(value, list) else [value]
        chosen = [each for each in values if isinstance(each, Option)]
        if list(map(id, chosen)) != list(map(id, self._options)):
            self._options, several = chosen, len(chosen) > 1
            self._nested.children = [
                Control(each, name, None, (), self._gesture, whose, prefix)
                for each in chosen
                for whose in [f" ({each.title})" if several else ""]
                for prefix in [f"{prefix_of(self._parameter, each)}."]
                for name in each.declared()
                if prefix + name not in self._hidden
            ]


def form(owners: Iterable[Settings], names: Iterable[str]) -> Box:
    """Return controls for the named settings, each bound to whichever owner declares it."""
    owner = {name: settings for settings in owners for name in settings.declared()}
    return Box(*(Control(owner[n], n, None, (), Gesture()) for n in names), css="form")


def watch(settings: Settings, callback: Callable[[], None]) -> None:
    """Call back whenever a setting changes, those of the chosen options included."""
    watchers: list[tuple[Option, Any]] = []

    def follow_options() -> None:
        for option, watcher in watchers:
            option.param.unwatch(watcher)
        watchers[:] = [
            (option, option.param.watch(lambda *_: callback(), list(option.declared())))
            for option in settings.options()
            if option.declared()
        ]

    def changed(*_: Any) -> None:
        follow_options()
        callback()

    settings.param.watch(changed, list(settings.declared()))
    follow_options()
