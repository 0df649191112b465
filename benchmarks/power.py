"""The published logistic plan, against as many trials of other tools' glm in a loop."""

import statistics
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import statsmodels.api as sm
from scipy.special import expit

import samplescope as ss
from benchmarks.r import rscript
from benchmarks.report import peer_table

EFFECT, POWER = np.log(1.5), 0.95
R_LOOP = """
sizes <- c({sizes})
seconds <- system.time(found <- vapply(sizes, function(n) {{
  x <- rnorm(n)
  y <- rbinom(n, 1, plogis({effect} * x))
  suppressWarnings(summary(glm(y ~ x, family = binomial))$coefficients[2, 4] < 0.05)
}}, TRUE))[["elapsed"]]
cat(seconds, mean(found))
"""


def ours() -> tuple[float, ss.Plan]:
    with ThreadPoolExecutor(1) as one_core:
        start = time.perf_counter()
        plan = ss.plan(ss.RegressionStudy(effect=EFFECT), power=POWER, executor=one_core)
        return time.perf_counter() - start, plan


def by_statsmodels(sizes) -> tuple[float, float]:
    rng, found, start = np.random.default_rng(0), [], time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        for n in sizes:
            x = rng.standard_normal(n)
            y = (rng.random(n) < expit(EFFECT * x)).astype(float)
            fit = sm.GLM(y, sm.add_constant(x), sm.families.Binomial()).fit()
            found.append(fit.pvalues[1] < 0.05)
    return time.perf_counter() - start, float(np.mean(found))


def by_r(sizes) -> list[float]:
    code = R_LOOP.format(sizes=",\n".join(map(str, sizes)), effect=EFFECT)
    return list(map(float, rscript("stats", code)))


def run() -> str:
    _, plan = ours()
    sizes, share = plan.rows["n"].tolist(), plan.rows["detected"].mean()
    rows = []
    for name, peer in {"statsmodels' `GLM`": by_statsmodels, "R's `glm`": by_r}.items():
        try:
            turns = [(ours()[0], *peer(sizes)) for _ in range(3)]
        except ImportError:
            continue
        own, theirs, their_share = map(statistics.median, zip(*turns, strict=True))
        assert abs(share - their_share) < 4 * np.sqrt(2 * share * (1 - share) / len(sizes))
        rows.append((f"A plan of {len(sizes):,} trials", own, name, theirs))
    return peer_table(rows)
