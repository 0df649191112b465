"""The dashboard, built once for each visitor: a header, and the page that the link names."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import panel as pn

from samplescope_dashboard.hosting import MAX_TABS, prepare_server, receive_visitor, turn_away
from samplescope_dashboard.lessons import page as lessons
from samplescope_dashboard.link import Link
from samplescope_dashboard.navigation import address, navigation
from samplescope_dashboard.origins import why_panel_refuses
from samplescope_dashboard.pages import HOME, PAGES, PageEntry
from samplescope_dashboard.room.visit import Visit
from samplescope_dashboard.sharing.toolbar import Toolbar
from samplescope_dashboard.ui.compat import open_tabs
from samplescope_dashboard.ui.latest import describe
from samplescope_dashboard.ui.parts import Box
from samplescope_dashboard.ui.screen import Screen
from samplescope_dashboard.ui.surface import Page


class App:
    """One visitor's page, with its address kept up to date."""

    def __init__(
        self, link: Link, own_lessons: Path | None = None, cookies: Mapping[str, str] | None = None
    ) -> None:
        self._link, screen = link, Screen()
        self.page = Page(
            dark=link.choose("theme", ["light", "dark"]) == "dark",
            large=link.choose("present", ["false", "true"]) == "true",
        )
        self._visit = visit = Visit(screen, link, self.page, cookies or {})
        teach = functools.partial(
            lessons.build, own=own_lessons, lobby=visit.lobby, tell=visit.tell
        )
        teaching = PageEntry("Lessons", "Lessons", teach)
        self._pages = {HOME: PAGES[HOME], lessons.PAGE: teaching} | PAGES
        self._name = link.choose("page", list(self._pages))
        try:
            content = self._pages[self._name].build(screen, link)
        except Exception as error:  # a plug-in's fault, say, must not leave the page blank
            link.problems.append(describe(error))
            content = Box()
        screen.notice.show(*link.problems)
        self._toolbar = Toolbar(screen, self.page, self._set_look)
        body = Box(self._toolbar.opened, screen.notice, content, css="stack content")
        self.page.children = [self._toolbar.bar, visit.way_back, body, screen.delay]
        link.on_change = self._write_address
        link.follow_look(self._show_navigation)
        self._set_look()
        self.surface = screen.show(self.page)

    def _set_look(self) -> None:
        look = {"theme": "dark"} if self.page.dark else {}
        look |= {"present": "true"} if self.page.large else {}
        self._link.set_look(look | self._visit.keys)
        self._write_address()

    def _write_address(self) -> None:
        self.page.query = address(self._link, self._name, self._link.query())
        self._toolbar.follow_page()

    def _show_navigation(self) -> None:
        self._toolbar.bar.markup = navigation(self._link, self._pages, self._name)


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
    app = App(link, own_lessons, pn.state.cookies)
    receive_visitor(pn.state.curdoc, app.page)
    return app.surface


def create_guarded_app() -> Any:
    """Return that page under `panel serve`, unless the visitor is one whom nobody asked in."""
    document: Any = pn.state.curdoc
    request = document.session_context.request
    if reason := why_panel_refuses(request.remote_ip, request.host):
        return turn_away(document, reason)
    return create_app()
