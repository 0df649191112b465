"""The buttons that every page has: share, export, glossary and present."""

from collections.abc import Callable
from functools import partial
from html import escape
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

import segno

from samplescope_dashboard.sharing.export import export_bar
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.layout import stack
from samplescope_dashboard.ui.prose import prose
from samplescope_dashboard.ui.screen import Screen

_ON_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_FRAME = {"border": "1px solid #858c9655", "border-radius": "6px", "padding": "0.8em 1em"}


class Toolbar:
    """A bar of buttons, and the panel below it that one of them has opened."""

    def __init__(self, screen: Screen, toggle_presentation: Callable[[], None]) -> None:
        self._screen = screen
        self._open = ""
        self._builders: dict[str, Callable[[], Any]] = {
            "Share": self._share,
            "Export": partial(export_bar, screen),
            "Glossary": _glossary,
        }
        self._buttons = {
            name: Button(name, partial(self._toggle, name), quiet=True, pressed=False)
            for name in self._builders
        }
        self.present = Button("Present", toggle_presentation, quiet=True)
        self.bar = Bar(*self._buttons.values(), self.present)
        self.panel = stack(visible=False, styles=_FRAME)
        screen.browser.param.watch(lambda *_: self._show_address(), ["query", "base"])

    def _toggle(self, name: str) -> None:
        self._open = "" if self._open == name else name
        for each, button in self._buttons.items():
            self.bar.change(button, pressed=each == self._open)
        content = [self._builders[name]()] if self._open else []
        self.panel.param.update(objects=content, visible=bool(content))
        self._show_address()

    def _share(self) -> Any:
        copy = Button("Copy link", lambda: self._sharing.change(copy, label="Copied"), copies=True)
        self._copy = copy
        self._sharing: Bar = Bar(copy)
        return self._sharing

    def _show_address(self) -> None:
        if self._open == "Share":
            browser = self._screen.browser
            self._sharing.markup = _address(f"{browser.base}?{browser.query}".removesuffix("?"))
            self._sharing.change(self._copy, label="Copy link")


def _address(address: str) -> str:
    try:
        code = segno.make(address, error="l").svg_inline(
            omitsize=True, light="white", title="QR code of the link"
        )
    except segno.DataOverflowError:
        code = html.tag("p", "This link is too long for a QR code.")
    text = ["This link restores settings, seed and pinned curves, but no upload or pinned fit."]
    if urlsplit(address).hostname in _ON_THIS_MACHINE:
        text.append(
            "It works on this machine only. For a room, serve with --address 0.0.0.0 and open "
            "the page at the address that the server then prints."
        )
    words = f"{html.paragraphs(text)}<pre>{escape(address)}</pre>"
    return f'<div class="share">{code}<div>{words}</div></div>'


def _glossary() -> Any:
    return prose(files(__package__).joinpath("glossary.md").read_text("utf-8"), css="glossary")
