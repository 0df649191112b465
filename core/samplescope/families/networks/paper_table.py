"""The experiments of Li and Ziebart (2023): F1 on known networks, and held-out BIC on tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from samplescope.engine.seeding import Purpose, rng_at
from samplescope.engine.study import Estimate
from samplescope.families.networks.categories import categories
from samplescope.families.networks.corruption import Corruption
from samplescope.families.networks.learners.counts import Counts
from samplescope.families.networks.learners.estimators import NetworkData, Structure
from samplescope.families.networks.learners.search import hill_climb
from samplescope.families.networks.skeleton import SkeletonSettings
from samplescope.families.networks.study import NetworkStudy
from samplescope.planning.sweeps.sweep import sweep
from samplescope.tables import read_table

NETWORKS = ("cancer", "earthquake", "survey", "asia", "sachs", "child", "alarm")
METHODS = ("wasserstein", "kl", "lasso", "mmpc", "hc")
NOISES = ("none", "huber", "independent")
N, LEVEL = 1000, 0.2
QUICK_TRIALS, FULL_TRIALS = 2, 10


class _BothRules(NetworkStudy):
    """Scores each fit under the oracle as well, so that nothing is fitted twice."""

    _unlisted = True

    def score(
        self,
        estimate: Estimate[Structure],
        data: NetworkData,
        rng: Generator,
        metrics: Sequence[str],
    ) -> dict[str, float]:
        scores = super().score(estimate, data, rng, metrics)
        if estimate.model is None or estimate.model.regressions is None:
            return scores
        oracle = self._derive(
            "oracle", lambda: NetworkStudy(**self.values() | {"edge_rule": "oracle"})
        )
        best = oracle.score(estimate, data, rng, ["dag_f1"])
        return scores | {"f1_oracle": best["f1"], "dag_f1_oracle": best["dag_f1"]}


def recovery_rows(
    networks: Sequence[str], methods: Sequence[str], trials: int, seed: int
) -> pd.DataFrame:
    """Return a row for each network, corruption, method and trial."""
    study = _BothRules(estimators=list(methods), noise_level=LEVEL)
    rows = sweep(study, N, trials=trials, seed=seed, network=networks, noise=NOISES).rows
    floors = {name: NetworkStudy(network=name).theory(N)["floor"].item() for name in networks}
    return rows.assign(floor=rows["network"].map(floors), capped=rows["status"] != "converged")


def recovery_summary(rows: pd.DataFrame) -> pd.DataFrame:
    """Return mean and standard error of F1: on the skeleton, and on the DAG climbed within it."""
    scores = [name for name in ("f1", "f1_oracle", "dag_f1", "dag_f1_oracle") if name in rows]
    groups = rows.groupby(["network", "noise", "estimator"], sort=False)
    summary = groups[[*scores, "floor", "capped"]].mean()
    for name in scores:
        summary.insert(list(summary).index(name) + 1, f"{name}_se", groups[name].sem())
    return summary.reset_index()


def held_out_bic(table: Any, methods: Sequence[str], splits: int, seed: int) -> pd.DataFrame:
    """Learn a DAG on half the rows, corrupted or not, and return its BIC on the other half."""
    data = categories(read_table(table), None, None, "state")
    sizes = [len(states) for states in data.states]
    corruption = Corruption(sizes, invent_states=True, rng=rng_at(seed, Purpose.TRUTH))
    rows = []
    for split in range(splits):
        rng = rng_at(seed, Purpose.DATA, split)
        train, test = np.array_split(rng.permutation(data.codes), 2)
        versions = [
            train,
            corruption.huber(train, LEVEL, rng),
            corruption.independent(train, LEVEL, rng),
        ]
        held_out = Counts(test)
        for noise, codes in zip(NOISES, versions, strict=True):
            for method in methods:
                found = SkeletonSettings(method=method, seed=seed).fit(codes).model
                assert found is not None
                counts = Counts(found.kept(codes))
                dag = hill_climb(counts, rng, found.edges) if found.dag is None else found.dag
                rows.append({"noise": noise, "estimator": method, "bic": held_out.bic(dag)})
    groups = pd.DataFrame(rows).groupby(["noise", "estimator"], sort=False)["bic"]
    return pd.DataFrame({"bic": groups.mean(), "bic_se": groups.sem()}).reset_index()
