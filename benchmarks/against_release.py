"""The compiled kernels beside the first release, which ran on NumPy and SciPy alone."""

import contextlib
import statistics
from functools import cache, partial

import numpy as np
import pandas as pd

import samplescope as ss
from benchmarks.release import unpacked, worker
from benchmarks.report import ROOT, duration, table, verdict
from samplescope.engine.trials import Experiment, run_batch

COMMIT = "e1272d4"
ROUNDS = 12


@cache
def full_covariance(d: int, kappa: float) -> Experiment:
    return Experiment(ss.GenerativeStudy(d=d, kappa=kappa, covariance="full"), 0)


def full_trial(d: int, kappa: float, turn: int) -> float:
    return run_batch(full_covariance(d, kappa), 1000, [turn]).rows[0]["tv"]


@cache
def alarm_rows() -> list[pd.DataFrame]:
    truth = ss.NetworkStudy(network="alarm").truth
    rngs = map(np.random.default_rng, range(3))
    return [pd.DataFrame(truth.sample(1000, rng), columns=truth.names) for rng in rngs]


def kl_on_alarm(turn: int) -> list[float]:
    return list(ss.learn_skeleton(alarm_rows()[turn % 3], "kl").objectives.values())


def prediction(turn: int) -> float:
    return ss.GenerativeStudy(signal=1 + turn / 4).prediction_constant()


TASKS = [
    *(
        (f"A trial with full Σ, d = {d}, κ = {kappa:,}", partial(full_trial, d, kappa), 3)
        for d in (3, 5, 10)
        for kappa in (10, 100, 1000)
    ),
    ("`kl` on alarm", kl_on_alarm, 2),
    ("The default study's prediction", prediction, None),
]


def run() -> str:
    rows = []
    with contextlib.ExitStack() as stack:
        try:
            earlier = stack.enter_context(unpacked(COMMIT))
        except LookupError as reason:
            return f"Skipped: {reason}."
        workers = [stack.enter_context(worker(root)) for root in (earlier, ROOT)]
        for name, task, target in TASKS:
            # The first turn warms both up, and is not counted.
            _, *turns = ([each(partial(task, i)) for each in workers] for i in range(ROUNDS + 1))
            for (_, expected), (_, found) in turns:
                np.testing.assert_allclose(found, expected, rtol=0, atol=1e-6)
            then, now = (statistics.fmean(turn[i][0] for turn in turns) for i in (0, 1))
            met = verdict(then / now >= target, f"{target}×") if target else ""
            rows.append([name, duration(then), duration(now), f"{then / now:.1f}×", met])
    return table(["Task", f"Commit {COMMIT}", "Now", "Ratio", "Target"], rows)
