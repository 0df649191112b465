"""The buttons that every page has: share, export, present and the glossary."""

from collections.abc import Callable
from functools import partial
from html import escape
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

import pandas as pd
import panel_material_ui as pmui
import segno

from samplescope_dashboard.sharing.files import csv_bytes, html_bytes, image_bytes, summary_bytes
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.layout import button, row, stack
from samplescope_dashboard.ui.prose import prose
from samplescope_dashboard.ui.screen import Screen

# The clipboard's own API needs https, which a laptop in a classroom does not have.
_COPY = """
const field = document.body.appendChild(document.createElement("textarea"))
field.value = location.href
field.select()
document.execCommand("copy")
field.remove()
"""
_EXPORT_HINT = (
    "Each file holds the page as it stands. SVG and PNG are of its first plot; "
    "every plot has its own below it."
)
_ON_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class Toolbar:
    """A row of buttons, and the panel below it that one of them has opened."""

    def __init__(self, screen: Screen, toggle_presentation: Callable[[], None]) -> None:
        self._screen = screen
        self._open = ""
        self._address: Any = None
        self.panel = stack(
            visible=False,
            styles={
                "border": "1px solid #858c9655",
                "border-radius": "6px",
                "padding": "0.8em 1em",
            },
        )
        self._builders = {"Share": self._share, "Export": self._export, "Glossary": self._glossary}
        icons = {"Share": "qr_code_2", "Export": "download", "Glossary": "menu_book"}
        self.present = button("Present", toggle_presentation, "format_size", variant="text")
        self.buttons = [
            *(
                button(name, partial(self._toggle, name), icons[name], variant="text")
                for name in icons
            ),
            self.present,
        ]
        screen.browser.param.watch(lambda *_: self._show_address(), ["query", "base"])

    def _toggle(self, name: str) -> None:
        self._open = "" if self._open == name else name
        self.panel.param.update(
            objects=[self._builders[name]()] if self._open else [], visible=bool(self._open)
        )
        self._show_address()

    def _share(self) -> Any:
        self._address = html.pane()
        copy = pmui.Button(label="Copy link", icon="content_copy", size="small", margin=0)
        copy.js_on_click(code=_COPY)
        copy.on_click(lambda _: setattr(copy, "label", "Copied"))
        return stack(self._address, copy)

    def _show_address(self) -> None:
        if self._open != "Share":
            return
        browser = self._screen.browser
        address = f"{browser.base}?{browser.query}".removesuffix("?")
        try:
            code = segno.make(address, error="l").svg_inline(
                omitsize=True, light="white", title="QR code of the link"
            )
        except segno.DataOverflowError:
            code = html.tag("p", "This link is too long for a QR code.")
        text = ["This link restores the page as it stands: settings, seed and pinned curves."]
        if urlsplit(address).hostname in _ON_THIS_MACHINE:
            text.append(
                "It works on this machine only. For a room, serve with --address 0.0.0.0 and open "
                "the page at the address that the server then prints."
            )
        words = f"{html.paragraphs(text)}<pre>{escape(address)}</pre>"
        self._address.object = f'<div class="share">{code}<div>{words}</div></div>'

    def _export(self) -> Any:
        screen = self._screen
        exports: dict[str, tuple[str, Callable[[], Callable[[], bytes]]]] = {
            "SVG": ("plot.svg", lambda: partial(image_bytes, self._charts()[0], "svg")),
            "PNG": ("plot.png", lambda: partial(image_bytes, self._charts()[0], "png")),
            "Summary CSV": ("summary.csv", lambda: partial(summary_bytes, self._summaries())),
            "Trials CSV": ("trials.csv", lambda: partial(csv_bytes, self._rows())),
            "HTML page": (
                "page.html",
                lambda: partial(html_bytes, self._sentences(), self._charts(), self._python()),
            ),
            "Python": ("view.py", lambda: self._python().encode),
        }
        hint = html.pane(html.tag("p", _EXPORT_HINT, "hint"))

        def export(label: str) -> None:
            name, prepare = exports[label]
            if self._charts():
                screen.download(f"samplescope_{name}", prepare())
            else:
                hint.object = html.tag(
                    "p", "There is no plot on this page to export yet.", "notice"
                )

        return stack(row(*(button(label, partial(export, label)) for label in exports)), hint)

    def _glossary(self) -> Any:
        text = files(__package__).joinpath("glossary.md").read_text(encoding="utf-8")
        return prose(text, css="glossary")

    def _charts(self) -> list[Any]:
        return [view.chart for view in self._screen.charts if view.current and view.chart.marks]

    def _summaries(self) -> list[Any]:
        curves = [chart for chart in self._charts() if "trials" in chart.table]
        return curves or self._charts()

    def _live(self) -> list[Any]:
        return [live for live in self._screen.sources if live.started]

    def _rows(self) -> pd.DataFrame:
        return pd.concat([pd.DataFrame(), *(live.rows for live in self._live())], ignore_index=True)

    def _python(self) -> str:
        return "\n\n".join(filter(None, (live.python() for live in self._live())))

    def _sentences(self) -> list[str]:
        return [sentence for live in self._live() for sentence in live.sentences if sentence]
