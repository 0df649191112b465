"""One visitor's screen: the only safe way to change it from a coroutine."""

import asyncio
import base64
import uuid
from collections.abc import Callable, Coroutine
from typing import Any

import panel as pn

from samplescope_dashboard.compute.pool import Client, shared_pool
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.compat import is_connected, server_loop, set_curdoc
from samplescope_dashboard.ui.parts import Markup, Part
from samplescope_dashboard.ui.surface import Surface


class Screen:
    """A browser tab or a notebook cell, with its share of the workers."""

    def __init__(self) -> None:
        self.client = Client(shared_pool())
        self.charts: list[Any] = []
        """Every `ChartView` made for the screen, and in `sources` every `Live`, for export."""

        self.sources: list[Any] = []
        self.notice = html.Notice()
        self.delay = Markup(css="delay")
        """Says why work is held up. Like `notice`, it must be part of what is shown."""

        document = pn.state.curdoc
        self._document = document if document and document.session_context else None
        self._loop = server_loop(self._document) if self._document else _running_loop()
        self._surfaces: list[Surface] = []
        self._until_shown: list[Callable[[], object]] | None = []
        self._flush_due = False
        self._tasks: set[asyncio.Task[None]] = set()

    def show(self, root: Part) -> Surface:
        """Return a Panel component that shows a tree of parts. Several may show the same chart."""
        self._surfaces.append(surface := Surface(root, self._flush_soon, self._begin))
        return surface

    @property
    def watched(self) -> bool:
        """Whether anyone is still looking. Bokeh destroys a session only much later."""
        return self._document is None or is_connected(self._document)

    def save(self, name: str, content: bytes) -> None:
        """Have the browser save a file."""
        file = {"id": uuid.uuid4().hex, "name": name, "content": base64.b64encode(content).decode()}
        for surface in self._surfaces:
            surface.send({"file": file})

    def call_soon(self, callback: Callable[[], object]) -> None:
        """Call back on the event loop, from any thread, once a browser has drawn the page."""
        if self._until_shown is not None:
            self._until_shown.append(callback)
        elif self._loop is not None:
            self._loop.call_soon_threadsafe(callback)

    def spawn(self, work: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        """Start a task, and hold it for as long as the screen lives."""
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    async def draw(self, change: Callable[[], None]) -> None:
        """Apply a change as one message to the browser, unless cancelled first."""
        if (document := self._document) is None:
            self._apply(change)
            return
        if not self.watched:
            raise asyncio.CancelledError
        applied: asyncio.Future[None] = asyncio.get_running_loop().create_future()

        async def apply() -> None:  # Bokeh 3.10 would run a plain function on another thread
            if applied.cancelled():
                return
            try:
                with set_curdoc(document):
                    self._apply(change)
            except Exception as error:
                applied.set_exception(error)
            else:
                applied.set_result(None)

        document.add_next_tick_callback(apply)
        await applied

    async def settle(self) -> None:
        """With no browser to wait for, do all the work that the page has, to its end."""
        self._begin()
        await asyncio.sleep(0)
        while self._tasks:
            await asyncio.wait(self._tasks)
            await asyncio.sleep(0)

    def _begin(self) -> None:
        self._loop = self._loop or _running_loop()  # a script's `show()` starts its server later
        waiting, self._until_shown = self._until_shown or [], None
        for callback in waiting:
            self.call_soon(callback)

    def _apply(self, change: Callable[[], None]) -> None:
        self._flush_due = True
        try:
            change()
        finally:
            self._flush_due = False
            for surface in self._surfaces:
                surface.flush()

    def _flush_soon(self) -> None:
        async def flush() -> None:
            if self._flush_due:
                await self.draw(lambda: None)

        if not self._flush_due:
            self._flush_due = True
            self.call_soon(lambda: self.spawn(flush()))


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
