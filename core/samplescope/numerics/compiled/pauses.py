"""The pauses in which a process imports, compiles or loads kernels. No trial is charged for one."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType


class _Paused(threading.local):
    """How long a thread has paused so far, and who wants to hear of its pauses."""

    elapsed = 0.0
    busy = 0.0
    now = False
    listeners: tuple[Callable[[bool], object], ...] = ()


_paused = _Paused()


def on_pause(callback: Callable[[bool], object]) -> None:
    """Call `callback(True)` when this thread pauses, and `callback(False)` when it goes on."""
    _paused.listeners += (callback,)


def working_clocks() -> tuple[float, float]:
    """Read the wall clock and this thread's processor clock, both stopped during its pauses."""
    return time.perf_counter() - _paused.elapsed, time.thread_time() - _paused.busy


@contextlib.contextmanager
def pause() -> Iterator[None]:
    """Stop this thread's clocks and tell its listeners. A pause within another is part of that."""
    if _paused.now:
        yield
        return
    elapsed, busy, _paused.now = time.perf_counter(), time.thread_time(), True
    try:
        for listener in _paused.listeners:
            listener(True)
        yield
    finally:
        _paused.now = False
        for listener in _paused.listeners:
            listener(False)
        _paused.elapsed += time.perf_counter() - elapsed
        _paused.busy += time.thread_time() - busy


def pause_for_imports() -> None:
    """Make every later import a pause. This is for a process of our own, such as a worker.

    A trial that is the first to need scipy.stats, or a user's library, would seem slow otherwise.
    """
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _PausingFinder())


class _PausingFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and type(spec.loader) is SourceFileLoader:
            spec.loader = _PausingLoader(spec.loader.name, spec.loader.path)
        return spec


class _PausingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        with pause():
            super().exec_module(module)
