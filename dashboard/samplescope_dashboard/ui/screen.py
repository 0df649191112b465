"""One visitor's screen: the only safe way to change it from a coroutine."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any

import panel as pn
from panel.io.state import set_curdoc

from samplescope.errors import SampleScopeError, TrialError
from samplescope_dashboard.compute.jobs import Call
from samplescope_dashboard.compute.pool import Client, shared_pool
from samplescope_dashboard.ui.browser import Browser
from samplescope_dashboard.ui.html import Notice

log = logging.getLogger("samplescope")

CONNECT_SECONDS = 60.0
SETTLE_SECONDS = 0.005  # lets one gesture's changes arrive together


class Screen:
    """A browser tab or a notebook cell, with its share of the workers."""

    def __init__(self) -> None:
        self.client = Client(shared_pool())
        self.charts: list[Any] = []
        """Every `ChartView` made for the screen, and in `sources` every `Live`, for export."""

        self.sources: list[Any] = []
        self.notice = Notice()
        self.root: Any = None
        """In a notebook, the displayed object whose Bokeh models must be pushed by hand."""

        document = pn.state.curdoc
        self._document = document if document and document.session_context else None
        self.browser = Browser()
        """Must be part of what is shown."""

        # Changes sent before the page has rendered are lost, so `draw` waits for that.
        self._rendered = asyncio.Event()
        if self._document is None:
            self.browser.param.watch(lambda _: self.call_soon(self._rendered.set), "rendered")
        else:
            pn.state.onload(lambda: self.call_soon(self._rendered.set))
        self._opened = time.monotonic()
        self._was_connected = False
        self._loop = _event_loop(self._document)

    @property
    def watched(self) -> bool:
        """Whether anyone may still be looking. Bokeh destroys a session only much later."""
        if self._document is None:
            return True
        context: Any = self._document.session_context
        if context is None:
            return False
        if context.session is not None and context.session.connection_count > 0:
            self._was_connected = True
            return True
        return not self._was_connected and time.monotonic() - self._opened < CONNECT_SECONDS

    def download(self, name: str, make: Callable[[], bytes]) -> None:
        """Have a worker make a file, and the browser save it."""

        async def deliver() -> None:
            content = await self.client.submit(Call(make, seconds=1.0))
            await self.draw(lambda: self.browser.download(name, content))

        Latest(self, self.notice.show).start(deliver)

    def call_soon(self, callback: Callable[[], None]) -> None:
        """Call back on the event loop. A widget's change may arrive on another thread."""
        if self._loop is not None:
            self._loop.call_soon_threadsafe(callback)

    async def draw(self, change: Callable[[], None]) -> None:
        """Apply a change as one message to the browser, unless cancelled first."""
        await self._rendered.wait()
        if (document := self._document) is None:
            change()
            if self.root is not None:
                pn.io.push_notebook(self.root)
            return
        if not self.watched:
            raise asyncio.CancelledError
        applied: asyncio.Future[None] = asyncio.get_running_loop().create_future()

        async def apply() -> None:  # Bokeh 3.10 would run a plain function on another thread
            if applied.cancelled():
                return
            try:
                with set_curdoc(document), pn.io.hold(document):
                    change()
            except Exception as error:
                applied.set_exception(error)
            else:
                applied.set_result(None)

        document.add_next_tick_callback(apply)
        await applied


def _event_loop(document: Any) -> Any:
    """Return the server's loop, on which a page need not be built, or else any running one."""
    if document is not None:
        return document.session_context.server_context.application_context.io_loop.asyncio_loop
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


class Latest:
    """Runs one coroutine at a time: starting another abandons the one before."""

    def __init__(self, screen: Screen, on_error: Callable[[str], None]) -> None:
        self._screen, self._on_error = screen, on_error
        self._task: asyncio.Task[None] | None = None

    def start(self, work: Callable[[], Awaitable[None]]) -> None:
        """Abandon the current work, and start this instead."""
        self._switch(lambda: asyncio.create_task(self._guard(work)))

    def stop(self) -> None:
        """Abandon the current work."""
        self._switch(lambda: None)

    def _switch(self, make: Callable[[], "asyncio.Task[None] | None"]) -> None:
        def switch() -> None:
            if self._task is not None:
                self._task.cancel()
            self._task = make()

        self._screen.call_soon(switch)

    async def _guard(self, work: Callable[[], Awaitable[None]]) -> None:
        await asyncio.sleep(SETTLE_SECONDS)
        task = asyncio.current_task()
        assert task is not None
        lookout = asyncio.create_task(self._cancel_when_unwatched(task))
        try:
            await work()
        except Exception as error:
            message = describe(error)
            await self._screen.draw(lambda: self._on_error(message))
        finally:
            lookout.cancel()

    async def _cancel_when_unwatched(self, task: "asyncio.Task[None]") -> None:
        while self._screen.watched:
            await asyncio.sleep(0.5)
        task.cancel()


def describe(error: Exception) -> str:
    """Return what to tell the visitor. Anything but bad input goes to the log as well."""
    if isinstance(error, SampleScopeError):
        return str(error)
    log.error("A run failed", exc_info=error)
    cause = str(error) if isinstance(error, TrialError) else f"{type(error).__name__}: {error}"
    return f"The run stopped. {cause.rstrip('.')}. Change a setting to go on."
