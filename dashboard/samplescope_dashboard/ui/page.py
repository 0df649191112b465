"""The frame around every page: a header, with a switch between light and dark."""

from typing import Any

import panel_material_ui as pmui
from panel.util.parameters import edit_readonly

_THEME = {
    "light": {"palette": {"primary": {"main": "#0b6cb0"}}},
    "dark": {"palette": {"primary": {"main": "#56b4e9"}}},
}
_HEADER = {"& .header": {"backgroundColor": "#12395b", "color": "white", "backgroundImage": "none"}}


class Page(pmui.Page):  # type: ignore[misc]
    """A Material page that does not follow whether the server is busy.

    That flag is shared by all visitors, and each change of it walks every model of every page.
    """

    def __init__(self, body: Any, dark: bool) -> None:
        super().__init__(
            title="SampleScope",
            main=[body],
            theme_config=_THEME,
            sx=_HEADER,
            dark_theme=dark,
            busy_indicator=None,
        )
        with edit_readonly(self):
            self.busy = False  # drops the reference that panel-material-ui 0.16 makes

    def _watch_busy(self) -> None:
        """Leave out the watcher that later versions add."""
