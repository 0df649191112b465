"""Where trials run: this machine's cores, any executor, or a Dask cluster."""

import contextlib
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from typing import Any, NoReturn, TypeAlias

import loky
from tqdm import tqdm

from samplescope.engine.execution.dispatch import Dispatcher
from samplescope.errors import SampleScopeError, SettingError
from samplescope.settings.validation import short_repr, whole_number

Where: TypeAlias = Executor | int | str | Any | None
"""An executor, a number of local workers, a Dask scheduler's address or client, or all cores."""

MAX_WORKERS = 1024
CONNECT_SECONDS = 10

WORKER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # Otherwise glibc hands each trial's arrays back to the kernel, and faults them in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
}


def dispatching(where: Where) -> contextlib.AbstractContextManager[Dispatcher]:
    """Return a dispatcher for the length of a `with` block."""
    if isinstance(where, Executor):
        return contextlib.nullcontext(Dispatcher(lambda: where))
    if isinstance(where, str) or hasattr(where, "get_executor"):
        return _on_dask(where)
    if where is None or isinstance(where, int):
        return _on_this_machine(where)
    raise SettingError(
        "executor must be an Executor, a number of workers, a Dask client or a scheduler's "
        f"address; got {short_repr(where)}."
    )


def local_executor(workers: int) -> Any:
    """Return this machine's workers, which stay for a minute after their last task."""
    return loky.get_reusable_executor(
        workers,
        timeout=60,
        env=WORKER_ENVIRONMENT,
        initializer=serve_parent,
        initargs=(os.getpid(),),
    )


def serve_parent(parent: int) -> None:
    """Make a worker process leave Ctrl-C to its parent, and end when its parent is killed.

    The parent gives its own id, since it may be gone by the time that the worker could ask.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        _wait_for_the_end_of(parent)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _wait_for_the_end_of(parent: int) -> None:
    if os.name == "nt":  # where an orphan keeps its parent's id
        import psutil

        with contextlib.suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
    else:
        while os.getppid() == parent:
            time.sleep(1)


@contextlib.contextmanager
def _on_this_machine(workers: int | None) -> Iterator[Dispatcher]:
    count = (
        loky.cpu_count() if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)
    )
    started: list[Any] = []

    def executor() -> Any:
        started[:] = [local_executor(count)]
        return started[0]

    try:
        yield Dispatcher(executor, local_workers=count)
    except KeyboardInterrupt:
        for each in started:
            each.shutdown(kill_workers=True)
        raise
    except BrokenExecutor:
        raise SampleScopeError(
            "Worker processes keep ending, perhaps for lack of memory. Use fewer workers, or "
            "a smaller n."
        ) from None


@contextlib.contextmanager
def _on_dask(where: Any) -> Iterator[Dispatcher]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise SettingError(
            'A cluster needs Dask. In SampleScope\'s folder, run: pip install ".[dask]"'
        ) from None
    with contextlib.ExitStack() as stack:
        if isinstance(where, str):
            try:
                client = Client(where, timeout=CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError) as error:
                raise SettingError(
                    f"No Dask scheduler answers at {short_repr(where)} ({error}). Check the "
                    "address."
                ) from None
            where = stack.enter_context(client)
        executor = where.get_executor(pure=False)

        def warn_if_empty() -> None:
            # No error, since a batch system may start the workers hours from now.
            if not where.nthreads():
                warnings.warn(
                    f"The Dask cluster at {where.scheduler.address} has no workers, so the trials "
                    f"are waiting. Start one with: dask worker {where.scheduler.address}",
                    stacklevel=2,
                )

        try:
            yield Dispatcher(lambda: executor, on_silence=warn_if_empty)
        except (KilledWorker, CancelledError) as error:
            raise SampleScopeError(
                f"The cluster gave up on some trials ({type(error).__name__}). Check that the "
                "scheduler is running, and that the workers have SampleScope and enough memory."
            ) from None


def progress_bar(show: bool | None, total: int | None, unit: str = "trial") -> "tqdm[NoReturn]":
    """Return a bar that, by default, shows where a person is watching and a run is not instant."""
    if show is None:
        show = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return tqdm(total=total, unit=unit, disable=not show, delay=0.5, miniters=0, leave=False)
