"""Workers leave nothing behind: no process, and no limit on BLAS."""

import contextlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from samplescope.numerics.blas import one_blas_thread
from samplescope_dashboard.compute.worker import Worker

# Each gives a worker a long task. The first is killed while its worker is still importing.
LIBRARY = """
from samplescope.engine.execution.executors import local_executor
executor = local_executor(1)
executor.submit(time.sleep, 600)
(pid,) = executor._processes
time.sleep(0.05)
"""
DASHBOARD = """
from samplescope_dashboard.compute.worker import Worker
worker = Worker()
worker.call(os.getpid, lambda: None)
worker._connection.send_bytes(pickle.dumps(functools.partial(time.sleep, 600)))
pid = worker.pid
"""


@pytest.mark.slow
@pytest.mark.parametrize("start", [LIBRARY, DASHBOARD], ids=["library", "dashboard"])
def test_a_worker_ends_with_a_parent_that_is_killed(start):
    code = f"import functools, os, pickle, time\n{start}\nprint(pid, flush=True)\ntime.sleep(600)"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        try:
            parent.communicate(timeout=40)  # the pipe closes when the worker, which shares it, ends
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                worker.kill()
    assert parent.returncode == -9


@pytest.mark.slow
def test_a_worker_gives_way_to_the_server():
    worker = Worker(niceness=3)
    try:
        niceness = worker.call(lambda: psutil.Process().nice(), lambda: None)
    finally:
        worker.kill()
    assert niceness == min(psutil.Process().nice() + 3, 19)


def test_blas_is_restored_although_the_first_thread_to_limit_it_is_not_the_last():
    def counts():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2), ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        first, last = one_blas_thread(), one_blas_thread()
        one.submit(first.__enter__).result()
        other.submit(last.__enter__).result()
        one.submit(first.__exit__, None, None, None).result()
        during = other.submit(counts).result()
        other.submit(last.__exit__, None, None, None).result()
        assert (min(during), counts()) == (1, {2})
