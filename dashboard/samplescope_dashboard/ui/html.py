"""Small pieces of HTML. Everything that takes text escapes it."""

from collections.abc import Iterable, Sequence
from html import escape

from samplescope_dashboard.ui.parts import Markup


def tag(name: str, text: str, css: str = "") -> str:
    """Return an element that holds plain text."""
    return f'<{name} class="{css}">{escape(text)}</{name}>' if text else ""


def paragraphs(texts: Iterable[str], css: str = "facts") -> str:
    """Return a paragraph for each plain text."""
    warns = "notice" not in css
    each = (tag("p", t, "notice" if warns and t.startswith("Warning:") else "") for t in texts)
    return f'<div class="{css}">{"".join(each)}</div>'


def nav_link(query: str, title: str, is_current: bool) -> str:
    """Return a link that says whether it leads to the page that is shown."""
    current = "true" if is_current else "false"
    return f'<a href="?{escape(query)}" aria-current="{current}">{escape(title)}</a>'


class Notice(Markup):
    """Messages about what went wrong. It takes no room while there are none."""

    messages: Sequence[str] = ()

    def show(self, *messages: str) -> None:
        """Replace the messages."""
        self.messages = messages
        markup = f'<div role="alert">{paragraphs(messages, "notice facts")}</div>'
        self.markup = markup if messages else ""
