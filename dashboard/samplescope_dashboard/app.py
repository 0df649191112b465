"""The dashboard, built once for each visitor: a header, and the page that the link names."""

from collections.abc import Callable
from html import escape
from typing import Any
from urllib.parse import urlencode

import panel as pn
import panel_material_ui as pmui

from samplescope.experiments.validation import brief
from samplescope_dashboard.link import Link
from samplescope_dashboard.pages import explore, figures, networks, why
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.layout import stack
from samplescope_dashboard.ui.screen import Screen

PAGES: dict[str, tuple[str, Callable[[Screen, Link], Any]]] = {
    "explore": ("Explore", explore.build),
    "why": ("Why it works", why.build),
    "figures": ("Figures", figures.build),
    "networks": ("Networks", networks.build),
}
HOME = "explore"
THEME = {
    "light": {"palette": {"primary": {"main": "#0b6cb0"}}},
    "dark": {"palette": {"primary": {"main": "#56b4e9"}}},
}
HEADER = {"& .header": {"backgroundColor": "#12395b", "color": "white", "backgroundImage": "none"}}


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
        dark = link.take("theme") == "dark"
        content = PAGES[self._name][1](self._screen, link)
        notice, self._navigation = html.Notice(), html.pane()
        notice.show(*link.problems)
        body = stack(
            self._navigation,
            notice.view,
            content,
            self._screen.browser,
            gap=1,
            styles={"padding": "0.4em 1.2em 2em"},
        )
        self.page = pmui.Page(
            title="SampleScope", main=[body], theme_config=THEME, sx=HEADER, dark_theme=dark
        )
        self.page.param.watch(lambda _: self._update(), "dark_theme")
        link.on_change = self._update
        self._update()

    def _update(self) -> None:
        look = {"theme": "dark"} if self.page.dark_theme else {}
        self._screen.browser.query = _query(self._name, self._link.query() | look)
        links = "".join(
            f'<a href="?{escape(_query(name, look))}" '
            f'aria-current="{str(name == self._name).lower()}">{title}</a>'
            for name, (title, _) in PAGES.items()
        )
        self._navigation.object = f'<nav aria-label="Pages">{links}</nav>'


def _query(page: str, keys: dict[str, str]) -> str:
    return urlencode(({} if page == HOME else {"page": page}) | keys, safe=",:")


def create_app() -> Any:
    """Return the page that the current visitor's link asks for."""
    arguments = pn.state.session_args.items()
    query = {key: values[-1].decode(errors="replace") for key, values in arguments}
    return App(Link(query)).page
