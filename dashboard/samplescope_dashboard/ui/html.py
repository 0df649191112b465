"""Small pieces of HTML. Everything that takes text escapes it."""

import math
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from typing import Any

import pandas as pd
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


def table(frame: pd.DataFrame, most_rows: int = 500) -> str:
    """Return a table that scrolls, with numbers to four digits."""

    def cell(value: Any) -> str:
        if isinstance(value, float):
            return (
                ""
                if math.isnan(value)
                else f"{value:,.0f}"
                if abs(value) >= 1e4 and abs(value) < 1e9
                else f"{value:.4g}"
            )
        return escape(str(value))

    head = "".join(f'<th scope="col">{escape(str(name))}</th>' for name in frame.columns)
    rows = frame.head(most_rows).itertuples(index=False)
    body = "".join(f"<tr><td>{'</td><td>'.join(map(cell, row))}</td></tr>" for row in rows)
    more = tag(
        "p", f"The first {most_rows} of {len(frame):,} rows." * (len(frame) > most_rows), "hint"
    )
    return f'<div class="scroll" tabindex="0"><table><tr>{head}</tr>{body}</table></div>{more}'


class Notice:
    """Messages about what went wrong, hidden while there are none."""

    def __init__(self) -> None:
        self.view = pane(visible=False)

    def show(self, *messages: str) -> None:
        """Replace the messages."""
        markup = f'<div role="alert">{paragraphs(messages, "notice facts")}</div>'
        self.view.param.update(object=markup if messages else "", visible=bool(messages))
