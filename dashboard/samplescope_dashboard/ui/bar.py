"""A row of buttons."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any

from samplescope_dashboard.ui.parts import Markup


@dataclass(eq=False)
class Button:
    """A button of a `Bar`, which is also where it is changed."""

    label: str
    action: Callable[[], object]
    quiet: bool = False
    """Whether it has no outline."""

    pressed: bool | None = None
    """For a button that switches something, whether that is on."""

    expanded: bool | None = None
    """For a button that opens something, whether that is open."""

    disabled: bool = False
    visible: bool = True
    copies: bool = False
    """Whether it also copies the page's address, which only the click itself may do."""

    offline: str = ""
    """What it does in a published page, which leaves out the buttons that only Python can serve."""

    markup: str = ""
    """Trusted markup to show in place of the label."""


class Bar(Markup):
    """Some trusted markup, followed by buttons that wrap when there is no room."""

    kind = "bar"

    def __init__(
        self, *buttons: Button, markup: str = "", css: str = "", visible: bool = True
    ) -> None:
        super().__init__(markup, css, visible)
        self._buttons = buttons

    def change(self, button: Button, **changes: Any) -> None:
        """Change how one of the buttons looks."""
        vars(button).update(changes)
        self.changed()

    def press_only(self, chosen: Button | None) -> None:
        """Of a bar of alternatives, show one as chosen."""
        for button in self._buttons:
            self.change(button, pressed=button is chosen)

    def state(self) -> dict[str, Any]:
        buttons = [
            vars(each) | {"action": None, "markup": each.markup or escape(each.label)}
            for each in self._buttons
        ]
        return super().state() | {"buttons": buttons}

    def receive(self, message: int) -> None:
        self._buttons[message].action()
