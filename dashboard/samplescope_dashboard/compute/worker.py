"""One worker process that can be killed in the middle of a call, which an executor's cannot."""

import contextlib
import os
import pickle
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
from loky.backend.context import get_context

from samplescope.experiments.executors import WORKER_ENVIRONMENT, serve_parent

GRACE_SECONDS = 0.7  # about what a new process costs, so shorter calls are left to finish


class WorkerLostError(RuntimeError):
    """The process ended before it answered."""


class OverrunError(RuntimeError):
    """A call went on beyond its time limit, and its process was ended."""


class Worker:
    """A process, started when first needed and again after it ends."""

    def __init__(self, niceness: int = 0) -> None:
        self._niceness = niceness
        self._process: Any = None
        self._connection: Any = None

    @property
    def pid(self) -> int | None:
        """The id of the current process."""
        return self._process.pid if self._process else None

    def start(self) -> None:
        """Make sure that a process is running and has finished its imports."""
        if self._process is not None and self._process.is_alive():
            return
        self.kill()
        context = get_context("loky")
        self._connection, far_end = context.Pipe()
        self._process = context.Process(
            target=_serve, args=(far_end, self._niceness), daemon=True, env=WORKER_ENVIRONMENT
        )
        self._process.start()
        far_end.close()
        with contextlib.suppress(EOFError, OSError):  # the first call reports a failed start
            self._connection.recv_bytes()

    def call(
        self, work: Callable[[], Any], wanted: Callable[[], bool], limit: float
    ) -> tuple[Any, float]:
        """Return the result and the seconds it took; kill a call that is unwanted or too long."""
        message = cloudpickle.dumps(work)
        self.start()
        start = last_wanted = time.monotonic()
        try:
            self._connection.send_bytes(message)
            while not self._connection.poll(0.1):
                if time.monotonic() - start > limit:
                    self.kill()
                    raise OverrunError
                if wanted():
                    last_wanted = time.monotonic()
                elif time.monotonic() - last_wanted > GRACE_SECONDS:
                    raise EOFError
            result, error = pickle.loads(self._connection.recv_bytes())
        except (EOFError, OSError):
            self.kill()
            raise WorkerLostError("a worker process ended in the middle of a trial") from None
        if error is not None:
            raise error
        return result, time.monotonic() - start

    def kill(self) -> None:
        """End the process, if there is one."""
        if self._process is not None:
            self._process.terminate()
            self._process.join()
            self._connection.close()
            self._process = None


def _serve(connection: Connection, niceness: int) -> None:
    serve_parent()
    if hasattr(os, "nice"):
        os.nice(niceness)
    with contextlib.suppress(EOFError, OSError):
        connection.send_bytes(b"ready")
        while True:
            connection.send_bytes(_answer(connection.recv_bytes()))


def _answer(message: bytes) -> bytes:
    try:
        return bytes(cloudpickle.dumps((pickle.loads(message)(), None)))
    except Exception as error:
        error.add_note(traceback.format_exc())
        return bytes(cloudpickle.dumps((None, error)))
