"""Controls bound both ways to settings, each with its line of explanation."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from samplescope.errors import SettingError
from samplescope.experiments.settings import Choice, Option, Settings
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.layout import stack
from samplescope_dashboard.ui.widgets import field_for

Remedy = tuple[str, Mapping[str, Any]]
"""The label of a button that makes an idle setting matter, and the settings that it changes."""

_INDENTED = {"border-left": "2px solid #858c9655", "padding-left": "0.8em"}


class Control:
    """One setting's widget and hint, followed by the controls of any option it has chosen."""

    def __init__(
        self,
        settings: Settings,
        name: str,
        remedy: Remedy | None = None,
        hidden: Collection[str] = (),
    ) -> None:
        self._settings, self._name, self._hidden = settings, name, hidden
        self._parameter = settings.declared()[name]
        self._field = field_for(self._parameter, getattr(settings, name))
        self._remedy = remedy and Button(remedy[0], lambda: _update(settings, remedy[1]))
        self._hint = Bar(self._remedy) if self._remedy else html.Markup()
        self._hint.margin = (0, 0, 12, 0)
        self._syncing = False
        self._options: list[Option] = []
        self.parts = [self._field.widget, self._hint]
        self._nested = None
        if isinstance(self._parameter, Choice):
            self._nested = stack(gap=0.1, styles=_INDENTED, visible=False)
            self.parts.append(self._nested)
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
            self._hint.markup = html.tag("p", str(error), "hint notice")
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
        self._hint.markup = html.tag("p", idle or explanation or self._parameter.doc or "", "hint")
        if self._remedy and isinstance(self._hint, Bar):
            self._hint.change(self._remedy, visible=idle is not None)
        chosen = [
            v for v in (value if isinstance(value, list) else [value]) if isinstance(v, Option)
        ]
        if self._nested is not None and list(map(id, chosen)) != list(map(id, self._options)):
            self._options = chosen
            controls = [
                Control(each, name)
                for each in chosen
                for name in each.declared()
                if f"{each.key}.{name}" not in self._hidden
            ]
            self._nested.param.update(objects=_parts(controls), visible=bool(controls))


def _update(settings: Settings, changes: Mapping[str, Any]) -> None:
    settings.param.update(**changes)


def _parts(controls: Iterable[Control]) -> list[Any]:
    return [part for control in controls for part in control.parts]


def form(
    owners: Iterable[Settings],
    names: Iterable[str],
    remedies: Mapping[str, Remedy] | None = None,
    hidden: Collection[str] = (),
) -> Any:
    """Return controls for the named settings, each bound to whichever owner declares it."""
    owner = {name: settings for settings in owners for name in settings.declared()}
    controls = [Control(owner[name], name, (remedies or {}).get(name), hidden) for name in names]
    return stack(*_parts(controls), gap=0.1)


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
