"""The cost of a whole trial, how it grows with n, and what a second worker adds."""

import time
from functools import partial

import numpy as np
from pandas.testing import assert_frame_equal

import samplescope as ss
from benchmarks.report import duration, seconds, table, verdict
from samplescope.experiments.executors import local_executor
from samplescope.experiments.trials import Experiment, run_batch

BATCH = 20
GROWTH = [
    *(
        (name, ss.GenerativeStudy(estimators=[name]), 10_000)
        for name in ("mle", "truncated", "least_squares")
    ),
    ("mle, full Σ at d = 3", ss.GenerativeStudy(d=3, kappa=10, covariance="full"), 10_000),
    *(
        (f"{name}, on sachs", ss.NetworkStudy(network="sachs", estimators=[name]), 1000)
        for name in ("lasso", "kl", "wasserstein", "mmpc", "hc", "grasp")
    ),
]


def whole_trial() -> list[float]:
    experiment, rng = Experiment(ss.GenerativeStudy(), 0), np.random.default_rng(0)
    times = seconds(
        partial(run_batch, experiment, 10_000, range(BATCH)),
        lambda: [rng.standard_normal((10_000, 6)).shape for _ in range(BATCH)],
        budget=5,
    )
    return [each / BATCH for each in times]


def growth(study: ss.GenerativeStudy | ss.NetworkStudy, n: int) -> list[float]:
    experiment = Experiment(study, 0)
    return seconds(*(partial(run_batch, experiment, size, [0]) for size in (n, 10 * n)), budget=1)


def spin() -> None:
    sum(i * i for i in range(10_000_000))


def with_workers(count: int) -> tuple[float, float, object]:
    """Return the seconds of a sweep and of plain Python loops on warm workers, and the rows."""
    executor = local_executor(count)
    sweep = partial(ss.sweep, ss.GenerativeStudy(), [1000, 10_000], executor=executor)
    sweep(trials=300)
    start = time.perf_counter()
    rows = sweep(trials=1500).rows
    middle = time.perf_counter()
    for job in [executor.submit(spin) for _ in range(4)]:
        job.result()
    return middle - start, time.perf_counter() - middle, rows


def run() -> str:
    # On a worker, where trials really run: its memory allocator is set up for them.
    on_worker = local_executor(1).submit
    trial, draw = on_worker(whole_trial).result()
    grown = []
    for name, study, n in GROWTH:
        small, large = on_worker(growth, study, n).result()
        ratio = large / small
        times = duration(small), duration(large)
        grown.append([name, f"{n:,}", *times, f"{ratio:.1f}×", verdict(ratio <= 12, "12×")])
    runs = [with_workers(count) for _ in range(3) for count in (1, 2)]
    assert_frame_equal(runs[0][2], runs[1][2], check_exact=True)
    one, two = (np.median([run[:2] for run in runs[i::2]], axis=0) for i in (0, 1))
    gains = one / two
    compared = [
        (
            "A trial at n = 10,000, k = 5",
            "`standard_normal((10000, 6))`",
            trial,
            draw,
            verdict(trial / draw <= 3, "at most 3×"),
        ),
        (
            "A sweep on one worker",
            "On two",
            one[0],
            two[0],
            verdict(gains[0] >= 1.7, "at least 1.7×"),
        ),
        ("Plain Python loops on one worker", "On two", one[1], two[1], "what the machine allows"),
    ]
    rows = [[a, duration(x), b, duration(y), f"{x / y:.2f}×", met] for a, b, x, y, met in compared]
    return "\n\n".join(
        [
            table(["This", "Time", "Against", "Time", "Ratio", "Target"], rows),
            table(["Estimator", "n", "A trial at n", "At 10 n", "Ratio", "Target"], grown),
        ]
    )
