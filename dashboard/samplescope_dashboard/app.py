"""The dashboard, built once for each visitor: a header, and the page that the link names."""

import functools
import gc
from collections.abc import Callable
from html import escape
from typing import Any
from urllib.parse import urlencode

import panel as pn
from bokeh.settings import settings

from samplescope.experiments.validation import brief
from samplescope_dashboard.link import Link
from samplescope_dashboard.pages import explore, figures, networks, why
from samplescope_dashboard.sharing.toolbar import Toolbar
from samplescope_dashboard.ui.layout import stack
from samplescope_dashboard.ui.page import Page
from samplescope_dashboard.ui.screen import Screen
from samplescope_dashboard.your_data import page as your_data

PAGES: dict[str, tuple[str, Callable[[Screen, Link], Any]]] = {
    "explore": ("Explore", explore.build),
    "why": ("Why it works", why.build),
    "figures": ("Figures", figures.build),
    "networks": ("Networks", networks.build),
    "data": ("Your data", your_data.build),
}
HOME = "explore"


class App:
    """One visitor's page, with its address kept up to date."""

    def __init__(self, link: Link) -> None:
        self._link, self._screen = link, Screen()
        self._name = link.take("page") or HOME
        if self._name not in PAGES:
            link.problems.append(
                f"page must be one of {', '.join(PAGES)}; got {brief(self._name)}."
            )
            self._name = HOME
        dark, large = link.take("theme") == "dark", link.take("present") in ("true", "1")
        screen = self._screen
        screen.browser.large = large
        content = PAGES[self._name][1](screen, link)
        screen.notice.show(*link.problems)
        self._toolbar = Toolbar(screen, self._toggle_presentation)
        parts = [
            self._toolbar.bar,
            self._toolbar.panel,
            screen.notice.view,
            content,
            screen.browser,
        ]
        body = stack(*parts, gap=1, styles={"padding": "0.4em 1.2em 2em"})
        self.page = Page(body, dark)
        self.page.param.watch(lambda _: self._update(), "dark_theme")
        link.on_change = self._update
        self._update()

    def _toggle_presentation(self) -> None:
        self._screen.browser.large = not self._screen.browser.large
        self._update()

    def _update(self) -> None:
        large = self._screen.browser.large
        look = ({"theme": "dark"} if self.page.dark_theme else {}) | (
            {"present": "true"} if large else {}
        )
        self._toolbar.bar.change(self._toolbar.present, pressed=large)
        self._screen.browser.query = _query(self._name, self._link.query() | look)
        links = "".join(
            f'<a href="?{escape(_query(name, look))}" '
            f'aria-current="{str(name == self._name).lower()}">{title}</a>'
            for name, (title, _) in PAGES.items()
        )
        self._toolbar.bar.markup = f'<nav aria-label="Pages">{links}</nav>'


def _query(page: str, keys: dict[str, str]) -> str:
    return urlencode(({} if page == HOME else {"page": page}) | keys, safe=",:")


@functools.cache
def _economise() -> None:
    """Spare visitors Bokeh's checks for programmers, and garbage collection of the imports."""
    settings.perform_document_validation.set_value(False)
    settings.perform_error_diagnostics.set_value(False)
    gc.freeze()


def create_app() -> Any:
    """Return the page that the current visitor's link asks for."""
    _economise()
    arguments = pn.state.session_args.items()
    query = {key: values[-1].decode(errors="replace") for key, values in arguments}
    return App(Link(query)).page
