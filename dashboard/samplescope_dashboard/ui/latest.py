"""Background work for a screen, of which only the newest counts."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Iterator

from samplescope.errors import SampleScopeError, TrialError
from samplescope_dashboard.compute.jobs import Errand
from samplescope_dashboard.compute.pool import Delay
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.screen import Screen

log = logging.getLogger("samplescope")

LOOKOUT_SECONDS = 0.5
DELAYS = {
    None: "",
    Delay.PREPARING: "Getting the simulation ready. The first time, compiling can take a minute.",
    Delay.CROWDED: "Waiting for a turn: other visitors' work is using the server.",
}


class Latest:
    """Runs one coroutine at a time: starting another abandons the one before."""

    def __init__(self, screen: Screen, on_error: Callable[[str], None]) -> None:
        self._screen, self._on_error = screen, on_error
        self._task: asyncio.Task[None] | None = None
        self._sheltered = False
        self._next: Callable[[], Awaitable[None]] | None = None

    def start(self, work: Callable[[], Awaitable[None]]) -> None:
        """Abandon the current work, as soon as it allows, and start this instead."""
        self._screen.call_soon(lambda: self._switch(work))

    def stop(self) -> None:
        """Abandon the current work at once."""
        self._screen.call_soon(lambda: self._switch(None))

    @contextlib.contextmanager
    def uninterrupted(self) -> Iterator[None]:
        """Make newer work wait until the end of a short step of the current one."""
        self._sheltered = True
        try:
            yield
        finally:
            if self._task is asyncio.current_task():
                self._sheltered = False
                if self._next is not None:
                    self._switch(self._next)

    def _switch(self, work: Callable[[], Awaitable[None]] | None) -> None:
        if self._sheltered and work is not None:
            self._next = work
            return
        if self._task is not None:
            self._task.cancel()
        self._task = self._screen.spawn(self._guard(work)) if work else None
        self._sheltered, self._next = False, None

    async def _guard(self, work: Callable[[], Awaitable[None]]) -> None:
        task = asyncio.current_task()
        assert task is not None
        lookout = self._screen.spawn(self._look_out(task))
        try:
            await work()
        except Exception as error:
            message = describe(error)
            await self._screen.draw(lambda: self._on_error(message))
        finally:
            lookout.cancel()
            self._say_delay()

    async def _look_out(self, task: "asyncio.Task[None]") -> None:
        while self._screen.watched:
            await asyncio.sleep(LOOKOUT_SECONDS)
            self._say_delay()
        task.cancel()

    def _say_delay(self) -> None:
        text = html.tag("p", DELAYS[self._screen.client.delay()])
        if (markup := text and f'<div role="status">{text}</div>') != self._screen.delay.markup:
            self._screen.delay.markup = markup


def download(screen: Screen, name: str, make: Callable[[], bytes]) -> None:
    """Have a worker make a file, and the browser save it."""

    async def deliver() -> None:
        content = await screen.client.submit(Errand(make))
        await screen.draw(lambda: screen.save(name, content))

    Latest(screen, screen.notice.show).start(deliver)


def describe(error: Exception) -> str:
    """Return what to tell the visitor. Anything but bad input goes to the log as well."""
    if isinstance(error, SampleScopeError):
        return str(error)
    log.error("A run failed", exc_info=error)
    cause = str(error) if isinstance(error, TrialError) else f"{type(error).__name__}: {error}"
    return f"The run stopped. {cause.rstrip('.')}. Change a setting to go on."
