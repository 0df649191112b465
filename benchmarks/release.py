"""Workers that run either this code or an earlier commit's, so that the two can take turns."""

import contextlib
import io
import os
import pickle
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.report import ROOT
from samplescope.engine.execution.executors import WORKER_ENVIRONMENT

Worker = Callable[[Callable[[], object]], tuple[float, object]]
"""Makes a call in another process, and returns its processor seconds and its result."""


@contextlib.contextmanager
def unpacked(commit: str) -> Iterator[Path]:
    """Yield a folder with the library as it was. Raises LookupError if git cannot supply it."""
    try:
        command = ["git", "archive", commit, "core"]
        archive = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        raise LookupError(f"this copy has no commit {commit}") from None
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
        yield Path(folder)


@contextlib.contextmanager
def worker(root: Path) -> Iterator[Worker]:
    """Yield a worker that imports the library from under `root`."""
    with subprocess.Popen(
        [sys.executable, "-m", "benchmarks.release_worker"],
        cwd=ROOT,
        env=os.environ | WORKER_ENVIRONMENT | {"PYTHONPATH": str(root / "core")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:

        def run(call: Callable[[], object]) -> tuple[float, object]:
            pickle.dump(call, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)

        if not (source := pickle.load(process.stdout)).is_relative_to(root.resolve()):
            raise RuntimeError(f"The worker for {root} imported {source}.")
        yield run
