"""The dashboard, built once for each visitor: a header, and the page that the link names."""

import functools
import gc
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

import panel as pn
from bokeh.settings import settings

from samplescope.experiments.validation import brief
from samplescope_dashboard.lessons import page as lessons
from samplescope_dashboard.link import Link
from samplescope_dashboard.pages import HOME, PAGES, PageEntry
from samplescope_dashboard.sharing.toolbar import Toolbar
from samplescope_dashboard.ui.layout import stack
from samplescope_dashboard.ui.page import Page
from samplescope_dashboard.ui.screen import Screen, describe


class App:
    """One visitor's page, with its address kept up to date."""

    def __init__(self, link: Link, own_lessons: Path | None = None) -> None:
        self._link, self._screen = link, Screen()
        teaching = PageEntry("Lessons", functools.partial(lessons.build, own=own_lessons))
        self._pages = {HOME: PAGES[HOME], lessons.PAGE: teaching} | PAGES
        self._name = self._take("page", list(self._pages))
        dark = self._take("theme", ["light", "dark"]) == "dark"
        screen = self._screen
        screen.browser.large = self._take("present", ["false", "true"]) == "true"
        try:
            content = self._pages[self._name].build(screen, link)
        except Exception as error:  # a plug-in's fault, say, must not leave the page blank
            link.problems.append(describe(error))
            content = stack()
        screen.notice.show(*link.problems)
        self._toolbar = Toolbar(screen, self._toggle_presentation)
        parts = [self._toolbar.bar, self._toolbar.panel, screen.notice.view, content]
        body = stack(*parts, screen.browser, gap=1, styles={"padding": "0.4em 1.2em 2em"})
        self.page = Page(body, dark)
        self.page.param.watch(lambda _: self._set_look(), "dark_theme")
        link.on_change = self._write_address
        link.follow_look(self._show_navigation)
        self._set_look()

    def _take(self, key: str, allowed: list[str]) -> str:
        """Return a key's value, or the first allowed one if it has no other of them."""
        value = self._link.take(key) or allowed[0]
        if value in allowed:
            return value
        self._link.problems.append(
            f"{key} must be one of {', '.join(allowed)}; got {brief(value)}."
        )
        return allowed[0]

    def _toggle_presentation(self) -> None:
        self._screen.browser.large = not self._screen.browser.large
        self._set_look()

    def _set_look(self) -> None:
        large = self._screen.browser.large
        self._toolbar.bar.change(self._toolbar.present, pressed=large)
        look = {"theme": "dark"} if self.page.dark_theme else {}
        self._link.set_look(look | ({"present": "true"} if large else {}))
        self._write_address()

    def _write_address(self) -> None:
        self._screen.browser.query = self._address(self._name, self._link.query())

    def _show_navigation(self) -> None:
        links = "".join(
            f'<a href="?{escape(self._address(name, {}))}" '
            f'aria-current="{str(name == self._name).lower()}">{entry.title}</a>'
            for name, entry in self._pages.items()
        )
        self._toolbar.bar.markup = f'<nav aria-label="Pages">{links}</nav>'

    def _address(self, page: str, keys: dict[str, str]) -> str:
        return self._link.to(None if page == HOME else page, keys)


def create_app(own_lessons: Path | None = None, problems: Sequence[str] = ()) -> Any:
    """Return the page that the current visitor's link asks for, with the server's `problems`."""
    _economise()
    arguments = pn.state.session_args.items()
    link = Link({key: values[-1].decode(errors="replace") for key, values in arguments})
    link.problems += problems
    return App(link, own_lessons).page


@functools.cache
def _economise() -> None:
    """Spare visitors Bokeh's checks for programmers, and garbage collection of the imports."""
    settings.perform_document_validation.set_value(False)
    settings.perform_error_diagnostics.set_value(False)
    gc.freeze()
