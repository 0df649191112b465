"""The cost of a whole trial, how it grows with n, and what a second worker adds."""

import time
from functools import partial

import numpy as np
from pandas.testing import assert_frame_equal

import samplescope as ss
from benchmarks.report import duration, seconds, table, verdict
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
    near_the_answer = on_worker(beside_the_draws, 350).result()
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
        *(
            (name, "NumPy's draws", ours, draws, verdict(ours / draws <= 2, "at most 2×"))
            for name, (ours, draws) in [
                ("The default curve", curve.sum(axis=0)),
                (f"Its {TRIALS} trials at n = 10,000", curve[-1]),
            ]
        ),
        (f"{TRIALS} trials at n = 350", "NumPy's draws", *near_the_answer, ""),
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
