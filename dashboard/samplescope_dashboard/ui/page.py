"""The browser's own window: its address, theme and type size."""

from typing import Any

from samplescope_dashboard.ui.parts import Box, Part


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
