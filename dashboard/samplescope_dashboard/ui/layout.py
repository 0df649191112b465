"""Layouts that follow the width they are given, on a phone, a projector or in a notebook."""

from collections.abc import Callable

from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.parts import Box, Part


def reading_column(*children: Part) -> Box:
    """Return a centred column, no wider than is comfortable to read."""
    return Box(*children, css="stack reading")


class Workbench(Box):
    """Controls, a main picture, notes on it, and details that go below unless `beside`.

    On a phone the controls come straight after the picture, so that both are in view.
    """

    def __init__(self, controls: Box, main: Box, notes: Box, side: Box, beside: bool) -> None:
        areas = {"controls": controls, "main": main, "notes": notes, "side": side}
        for area, child in areas.items():
            child.css += f" {area}"
        self._left = Box(controls, css="left")
        css = "workbench beside" if beside else "workbench"
        self._grid = Box(self._left, Box(main, notes, css="middle"), side, css=css)
        super().__init__(self._grid, css="measured")

    def add_story(self, before: Box, after: Box) -> None:
        """Put text before and after the controls, where it leaves the picture in view."""
        for part in (*self._left.children, *self._grid.children[1:]):
            part.css += " secret"
        self._left.children = [before, *self._left.children, after]
        self._grid.css += " story"

    def lead_with(self, picture: str) -> None:
        """Put the details first for "trial", and beside the main picture for "both"."""
        self._grid.css += f" {picture}-first"


class Fold(Box):
    """A section that is built when it is first opened, so that a page loads quickly."""

    def __init__(self, label: str, build: Callable[[], Part]) -> None:
        self._build = build
        self.on_toggle: Callable[[], None] = lambda: None
        self._button = Button(label, self.toggle, quiet=True, expanded=False)
        self._bar = Bar(self._button, css="fold")
        self._body: Part | None = None
        super().__init__(self._bar)

    @property
    def is_open(self) -> bool:
        """Whether the section is shown."""
        return self._body is not None and self._body.visible

    def open(self) -> None:
        """Show the section, if it is not shown."""
        if not self.is_open:
            self.toggle()

    def toggle(self) -> None:
        """Open or close the section."""
        if self._body is None:
            self._body = self._build()
            self.append(self._body)
        else:
            self._body.visible = not self._body.visible
        self._bar.change(self._button, expanded=self.is_open)
        self.on_toggle()
