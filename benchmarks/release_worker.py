"""What runs under both this code and an earlier release's, and so may use only what all have."""

import pickle
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import samplescope as ss

try:
    from samplescope.engine.trials import Experiment, run_batch
except ModuleNotFoundError:  # the first release keeps them elsewhere
    from samplescope.engine.trials import Experiment, run_batch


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


def plan_a_pilot(file: Path, formula: str, model: str) -> float:
    """Fit a table, and plan from it with eight seeds. Return the mean n."""
    fit = ss.fit(file, formula=formula, model=model)
    with ThreadPoolExecutor(1) as one_core:
        plans = [ss.plan(fit.study("age"), power=0.8, seed=s, executor=one_core) for s in range(8)]
    return float(np.mean([plan.n for plan in plans]))


def serve() -> None:
    answer: object = Path(ss.__file__).resolve()
    while True:
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.flush()
        try:
            call = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        start = time.process_time()
        result = call()
        answer = time.process_time() - start, result


if __name__ == "__main__":
    serve()
