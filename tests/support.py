"""Reference answers and helpers that several test files use."""

import asyncio
import json
import os
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import samplescope as ss
from samplescope.numerics.censored.exact_tv import mean_tv

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "tests" / "reference"
DATA = Path(os.environ.get("SAMPLESCOPE_TEST_DATA", ROOT.parent / "shared" / "data"))


def reference(name):
    return json.loads((REFERENCE / name).read_text())


def third_party(name):
    """Return a data file that the project may not redistribute, or skip the test."""
    if not (DATA / name).exists():
        pytest.skip(f"{name} is third-party data; set SAMPLESCOPE_TEST_DATA to its folder")
    return DATA / name


class InProcess(Executor):
    def submit(self, function, /, *args):
        future = Future()
        future.set_result(function(*args))
        return future


def run_async(coroutine):
    """Run on a thread of its own: after a browser test, this one has Playwright's loop."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


def sweep(study, n, **options):
    return ss.sweep(study, n, executor=InProcess(), **options)


def summary(study, n, trials, metric="tv"):
    return sweep(study, n, trials=trials, metrics=[metric]).summary(metric).iloc[0]


def scalar_tv(mean_p, sigma_p, mean_q, sigma_q, lower=0.0, upper=np.inf):
    """Return the TV between two clipped normal laws, for each pair of means."""
    means, (p, q), tv = np.column_stack([mean_p, mean_q]), np.eye(2), np.empty(len(mean_p))
    mean_tv(means, p, 0.0, sigma_p, q, 0.0, sigma_q, lower, upper, tv)
    return tv


def finite_difference(function, at, step=1e-6):
    """Return the derivative of `function` along each entry of `at`, by central differences."""
    moves = step * np.eye(at.size).reshape(at.size, *at.shape)
    return np.array([(function(at + move) - function(at - move)) / (2 * step) for move in moves])
