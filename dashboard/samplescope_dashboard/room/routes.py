"""The addresses of a class, under the dashboard's own: to start it, to join it, and its votes."""

import asyncio
import contextlib
import json
import random
import secrets
from collections.abc import Callable
from typing import Any, ClassVar
from urllib.parse import parse_qsl, urlencode, urlsplit

from tornado.web import Finish, RequestHandler
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from samplescope.errors import SampleScopeError
from samplescope.planning.report import csv_text
from samplescope_dashboard.lessons.page import PAGE
from samplescope_dashboard.room import experiment, phone
from samplescope_dashboard.room.room import News, Room
from samplescope_dashboard.ui.compat import add_routes, allows_origin
from samplescope_dashboard.ui.documents import render
from samplescope_dashboard.ui.latest import describe

LECTURER_COOKIE = "samplescope-lecturer-"
"""Followed by a class's code. It is the only place in which the lecturer's key is kept."""

_SEAT_COOKIE = "samplescope-seat-"
_COOKIE_DAYS = 365
_TRIALS_WAIT = (0.3, 2.0)  # seconds; others' dots reach the phones a few at a time, in turn

Guard = Callable[[str, str], str]
"""From a visitor's machine and the host that it asked for, to why it is refused, if it is."""


def serve_classes(guard: Guard = lambda machine, host: "") -> None:
    """Give these addresses to the servers that are made from now on."""
    _Handler.guard = guard
    code = r"/class/(\w+)"
    add_routes(
        {
            "/class": _Start,
            f"{code}/?": _Join,
            f"{code}/socket": _Phone,
            rf"{code}/votes\.csv": _Votes,
        }
    )


class _Handler(RequestHandler):
    guard: ClassVar[Guard]

    def initialize(self, **_: Any) -> None:
        self.app = self.request.path.rpartition("/class")[0].rpartition("/")[2]
        """The last part of the dashboard's path. Links are relative, for the sake of a proxy."""

    def prepare(self) -> None:
        self.set_header("Cache-Control", "no-store")
        if reason := _Handler.guard(self.request.remote_ip or "", self.request.host):
            raise self.refusal(403, reason)

    def room(self, code: str) -> Room:
        try:
            return Room.named(code)
        except SampleScopeError as error:
            raise self.refusal(404, str(error)) from None

    def refusal(self, status: int, reason: str) -> Finish:
        self.set_status(status)
        return Finish(render("phone.html", code="", problem=reason))

    def keep(self, name: str, key: str) -> None:
        # With no path of its own, a cookie goes to the folder of this address alone.
        self.set_cookie(
            name, key, path="", expires_days=_COOKIE_DAYS, httponly=True, samesite="Lax"
        )

    def check_origin(self, origin: str) -> bool:
        host = urlsplit(origin).netloc.lower()
        return host == self.request.host.lower() or allows_origin(self.application, host)


class _Start(_Handler):
    def get(self) -> None:
        self.redirect(f"../{self.app}?page={PAGE}")

    def post(self) -> None:
        if (origin := self.request.headers.get("Origin")) and not self.check_origin(origin):
            raise self.refusal(403, "A class is started from the list of lessons.")
        try:
            room, key = Room.start()
        except SampleScopeError as error:
            raise self.refusal(503, str(error)) from None
        self.keep(LECTURER_COOKIE + room.code, key)
        query = dict(parse_qsl(self.request.query)) | {"page": PAGE, "class": room.code}
        self.redirect(f"../{self.app}?{urlencode(query)}", status=303)


class _Join(_Handler):
    def get(self, code: str) -> None:
        room = self.room(code)
        if not self.request.path.endswith(room.code):
            self.redirect(f"../{room.code}" if self.request.path.endswith("/") else room.code)
            return
        if not self.get_cookie(_SEAT_COOKIE + room.code):
            self.keep(_SEAT_COOKIE + room.code, secrets.token_urlsafe(18))
        self.write(render("phone.html", code=room.code, problem="", sections=phone.SECTIONS))


class _Votes(_Handler):
    def get(self, code: str) -> None:
        room = self.room(code)
        if not room.is_led_by(self.get_cookie(LECTURER_COOKIE + room.code, "")):
            raise self.refusal(403, "Only the browser that started a class can download its votes.")
        name = f"votes_{room.started}_{room.code}.csv"
        self.set_header("Content-Type", "text/csv; charset=utf-8")
        self.set_header("Content-Disposition", f'attachment; filename="{name}"')
        self.write(csv_text(room.votes()).encode("utf-8-sig"))


class _Phone(_Handler, WebSocketHandler):
    """One phone's connection. It is sent the sections of its page that have changed."""

    def open(self, *codes: str, **_: str) -> None:
        self.set_nodelay(True)
        self._loop = asyncio.get_running_loop()
        self._sent: dict[str, str] = {}
        self._due = False
        self._drawing: asyncio.Task[None] | None = None
        self._seat: int | None = None
        try:
            self._room = Room.named(codes[0])
            if not (key := self.get_cookie(_SEAT_COOKIE + self._room.code)):
                raise SampleScopeError("A cookie keeps your vote. Allow cookies, and reload.")
            self._seat = self._room.seat(key)
        except SampleScopeError as error:
            self._send(error=str(error))
            return
        self._room.listeners.add(self)
        self._show()

    def on_close(self) -> None:
        if self._seat is not None:
            self._room.listeners.discard(self)

    def on_message(self, message: str | bytes) -> None:
        if (seat := self._seat) is None:
            return
        try:
            match json.loads(message):
                case {"press": int(press), "vote": [str(lesson), int(round_), str(choice)]}:
                    self._room.vote(seat, lesson, round_, choice)
                    self._show(confirmed=press)
                case {"press": int(press), "draw": True}:
                    self._drawing = self._drawing or asyncio.create_task(self._draw(seat))
                    self._show(confirmed=press)
                case {"press": int(press)}:
                    self._send(confirmed=press)
        except ValueError as error:  # ours is one, and so is a message that is not JSON
            self._send(error=str(error))

    def hear(self, news: News) -> None:
        if news is News.LECTURER:
            self._loop.call_soon_threadsafe(self._show)
        elif news is News.TRIALS and not self._due:
            self._due = True
            wait = random.uniform(*_TRIALS_WAIT)
            self._loop.call_soon_threadsafe(lambda: self._loop.call_later(wait, self._show))

    async def _draw(self, seat: int) -> None:
        problem = {}
        try:
            assignment = experiment.assigned(self._room)
            if assignment and seat not in assignment.scores(self._room):
                await assignment.draw(self._room, seat)
        except Exception as error:
            problem["error"] = describe(error)
        self._drawing = None
        self._show(**problem)

    def _show(self, **more: object) -> None:
        assert self._seat is not None
        self._due = False
        sections = phone.sections(self._room, self._seat, f"../../{self.app}")
        if self._drawing:
            sections["trial"] = "<p>Drawing your trial…</p>"
        changed = {name: each for name, each in sections.items() if self._sent.get(name) != each}
        self._sent = sections
        if changed or more:
            self._send(sections=changed, **more)

    def _send(self, **message: object) -> None:
        with contextlib.suppress(WebSocketClosedError):
            self.write_message(json.dumps(message))
