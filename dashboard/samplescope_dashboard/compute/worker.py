"""One worker process that can be killed in the middle of a call, which an executor's cannot."""

import contextlib
import gc
import os
import pickle
import sys
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
import psutil
from loky.backend.context import get_context

from samplescope.engine.execution.executors import WORKER_ENVIRONMENT, serve_parent
from samplescope.numerics.compiled import on_pause, pause_for_imports

POLL_SECONDS = 0.1
# What a worker says besides its answers. It is away while it imports or compiles.
_AWAY, _BACK = b"away", b"back"


class WorkerLostError(RuntimeError):
    """The process ended before it answered."""


class Worker:
    """A process, started when first needed and again after it ends."""

    def __init__(self, niceness: int = 0) -> None:
        self._niceness = niceness
        self._process: Any = None
        self._connection: Any = None
        self._called = self._clock = self._busy_before = 0.0
        self.preparing = False
        """Whether it is starting, importing or compiling, which no visitor is charged for."""

    @property
    def pid(self) -> int | None:
        """The id of the current process."""
        return self._process.pid if self._process else None

    @property
    def alive(self) -> bool:
        """Whether there is a process."""
        return self._process is not None and self._process.is_alive()

    @property
    def seconds(self) -> float:
        """How long the latest call has been at work, leaving out any preparing."""
        return 0.0 if self.preparing else time.monotonic() - self._clock

    @property
    def busy_seconds(self) -> float:
        """The processor time within `seconds`, which is less on a crowded machine."""
        return 0.0 if self.preparing else self._busy() - self._busy_before

    @property
    def preparing_seconds(self) -> float:
        """While it is preparing, how long the latest call has been kept waiting."""
        return time.monotonic() - self._called if self.preparing else 0.0

    def call(self, work: Callable[[], Any], check: Callable[[], None]) -> Any:
        """Return the result of `work`. Meanwhile `check` is called, and may raise to kill it."""
        message = cloudpickle.dumps(work)
        self._called = self._clock = time.monotonic()
        try:
            if not self.alive:
                self._start()
                self._receive(check)
            self._busy_before = self._busy()
            self._connection.send_bytes(message)
            result, error = self._receive(check)
        except (EOFError, OSError):
            self.kill()
            raise WorkerLostError("a worker process ended in the middle of a trial") from None
        except BaseException:
            self.kill()
            raise
        if error is not None:
            raise error
        return result

    def kill(self) -> None:
        """End the process, if there is one."""
        if self._process is not None:
            self._process.terminate()
            self._process.join()
            self._connection.close()
            self._process, self.preparing = None, False

    def _start(self) -> None:
        self.kill()
        self.preparing = True
        context = get_context("loky")
        self._connection, far_end = context.Pipe()
        self._process = context.Process(
            target=_serve, args=(far_end, os.getpid()), daemon=True, env=WORKER_ENVIRONMENT
        )
        self._process.start()
        far_end.close()
        # From here, so that its imports give way as well.
        _lower_priority(self._process.pid, self._niceness)

    def _receive(self, check: Callable[[], None]) -> Any:
        while True:
            while not self._connection.poll(POLL_SECONDS):
                check()
            message = self._connection.recv_bytes()
            if message not in (_AWAY, _BACK):
                return pickle.loads(message)
            self._clock, self.preparing = time.monotonic(), message == _AWAY
            self._busy_before = self._busy()

    def _busy(self) -> float:
        try:
            return sum(psutil.Process(self.pid).cpu_times()[:2])
        except psutil.NoSuchProcess:
            raise EOFError from None


def _lower_priority(pid: int, niceness: int) -> None:
    with contextlib.suppress(psutil.Error):  # a process that has ended is noticed when it is called
        if sys.platform != "win32":
            psutil.Process(pid).nice(min(psutil.Process().nice() + niceness, 19))
        elif niceness:  # Windows has two classes below the normal one
            lowest = niceness > 10
            psutil.Process(pid).nice(
                psutil.IDLE_PRIORITY_CLASS if lowest else psutil.BELOW_NORMAL_PRIORITY_CLASS
            )


def _serve(connection: Connection, parent: int) -> None:
    serve_parent(parent)

    def report(away: bool) -> None:
        if not away:
            # Collecting garbage among all that was just loaded would make a short trial seem long.
            gc.freeze()
        connection.send_bytes(_AWAY if away else _BACK)

    with contextlib.suppress(EOFError, OSError):
        on_pause(report)
        pause_for_imports()
        report(away=False)
        connection.send_bytes(pickle.dumps("ready"))
        while True:
            connection.send_bytes(_answer(connection.recv_bytes()))


def _answer(message: bytes) -> bytes:
    try:
        return bytes(cloudpickle.dumps((pickle.loads(message)(), None)))
    except Exception as error:
        error.add_note(traceback.format_exc())
        return bytes(cloudpickle.dumps((None, error)))
