"""Hold BLAS to one thread, since its sums differ in their last bits with the thread count."""

import contextlib
import functools
import threading
from collections.abc import Iterator

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limit = contextlib.ExitStack()
_users = 0

_controller = functools.cache(ThreadpoolController)


@contextlib.contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS until the last of any nested or concurrent users is done."""
    global _users
    with _lock:
        if _users == 0:
            _limit.enter_context(_controller().limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _limit.close()


WORKER_ENVIRONMENT = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
"""Keeps a new worker from starting threads that it would never use."""
