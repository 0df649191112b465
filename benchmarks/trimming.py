"""The trimmed lasso against the lasso, on the same rows: F1 and cost."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

import samplescope as ss
from benchmarks.report import seconds, table
from samplescope.families.networks.catalogue import NAMES
from samplescope.families.networks.paper_table import LEVEL, NETWORKS, N

OTHERS = [name for name in NAMES if name not in NETWORKS]
CORRUPTIONS = {
    "Clean": {},
    "Huber": {"noise": "huber"},
    "Huber, true states": {"noise": "huber", "invented_states": False},
    "Independent": {"noise": "independent"},
}


def study(network: str, corruption: str, truth_seed: int = 0) -> ss.NetworkStudy:
    settings = CORRUPTIONS[corruption] | {"noise_level": LEVEL, "truth_seed": truth_seed}
    return ss.NetworkStudy(network=network, estimators=["lasso", "trimmed"], **settings)


def scores(networks: Sequence[str], seeds: Sequence[int], trials: int) -> pd.DataFrame:
    """Return both methods' F1 in each trial. Each seed is also the truth seed."""
    parts = [
        ss.sweep(study(network, corruption, seed), N, trials=trials, seed=seed, executor=1)
        .rows.pivot(index="trial", columns="estimator", values="f1")
        .assign(network=network, corruption=corruption)
        for network in networks
        for corruption in CORRUPTIONS
        for seed in seeds
    ]
    return pd.concat(parts).assign(gain=lambda rows: rows["trimmed"] - rows["lasso"])


def f1_cells(rows: pd.DataFrame) -> list[str]:
    """Return the trimmed lasso's mean F1 under each corruption, and its gain over the lasso."""
    cells = []
    for _, part in rows.groupby("corruption", sort=False):
        errors = part.groupby("network")["gain"].sem()
        error = np.linalg.norm(errors) / len(errors)
        cells.append(f"{part['trimmed'].mean():.2f} ({part['gain'].mean():+.2f} ± {error:.2f})")
    return cells


def cost(network: str, corruption: str) -> float:
    chosen, rng = study(network, corruption), np.random.default_rng(0)
    samples = [chosen.generate(N, rng) for _ in range(3)]

    def fit(method: ss.NetworkEstimator) -> None:
        for data in samples:
            # Counts keep the tests made on them, which would speed up the next fit.
            method.fit(replace(data, counts=copy(data.counts)), np.random.default_rng(0))

    lasso, trimmed = seconds(*(partial(fit, each) for each in chosen.estimators), budget=0.5)
    return trimmed / lasso


def run() -> str:
    tuned = scores(NETWORKS, range(1, 5), 5)
    costs = np.array([[cost(network, each) for each in CORRUPTIONS] for network in NETWORKS])
    lines = [
        *([name, *f1_cells(rows)] for name, rows in tuned.groupby("network", sort=False)),
        ["Mean of these seven", *f1_cells(tuned)],
        ["Mean of six others", *f1_cells(scores(OTHERS, [0], 5))],
        ["Time over the lasso's, at most", *(f"{most:.1f}×" for most in costs.max(axis=0))],
    ]
    return table(["Network", *CORRUPTIONS], lines)
