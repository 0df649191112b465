"""The pauses in which a process compiles or loads kernels. They are no part of a trial's cost."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator


class _Paused(threading.local):
    """How long a thread has paused so far."""

    elapsed = 0.0
    busy = 0.0


_paused = _Paused()
_lock = threading.Lock()
_listeners: list[Callable[[bool], object]] = []


def on_compiling(callback: Callable[[bool], object]) -> None:
    """Call `callback(True)` when this process pauses for kernels, and `callback(False)` after."""
    _listeners.append(callback)


def working_clocks() -> tuple[float, float]:
    """Read the wall clock and this thread's processor clock, both stopped during its pauses."""
    return time.perf_counter() - _paused.elapsed, time.thread_time() - _paused.busy


@contextlib.contextmanager
def pause() -> Iterator[None]:
    """Stop this thread's clocks and tell the listeners. Threads take turns."""
    elapsed, busy = time.perf_counter(), time.thread_time()
    with _lock:
        try:
            for listener in _listeners:
                listener(True)
            yield
        finally:
            for listener in _listeners:
                listener(False)
            _paused.elapsed += time.perf_counter() - elapsed
            _paused.busy += time.thread_time() - busy
