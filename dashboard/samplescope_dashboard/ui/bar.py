"""A row of buttons as one component. A component for each would double a page's cost."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import param

from samplescope_dashboard.ui import html


@dataclass(eq=False)
class Button:
    """A button of a `Bar`, which is also where it is changed."""

    label: str
    action: Callable[[], None]
    quiet: bool = False
    """Whether it has no outline."""

    pressed: bool | None = None
    """For a button that switches something, whether that is on."""

    disabled: bool = False
    visible: bool = True
    copies: bool = False
    """Whether it also copies the page's address, which only the click itself may do."""


class Bar(html.Markup):
    """Some trusted markup, followed by buttons that wrap when there is no room."""

    buttons = param.List(item_type=dict)

    _esm = "bar.js"

    def __init__(self, *buttons: Button, markup: str = "", **options: Any) -> None:
        self._buttons = buttons
        super().__init__(markup, buttons=self._states(), **options)

    def change(self, button: Button, **changes: Any) -> None:
        """Change how one of the buttons looks."""
        vars(button).update(changes)
        self.buttons = self._states()

    def press_only(self, chosen: Button | None) -> None:
        """Of a bar of alternatives, show one as chosen."""
        for button in self._buttons:
            button.pressed = button is chosen
        self.buttons = self._states()

    def _states(self) -> list[dict[str, Any]]:
        return [{k: v for k, v in vars(each).items() if k != "action"} for each in self._buttons]

    def _handle_msg(self, data: int) -> None:
        self._buttons[data].action()
