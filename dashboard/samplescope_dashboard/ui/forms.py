"""Controls bound both ways to settings, each with its line of explanation."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from samplescope.errors import SettingError
from samplescope.experiments.settings import Choice, Option, Settings
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.layout import button, stack
from samplescope_dashboard.ui.widgets import field_for

Remedy = tuple[str, Mapping[str, Any]]
"""The label of a button that makes an idle setting matter, and the settings that it changes."""


class Control:
    """One setting's widget and hint, followed by the controls of any option it has chosen."""

    def __init__(self, settings: Settings, name: str, remedy: Remedy | None = None) -> None:
        self._settings, self._name = settings, name
        self._parameter = settings.declared()[name]
        self._field = field_for(self._parameter, getattr(settings, name))
        self._hint = html.pane()
        self._syncing = False
        self._options: list[Option] = []
        self._remedy = None
        if remedy is not None:
            self._remedy = button(remedy[0], lambda: _update(settings, remedy[1]))
        self._own = [self._field.widget, self._hint, *filter(None, [self._remedy])]
        self.view = stack(*self._own, gap=0.1)
        self._field.widget.param.watch(self._on_widget, "value")
        settings.param.watch(self._on_settings, list(settings.declared()))
        self._refresh()

    def _on_widget(self, event: Any) -> None:
        if self._syncing:
            return
        value = event.new
        if isinstance(self._parameter, Choice):  # an option that stays chosen keeps its settings
            held = {option.key: option for option in self._options}
            value = [held.get(k, k) for k in value] if isinstance(value, list) else value
        # Writing a value back to a slider in mid-drag would pull it to an older position.
        self._syncing = True
        try:
            setattr(self._settings, self._name, value)
        except SettingError as error:
            self._field.show(getattr(self._settings, self._name))
            self._hint.object = html.tag("p", str(error), "hint notice")
        finally:
            self._syncing = False

    def _on_settings(self, *events: Any) -> None:
        if not self._syncing and any(event.name == self._name for event in events):
            self._syncing = True
            try:
                self._field.show(getattr(self._settings, self._name))
            finally:
                self._syncing = False
        self._refresh()

    def _refresh(self) -> None:
        value = getattr(self._settings, self._name)
        idle = self._settings.inactive().get(self._name)
        explanation = value.explanation() if isinstance(value, Option) else ""
        self._field.widget.disabled = idle is not None
        self._hint.object = html.tag("p", idle or explanation or self._parameter.doc or "", "hint")
        if self._remedy is not None:
            self._remedy.visible = idle is not None
        chosen = [
            v for v in (value if isinstance(value, list) else [value]) if isinstance(v, Option)
        ]
        if list(map(id, chosen)) != list(map(id, self._options)):
            self._options = chosen
            nested = [Control(each, name).view for each in chosen for name in each.declared()]
            if nested or len(self.view) > len(self._own):
                self.view.objects = [*self._own, *([_indented(nested)] if nested else [])]


def _update(settings: Settings, changes: Mapping[str, Any]) -> None:
    settings.param.update(**changes)


def _indented(controls: list[Any]) -> Any:
    edge = {"border-left": "2px solid #858c9655", "padding": "0.4em 0 0 0.8em"}
    return stack(*controls, styles=edge)


def form(
    owners: Iterable[Settings], names: Iterable[str], remedies: Mapping[str, Remedy] | None = None
) -> Any:
    """Return controls for the named settings, each bound to whichever owner declares it."""
    owner = {name: settings for settings in owners for name in settings.declared()}
    controls = [Control(owner[name], name, (remedies or {}).get(name)) for name in names]
    return stack(*(control.view for control in controls), gap=0.9)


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
