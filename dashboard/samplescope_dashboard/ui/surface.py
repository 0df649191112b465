"""The one Panel component that draws a tree of parts, with its widgets in their slots."""

import json
from collections.abc import Callable
from typing import Any, NoReturn

import param
from panel.viewable import Children

from samplescope.errors import SettingError
from samplescope_dashboard.ui import tree_script, web_file
from samplescope_dashboard.ui.compat import Component
from samplescope_dashboard.ui.parts import Box, Part, Slot

_STYLE = web_file("style.css")

States = dict[str, dict[str, Any]]


class Surface(Component):
    """Keeps the browser's copy of the parts up to date, by sending what has changed."""

    widgets = Children()
    initial = param.String(doc="Every part's state when the page was built, as JSON.")

    script = tree_script() + web_file("surface.js")

    def __init__(
        self, root: Part, on_change: Callable[[], None], on_shown: Callable[[], None]
    ) -> None:
        self._root, self._on_change, self._on_shown = root, on_change, on_shown
        self._was_shown = False
        self._initial = self._sent = self._survey()
        super().__init__(  # type: ignore[no-untyped-call]
            widgets=self._widgets(),
            initial=json.dumps(self._initial),
            stylesheets=[_STYLE],
            sizing_mode="stretch_width",
            margin=0,
        )
        self.on_msg(lambda event: self._receive(event.data))

    def __mul__(self, other: object) -> NoReturn:
        raise SettingError(
            "This is a live Panel component, which takes no overlay. A sweep's plot does: "
            "ss.sweep(app.study, n=[10, 100, 1000]).plot() * hv.Curve(...)."
        )

    __rmul__ = __mul__

    def flush(self) -> None:
        """Send all changes since the last time, as one message."""
        states = self._survey()
        changes = {
            part: changed
            for part, state in states.items()
            if (changed := _difference(state, self._sent.get(part, {})))
        }
        self._sent = states
        if (widgets := self._widgets()) != self.widgets:
            self.widgets = widgets
        if changes:
            self.send({"changes": json.dumps(changes)})  # Bokeh's own encoder is far slower

    def _survey(self) -> States:
        self._parts = {part.id: part for part in self._root.walk()}
        for part in self._parts.values():
            part.on_change = self._on_change
        return {name: part.state() for name, part in self._parts.items()}

    def _widgets(self) -> list[Any]:
        return [part.widget for part in self._parts.values() if isinstance(part, Slot)]

    def _receive(self, message: dict[str, Any]) -> None:
        if message.get("shown"):
            # A notebook may show the same page again, starting from its initial state.
            self._sent = self._initial
            if self._was_shown:
                self.resend_outputs()
            self._was_shown = True
            self._on_shown()
            self._on_change()
        elif message.get("ping"):
            self.send({})
        elif part := self._parts.get(message["part"]):
            part.receive(message["data"])


def _difference(new: dict[str, Any], old: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in new.items() if key not in old or old[key] != value}


class Page(Box):
    """The outermost part of a served page. It also says when the connection has dropped."""

    kind = "page"
    shown = ("children", "query", "dark", "large")

    def __init__(self, *children: Part, dark: bool, large: bool) -> None:
        super().__init__(*children, css="page")
        self.dark, self.large = dark, large
        self.query = ""
        self.base = ""
        """The address that the browser sees, without its query."""

    @property
    def address(self) -> str:
        """The link that restores the page."""
        return f"{self.base}?{self.query}".removesuffix("?")

    def receive(self, message: Any) -> None:
        self.base = str(message)
