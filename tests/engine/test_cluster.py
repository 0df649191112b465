import os
import signal
import socket
import threading
import time
import warnings

import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import samplescope as ss
from samplescope.engine.execution import dispatch, executors
from support import InProcess, sweep

STUDY = ss.GenerativeStudy(x_distribution="laplace")


@pytest.mark.slow
def test_a_cluster_gives_the_same_rows_although_a_worker_is_killed(tmp_path):
    path, asked = tmp_path / "run.jsonl", {"n": [100, 10_000], "trials": 300, "k": [3, 6]}
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        victim, rows_at_the_kill = next(iter(client.run(os.getpid).values())), []

        def kill_midway():
            while not path.exists() or path.read_bytes().count(b'"trial":') < 100:
                time.sleep(0.01)
            os.kill(victim, signal.SIGKILL)
            rows_at_the_kill.append(path.read_bytes().count(b'"trial":'))

        threading.Thread(target=kill_midway, daemon=True).start()
        by_address = ss.sweep(STUDY, **asked, executor=cluster.scheduler_address, path=path)
        by_client = ss.plan(STUDY, 0.2, precision=0.2, executor=client)
    assert rows_at_the_kill[0] < len(by_address.rows) == 1200
    assert_frame_equal(by_address.rows, sweep(STUDY, **asked).rows, check_exact=True)
    assert by_client == ss.plan(STUDY, 0.2, precision=0.2, executor=InProcess())


@pytest.mark.slow
def test_a_cluster_with_no_workers_says_so_and_goes_on_when_one_comes(monkeypatch, tmp_path):
    monkeypatch.setattr(dispatch, "SILENT_SECONDS", 0.1)
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with LocalCluster(n_workers=0, processes=False, protocol="tcp", **options) as cluster:
        said = []

        def start_a_worker(message, *_, **__):
            said.append(str(message))
            cluster.scale(1)

        with warnings.catch_warnings():
            warnings.showwarning = start_a_worker
            result = ss.sweep(STUDY, 10, trials=2, executor=cluster.scheduler_address)
        assert any(f"{cluster.scheduler_address} has no workers" in text for text in said)
    assert_frame_equal(result.rows, sweep(STUDY, 10, trials=2).rows)


def test_an_address_with_no_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ss.SampleScopeError, match="No Dask scheduler answers at"):
            ss.sweep(STUDY, 10, executor=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
