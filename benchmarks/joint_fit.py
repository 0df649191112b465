"""The fit with full Σ: its time, and how time and memory grow with n."""

import statistics
import tracemalloc
from functools import partial

import numpy as np

import samplescope as ss
from benchmarks.report import duration, seconds, table, verdict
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
    rows = []
    for d, target in [(3, 0.025), (5, 0.08), (10, None)]:
        times = [median_time(d, kappa, 1000, 7) for kappa in (10, 100, 1000)]
        met = verdict(max(times) <= target, duration(target)) if target else ""
        rows.append([d, *map(duration, times), met])
    growth = []
    for n in (1000, 10_000, 100_000):
        call = fit_call(5, 100, n, 0)
        tracemalloc.start()
        call()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        growth.append([f"{n:,}", duration(median_time(5, 100, n, 3)), f"{peak / 1e6:.0f} MB"])
    return "\n\n".join(
        [
            table(["d, at n = 1,000", "κ = 10", "κ = 100", "κ = 1,000", "Target"], rows),
            table(["n, at d = 5 and κ = 100", "Time", "Peak memory beyond the data"], growth),
        ]
    )
