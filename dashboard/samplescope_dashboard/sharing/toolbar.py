"""The buttons that every page has: share, export, glossary, present and dark."""

from collections.abc import Callable
from functools import cache, partial
from html import escape
from importlib.resources import files
from urllib.parse import urlsplit

import segno

from samplescope_dashboard.sharing.export import export_bar
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.parts import Box, Markup, Part
from samplescope_dashboard.ui.prose import prose_markup
from samplescope_dashboard.ui.screen import Screen
from samplescope_dashboard.ui.surface import Page

_ON_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class Toolbar:
    """A bar of buttons, and below it whatever one of them has opened."""

    def __init__(self, screen: Screen, page: Page, on_look: Callable[[], None]) -> None:
        self._page, self._on_look = page, on_look
        self._open = ""
        self._builders: dict[str, Callable[[], Part]] = {
            "Share": lambda: self._sharing,
            "Export": partial(export_bar, screen),
            "Glossary": lambda: Markup(_glossary(), css="glossary"),
        }
        self._openers = {
            name: Button(name, partial(self._toggle, name), quiet=True, pressed=False)
            for name in self._builders
        }
        self._switches = {
            "large": Button("Present", partial(self._switch, "large"), quiet=True),
            "dark": Button("Dark", partial(self._switch, "dark"), quiet=True),
        }
        self._copy = Button("Copy link", self._say_copied, copies=True)
        self._sharing = Bar(self._copy)
        self.bar = Bar(*self._openers.values(), *self._switches.values(), css="header")
        self.opened = Box(css="opened")

    def follow_page(self) -> None:
        """Show the page's present address and look."""
        for name, button in self._switches.items():
            self.bar.change(button, pressed=getattr(self._page, name))
        if self._open == "Share":
            self._sharing.markup = _address(self._page.address)
            self._sharing.change(self._copy, label="Copy link")

    def _toggle(self, name: str) -> None:
        self._open = "" if self._open == name else name
        for each, button in self._openers.items():
            self.bar.change(button, pressed=each == self._open)
        self.opened.children = [self._builders[name]()] if self._open else []
        self.follow_page()

    def _switch(self, name: str) -> None:
        setattr(self._page, name, not getattr(self._page, name))
        self._on_look()

    def _say_copied(self) -> None:
        self._sharing.change(self._copy, label="Copied")


def qr_code(address: str) -> str:
    """Return the markup of a link's QR code."""
    try:
        code = segno.make(address, error="l")
    except segno.DataOverflowError:
        return html.tag("p", "This link is too long for a QR code.")
    return code.svg_inline(omitsize=True, light="white", title="QR code of the link")


def reach_warning(address: str) -> str:
    """Say so if no other machine can open a link."""
    if urlsplit(address).hostname not in _ON_THIS_MACHINE:
        return ""
    return (
        "It works on this machine only. For a room, serve with --address 0.0.0.0 and open "
        "the page at the address that the server then prints."
    )


def _address(address: str) -> str:
    text = "This link restores settings, seed and pinned curves, but no upload or pinned fit."
    words = f"{html.paragraphs([text, reach_warning(address)])}<pre>{escape(address)}</pre>"
    return f'<div class="share">{qr_code(address)}<div>{words}</div></div>'


@cache
def _glossary() -> str:
    return prose_markup(files(__package__).joinpath("glossary.md").read_text("utf-8"))
