"""The compiled kernels beside the first release, which ran on NumPy and SciPy alone."""

import contextlib
import statistics
from functools import partial

import numpy as np

from benchmarks.release import unpacked, worker
from benchmarks.release_worker import full_trial, kl_on_alarm, prediction
from benchmarks.report import ROOT, duration, table, verdict

COMMIT = "e1272d4"
ROUNDS = 12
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
