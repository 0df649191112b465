"""What a visitor to the dashboard has to do with a class: to start one, lead it, or follow it."""

from collections.abc import Mapping
from dataclasses import replace
from html import escape

from samplescope.errors import SampleScopeError
from samplescope_dashboard.lessons.lesson import Lesson
from samplescope_dashboard.lessons.page import PAGE
from samplescope_dashboard.lessons.story import Story
from samplescope_dashboard.link import Link
from samplescope_dashboard.room.projector import Projector
from samplescope_dashboard.room.room import News, Poll, Room
from samplescope_dashboard.room.routes import LECTURER_COOKIE
from samplescope_dashboard.sharing.toolbar import qr_code, reach_warning
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.documents import render
from samplescope_dashboard.ui.parts import Box, Markup
from samplescope_dashboard.ui.screen import Screen
from samplescope_dashboard.ui.surface import Page

KEY = "class"


class Visit:
    """The link names a class, and a cookie says who leads it. So no link carries that right."""

    def __init__(self, screen: Screen, link: Link, page: Page, cookies: Mapping[str, str]) -> None:
        self._screen, self._link, self._page, self._cookies = screen, link, page, cookies
        self._room: Room | None = None
        try:
            self._room = Room.named(code) if (code := link.take(KEY)) else None
        except SampleScopeError as error:
            link.problems.append(str(error))
        self._leads = self._room is not None and self._is_own(self._room)
        self.keys = {KEY: self._room.code} if self._room else {}
        """What every link on the page must carry, to stay with the class."""

        self.way_back = Markup(css="way-back")
        """For a student who has wandered off."""

        self._words, self._joined, self._code = Markup(), Markup(css="count"), Markup(css="door")
        self.lobby = Box(Box(self._words, self._joined), self._code, css="poll undecided")
        """Stands above the list of lessons."""

        link.follow_look(lambda: screen.call_soon(self._show))  # the page's address is known then

    def tell(self, lesson: Lesson, name: str) -> Story | None:
        """Return the story of a lesson that the class has come to."""
        if self._room is None or not (self._leads or self._room.poll(name)):
            return None
        poll = self._room.poll(name) or Poll.new(name, lesson)
        current = replace(poll, lesson=lesson) if self._leads else poll
        return Projector(self._screen, self._room, current, self._leads, self._door).story

    def hear(self, news: News) -> None:
        """Count the students as they join."""
        if self._room and news is News.VOTES:
            joined = f"<b>{(count := self._room.students):,}</b> {'has' if count == 1 else 'have'}"
            self._joined.markup = f"{joined} joined. Open a lesson, and their phones will follow."

    def _is_own(self, room: Room) -> bool:
        return room.is_led_by(self._cookies.get(LECTURER_COOKIE + room.code, ""))

    def _address(self, room: Room | None = None) -> str:
        return f"{self._page.base.removesuffix('/')}/{KEY}{f'/{room.code}' if room else ''}"

    def _door(self) -> str:
        address = self._address(self._room)
        typed = html.tag("p", address.partition("://")[2] or address, "address")
        return qr_code(address) + typed + html.tag("p", reach_warning(address), "notice hint")

    def _show(self) -> None:
        room = self._room
        if room and not self._leads:
            link = f'<a href="{escape(self._address(room))}">Back to class {room.code}</a>'
            self.way_back.markup = f"{link}, to follow the lecturer."
        elif self.lobby not in self._page.walk():
            return
        elif room:
            leave = f'<a href="?{escape(self._link.to(PAGE, {}, without=KEY))}">Leave the class</a>'
            self._words.markup = f"<h1>Class {room.code}</h1><p>{self._votes(room)} · {leave}</p>"
            self._code.markup = self._door()
            room.listeners.add(self)
            self.hear(News.VOTES)
        else:
            classes = [
                (each, self._link.to(PAGE, {KEY: each.code}), self._votes(each))
                for each in self._own_classes()
            ]
            action = f"{self._address()}?{self._link.to(PAGE, {})}"
            self._words.markup = render("lobby.html", action=action, classes=classes)

    def _own_classes(self) -> list[Room]:
        names = [name for name in reversed(list(self._cookies)) if name.startswith(LECTURER_COOKIE)]
        try:
            rooms = [Room.find(name.removeprefix(LECTURER_COOKIE)) for name in names]
        except SampleScopeError as error:
            self._screen.notice.show(str(error))
            return []
        return [room for room in rooms if room and self._is_own(room)]

    def _votes(self, room: Room) -> str:
        return f'<a href="{escape(self._address(room))}/votes.csv" download>Download the votes</a>'
