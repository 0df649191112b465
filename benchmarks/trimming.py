"""The trimmed lasso against the lasso, on the same rows: F1 and cost."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

import samplescope as ss
from benchmarks.report import seconds, table, verdict
from samplescope.families.networks.catalogue import NAMES
from samplescope.families.networks.paper_table import LEVEL, NETWORKS, N

OTHERS = [name for name in NAMES if name not in NETWORKS]
CORRUPTIONS = {
    "Clean": {},
    "Huber": {"noise": "huber"},
    "Huber, true states": {"noise": "huber", "invented_states": False},
    "Independent": {"noise": "independent"},
}
LEAST_F1 = {"Huber": 0.76, "Huber, true states": 0.72, "Independent": 0.55}
MOST_CLEAN_LOSS, MOST_COST = 0.02, 3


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


def f1_table(title: str, rows: pd.DataFrame, has_targets: bool = True) -> str:
    def cell(part: pd.DataFrame) -> str:
        errors = part.groupby("network")["gain"].sem()
        error = np.linalg.norm(errors) / len(errors)
        return f"{part['lasso'].mean():.3f} → {part['trimmed'].mean():.3f} ± {error:.3f}"

    lines = [
        [name, *(cell(part) for _, part in group.groupby("corruption", sort=False))]
        for name, group in [*rows.groupby("network", sort=False), ("Mean", rows)]
    ]
    if has_targets:
        loss = -rows[rows["corruption"] == "Clean"].groupby("network")["gain"].mean().min()
        means = rows.groupby("corruption")["trimmed"].mean()
        clean = verdict(loss <= MOST_CLEAN_LOSS, f"none loses over {MOST_CLEAN_LOSS}")
        corrupt = [verdict(means[name] >= least, str(least)) for name, least in LEAST_F1.items()]
        lines.append(["Target", clean, *corrupt])
    return table([title, *CORRUPTIONS], lines)


def cost(network: str, corruption: str) -> float:
    chosen, rng = study(network, corruption), np.random.default_rng(0)
    samples = [chosen.generate(N, rng) for _ in range(3)]

    def fit(method: ss.NetworkEstimator) -> None:
        for data in samples:
            # Counts keep the tests made on them, which would speed up the next fit.
            method.fit(replace(data, counts=copy(data.counts)), np.random.default_rng(0))

    lasso, trimmed = seconds(*(partial(fit, each) for each in chosen.estimators), budget=0.5)
    return trimmed / lasso


def cost_table() -> str:
    ratios = {network: [cost(network, each) for each in CORRUPTIONS] for network in NETWORKS}
    lines = [
        [name, *(f"{x:.1f}×" for x in row), verdict(max(row) <= MOST_COST, f"at most {MOST_COST}×")]
        for name, row in ratios.items()
    ]
    return table(["Cost", *CORRUPTIONS, "Target"], lines)


def run() -> str:
    parts = [
        f1_table("Seed 0, 20 trials", scores(NETWORKS, [0], 20)),
        f1_table("Seeds 1 to 4, 5 trials each", scores(NETWORKS, [1, 2, 3, 4], 5)),
        f1_table("Other networks: seed 0, 5 trials", scores(OTHERS, [0], 5), has_targets=False),
        cost_table(),
    ]
    return "\n\n".join(parts)
