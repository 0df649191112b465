"""Hold BLAS to one thread, since its sums differ in their last bits with the thread count."""

import contextlib
import functools
import threading
from collections.abc import Iterator, Mapping
from typing import Any

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_users: set[int] = set()  # the threads that hold the limit
_before: dict[Any, int] = {}  # the process's thread counts from before the first of them

_controller = functools.cache(ThreadpoolController)


@contextlib.contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS until the last of any nested or concurrent users is done."""
    if (thread := threading.get_ident()) in _users:
        yield
        return
    with _lock:
        counts = {lib: lib.num_threads for lib in _controller().lib_controllers}
        counts = {lib: count for lib, count in counts.items() if count != 1}
        own = {lib: count for lib, count in counts.items() if _is_per_thread(lib)}
        _before.update({lib: count for lib, count in counts.items() if lib not in own})
        _set(dict.fromkeys(counts, 1))
        _users.add(thread)
    try:
        yield
    finally:
        with _lock:
            _users.remove(thread)
            _set(own)
            if not _users:
                _set(_before)
                _before.clear()


def _is_per_thread(library: Any) -> bool:
    return "openmp" in (library.user_api, getattr(library, "threading_layer", None))


def _set(counts: Mapping[Any, int]) -> None:
    for library, count in counts.items():
        # threadpoolctl 3.8 ignores every thread but the first that sets OpenBLAS's count, and
        # the one that restores it is often another.
        release = getattr(library, "clear_controlling_thread", lambda force: None)
        release(force=True)
        library.set_num_threads(count)
        release(force=True)
