"""Small pieces of HTML. Everything that takes text escapes it."""

from collections.abc import Iterable
from html import escape
from importlib.resources import files
from typing import Any, ClassVar

import param
from panel.custom import JSComponent

STYLE = files(__package__).joinpath("style.css").read_text(encoding="utf-8")


class Markup(JSComponent):
    """Trusted markup, in the app's style.

    Panel's own HTML pane sends its style sheets again with each change, and a notebook then
    fetches them from the internet.
    """

    markup = param.String()

    _esm = """
    export function render({ model, el }) {
      el.style.width = "100%"
      const show = () => (el.innerHTML = model.markup)
      model.on("markup", show)
      show()
    }
    """
    _stylesheets: ClassVar[list[str]] = [STYLE]

    def __init__(self, markup: str = "", **options: Any) -> None:
        layout = {"sizing_mode": "stretch_width", "margin": 0} | options
        super().__init__(markup=markup, **layout)  # type: ignore[no-untyped-call]


def tag(name: str, text: str, css: str = "") -> str:
    """Return an element that holds plain text."""
    return f'<{name} class="{css}">{escape(text)}</{name}>' if text else ""


def paragraphs(texts: Iterable[str], css: str = "facts") -> str:
    """Return a paragraph for each plain text."""
    return f'<div class="{css}">{"".join(tag("p", text) for text in texts)}</div>'


class Notice:
    """Messages about what went wrong, hidden while there are none."""

    def __init__(self) -> None:
        self.view = Markup(visible=False)

    def show(self, *messages: str) -> None:
        """Replace the messages."""
        markup = f'<div role="alert">{paragraphs(messages, "notice facts")}</div>'
        self.view.param.update(markup=markup if messages else "", visible=bool(messages))
