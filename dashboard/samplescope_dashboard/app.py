"""The dashboard, built once for each visitor: a header, and the page that the link names."""

import functools
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import panel as pn

from samplescope.engine.study import Study
from samplescope.settings.registry import is_built_in
from samplescope_dashboard.hosting import MAX_TABS, prepare_server, receive_visitor, turn_away
from samplescope_dashboard.lessons import page as lessons
from samplescope_dashboard.link import Link
from samplescope_dashboard.origins import why_refused
from samplescope_dashboard.pages import HOME, PAGES, PageEntry
from samplescope_dashboard.sharing.toolbar import Toolbar
from samplescope_dashboard.ui.compat import open_tabs
from samplescope_dashboard.ui.html import nav_link
from samplescope_dashboard.ui.latest import describe
from samplescope_dashboard.ui.parts import Box
from samplescope_dashboard.ui.screen import Screen
from samplescope_dashboard.ui.surface import Page


class App:
    """One visitor's page, with its address kept up to date."""

    def __init__(self, link: Link, own_lessons: Path | None = None) -> None:
        self._link, screen = link, Screen()
        teaching = PageEntry("Lessons", functools.partial(lessons.build, own=own_lessons))
        self._pages = {HOME: PAGES[HOME], lessons.PAGE: teaching} | PAGES
        self._name = link.choose("page", list(self._pages))
        self.page = Page(
            dark=link.choose("theme", ["light", "dark"]) == "dark",
            large=link.choose("present", ["false", "true"]) == "true",
        )
        try:
            content = self._pages[self._name].build(screen, link)
        except Exception as error:  # a plug-in's fault, say, must not leave the page blank
            link.problems.append(describe(error))
            content = Box()
        screen.notice.show(*link.problems)
        self._toolbar = Toolbar(screen, self.page, self._set_look)
        body = Box(self._toolbar.opened, screen.notice, content, css="stack content")
        self.page.children = [self._toolbar.bar, body, screen.delay]
        link.on_change = self._write_address
        link.follow_look(self._show_navigation)
        self._set_look()
        self.surface = screen.show(self.page)

    def _set_look(self) -> None:
        look = {"theme": "dark"} if self.page.dark else {}
        self._link.set_look(look | ({"present": "true"} if self.page.large else {}))
        self._write_address()

    def _write_address(self) -> None:
        self.page.query = self._address(self._name, self._link.query())
        self._toolbar.follow_page()

    def _show_navigation(self) -> None:
        studies = {name: own for name, own in Study.available().items() if not is_built_in(own)}
        entries = [(own.title, HOME, {"study": name}) for name, own in studies.items()]
        entries += [(entry.title, name, {}) for name, entry in self._pages.items()]
        study = self._link.query().get("study") if self._name == HOME else None
        here = self._name, study
        links = "".join(
            nav_link(self._address(page, keys), title, (page, keys.get("study")) == here)
            for title, page, keys in entries
        )
        brand = '<span class="brand">SampleScope</span>'
        self._toolbar.bar.markup = f'{brand}<nav aria-label="Pages">{links}</nav>'

    def _address(self, page: str, keys: dict[str, str]) -> str:
        return self._link.to(None if page == HOME else page, keys)


def create_app(own_lessons: Path | None = None, problems: Sequence[str] = ()) -> Any:
    """Return the page that the current visitor's link asks for, with the server's `problems`."""
    prepare_server()
    if open_tabs(pn.state.curdoc) >= MAX_TABS:
        reason = (
            f"This server has {MAX_TABS:,} tabs open, its limit. Close one, and try again soon."
        )
        return turn_away(pn.state.curdoc, reason)
    arguments = pn.state.session_args.items()
    link = Link({key: values[-1].decode(errors="replace") for key, values in arguments})
    link.problems += problems
    app = App(link, own_lessons)
    receive_visitor(pn.state.curdoc, app.page)
    return app.surface


def create_guarded_app() -> Any:
    """Return that page under `panel serve`, unless the visitor is one whom nobody asked in."""
    document: Any = pn.state.curdoc
    request = document.session_context.request
    if reason := why_refused(request.remote_ip, request.host, sys.orig_argv):
        return turn_away(document, reason)
    return create_app()
