"""Small pieces of HTML. Everything that takes text escapes it."""

from collections.abc import Iterable
from html import escape
from importlib.resources import files
from typing import Any

import panel as pn

STYLE = files(__package__).joinpath("style.css").read_text(encoding="utf-8")


def pane(markup: str = "", **options: Any) -> pn.pane.HTML:
    """Return a full-width pane of trusted markup, in the app's style."""
    defaults = {"sizing_mode": "stretch_width", "margin": 0, "disable_math": True}
    return pn.pane.HTML(markup, stylesheets=[STYLE], **defaults | options)


def tag(name: str, text: str, css: str = "") -> str:
    """Return an element that holds plain text."""
    return f'<{name} class="{css}">{escape(text)}</{name}>' if text else ""


def paragraphs(texts: Iterable[str], css: str = "facts") -> str:
    """Return a paragraph for each plain text."""
    return f'<div class="{css}">{"".join(tag("p", text) for text in texts)}</div>'


class Notice:
    """Messages about what went wrong, hidden while there are none."""

    def __init__(self) -> None:
        self.view = pane(visible=False)

    def show(self, *messages: str) -> None:
        """Replace the messages."""
        markup = f'<div role="alert">{paragraphs(messages, "notice facts")}</div>'
        self.view.param.update(object=markup if messages else "", visible=bool(messages))
