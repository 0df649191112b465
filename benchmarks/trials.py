"""The cost of a whole trial, how it grows with n, and what a second worker adds."""

import time
from functools import partial

import numpy as np
from pandas.testing import assert_frame_equal

import samplescope as ss
from benchmarks.report import duration, ratio_table, seconds, table
from samplescope.engine.execution.executors import local_executor
from samplescope.engine.trials import Experiment, run_batch
from samplescope.warm_up import warm_up

CURVE = [10, 22, 46, 100, 215, 464, 1000, 2154, 4642, 10_000]
TRIALS = 200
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


def beside_the_draws(n: int) -> list[float]:
    """Return the seconds of a point of the curve, and of NumPy drawing as many normal numbers."""
    experiment, rng = Experiment(ss.GenerativeStudy(), 0), np.random.default_rng(0)
    return seconds(
        partial(run_batch, experiment, n, range(TRIALS)),
        lambda: [rng.standard_normal(6 * n + 5000).size for _ in range(TRIALS)],
        budget=1,
        least=5,
    )


def growth(study: ss.GenerativeStudy | ss.NetworkStudy, n: int) -> list[float]:
    experiment = Experiment(study, 0)
    return seconds(*(partial(run_batch, experiment, size, [0]) for size in (n, 10 * n)), budget=1)


def spin() -> None:
    sum(i * i for i in range(10_000_000))


def with_workers(count: int) -> tuple[float, float, object]:
    """Return the seconds of a sweep and of plain Python loops on warm workers, and the rows."""
    executor = local_executor(count)
    sweep = partial(ss.sweep, ss.GenerativeStudy(), [1000, 10_000], executor=executor)
    sweep(trials=6000)  # long enough for every worker to start and load its kernels
    start = time.perf_counter()
    rows = sweep(trials=10_000).rows
    middle = time.perf_counter()
    for job in [executor.submit(spin) for _ in range(4)]:
        job.result()
    return middle - start, time.perf_counter() - middle, rows


def run() -> str:
    # On a worker, where trials really run: its memory allocator is set up for them.
    on_worker = local_executor(1).submit
    on_worker(warm_up, everything=True).result()
    curve = np.array([on_worker(beside_the_draws, n).result() for n in CURVE])
    grown = []
    for name, study, n in GROWTH:
        small, large = on_worker(growth, study, n).result()
        grown.append([name, f"{n:,}", duration(small), f"{large / small:.1f}×"])
    runs = [with_workers(count) for _ in range(3) for count in (1, 2)]
    assert_frame_equal(runs[0][2], runs[1][2], check_exact=True)
    one, two = (np.median([run[:2] for run in runs[i::2]], axis=0) for i in (0, 1))
    ours, draws = curve.sum(axis=0)
    compared = [
        ("The default curve", ours, "NumPy's draws", draws),
        ("A sweep on one worker", one[0], "On two", two[0]),
        ("Plain Python loops on one worker", one[1], "On two", two[1]),
    ]
    return f"{ratio_table(compared)}\n\n{table(['Estimator', 'n', 'A trial', 'At 10 n'], grown)}"
