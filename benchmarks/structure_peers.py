"""Skeleton learning on clean alarm, beside other libraries on the same rows."""

import contextlib
import io
import logging
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import samplescope as ss
from benchmarks.r import rscript
from benchmarks.report import duration, table
from samplescope.families.networks.learners.counts import Counts
from samplescope.families.networks.scores import f1
from samplescope.numerics.blas import one_blas_thread
from samplescope.warm_up import warm_up

DATA_SETS = 3
METHODS = ("hc", "mmpc", "lasso", "kl", "wasserstein")
Pairs = list[tuple[str, str]]


def timed(learn: Callable[[], Pairs]) -> tuple[Pairs, float]:
    start = time.perf_counter()
    return learn(), time.perf_counter() - start


def ours(method: str, rows: pd.DataFrame) -> tuple[Pairs, float]:
    return timed(lambda: ss.learn_skeleton(rows, method).edges)


def pgmpy_hc(rows: pd.DataFrame) -> tuple[Pairs, float]:
    from pgmpy.estimators import BIC, HillClimbSearch

    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    rows = rows.astype("category")
    if not np.isclose(
        BIC(rows).local_score(rows.columns[0], tuple(rows.columns[1:3])), _local_bic(rows)
    ):
        raise AssertionError("pgmpy's BIC differs from ours")
    return timed(lambda: list(HillClimbSearch(rows).estimate("bic-d", show_progress=False).edges))


def pyagrum_hc(rows: pd.DataFrame) -> tuple[Pairs, float]:
    import pyagrum

    def learn() -> Pairs:
        learner = pyagrum.BNLearner(rows.astype(str))
        learner.useGreedyHillClimbing().useScoreBIC().useNoPrior()
        learner.setNumberOfThreads(1)
        return [tuple(map(learner.nameFromId, arc)) for arc in learner.learnDAG().arcs()]

    return timed(learn)


def causal_learn_pc(rows: pd.DataFrame) -> tuple[Pairs, float]:
    from causallearn.search.ConstraintBased.PC import pc

    def learn() -> Pairs:
        graph = pc(rows.to_numpy(), 0.01, "gsq", show_progress=False).G.graph
        return [(rows.columns[i], rows.columns[j]) for i, j in np.argwhere(graph)]

    return timed(learn)


def bnlearn(method: str, rows: pd.DataFrame) -> tuple[Pairs, float]:
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(path := Path(folder) / "rows.csv", index=False)
        seconds, bic, *names = rscript(
            "bnlearn",
            f"""rows <- read.csv("{path.as_posix()}", colClasses = "factor")
            {method}(rows)
            seconds <- system.time(for (i in 1:5) found <- {method}(rows))[["elapsed"]] / 5
            family <- set.arc(set.arc(empty.graph(names(rows)), names(rows)[2], names(rows)[1]),
                              names(rows)[3], names(rows)[1])
            cat(seconds, score(family, rows, "bic", by.node = TRUE)[[1]], t(arcs(found)))""",
        )
    np.testing.assert_allclose(float(bic), _local_bic(rows), rtol=1e-6)
    return list(zip(names[::2], names[1::2], strict=True)), float(seconds)


def _local_bic(rows: pd.DataFrame) -> float:
    return Counts(rows.to_numpy(int)).local_bic(0, [1, 2])


def run() -> str:
    warm_up(everything=True)
    study = ss.NetworkStudy(network="alarm")
    truth = study.truth
    data = [
        pd.DataFrame(truth.sample(1000, np.random.default_rng(seed)), columns=truth.names)
        for seed in range(DATA_SETS)
    ]
    learners = {f"SampleScope {name}": partial(ours, name) for name in METHODS} | {
        "pgmpy hill climbing": pgmpy_hc,
        "pyAgrum hill climbing": pyagrum_hc,
        "causal-learn PC": causal_learn_pc,
        "bnlearn hc": partial(bnlearn, "hc"),
        "bnlearn mmpc": partial(bnlearn, "mmpc"),
    }
    lines, times = [], []
    for name, learn in learners.items():
        try:
            with (
                one_blas_thread(),
                warnings.catch_warnings(action="ignore"),
                contextlib.redirect_stdout(io.StringIO()),
            ):
                results = [learn(rows) for rows in data]
        except ImportError:
            continue
        scores = []
        for pairs, _ in results:
            found = pd.DataFrame(False, truth.names, truth.names)
            for one, other in pairs:
                found.loc[one, other] = found.loc[other, one] = True
            scores.append(f1(truth.skeleton, found.to_numpy()))
        times.append(seconds := np.median([s for _, s in results]))
        ratio = f"{seconds / times[0]:.3g}×"
        lines.append([name, duration(seconds), ratio, f"{np.mean(scores):.2f}"])
    return table(["Method", "Time", "Over the first", "F1"], lines)
