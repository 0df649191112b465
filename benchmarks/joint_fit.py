"""The fit with full Σ: how its time and memory grow with d and n."""

import statistics
import tracemalloc
from functools import partial

import numpy as np

import samplescope as ss
from benchmarks.report import duration, seconds, table
from samplescope.warm_up import warm_up


def fit_call(d: int, kappa: float, n: int, seed: int) -> partial:
    study = ss.GenerativeStudy(d=d, kappa=kappa, covariance="full")
    data = study.generate(n, np.random.default_rng(seed))
    return partial(study.estimators[0].fit, data, np.random.default_rng(0))


def median_time(d: int, kappa: float, n: int, data_sets: int) -> float:
    calls = [fit_call(d, kappa, n, seed) for seed in range(data_sets)]
    return statistics.median(seconds(*calls, budget=0.5, least=1))


def run() -> str:
    warm_up(everything=True)
    rows, times = [], []
    for d, n in [(3, 1000), (5, 1000), (10, 1000), (5, 10_000), (5, 100_000)]:
        call = fit_call(d, 100, n, 0)
        tracemalloc.start()
        call()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        times.append(time := median_time(d, 100, n, 5))
        rows.append(
            [d, f"{n:,}", duration(time), f"{time / times[0]:.3g}×", f"{peak / 1e6:.0f} MB"]
        )
    return table(["d", "n", "Time", "Over the first", "Memory"], rows)
