"""A mixed model's trials against a loop around lmer."""

import statistics
import time

import numpy as np
import pandas as pd

import samplescope as ss
from benchmarks.r import rscript
from benchmarks.report import peer_table
from samplescope.engine.trials import Experiment

SUBJECTS, DAYS, OUR_TRIALS, R_TRIALS = 50, 6, 4000, 100
LMER_LOOP = """
d <- expand.grid(day = 0:{days_1}, subject = factor(1:{subjects}))
cat(system.time(for (i in 1:{trials}) {{
  d$y <- 3 * rnorm({subjects})[d$subject] + rnorm(nrow(d)) +
    (0.3 + {slope_sd} * rnorm({subjects})[d$subject]) * d$day
  coef(summary(suppressWarnings(suppressMessages(lmer({formula}, d)))))
}})[["elapsed"]] / {trials})
"""
MIXED = {"y ~ day + (1 | subject)": 0, "y ~ day + (day | subject)": 0.8}


def mixed_row(formula: str, slope_sd: float) -> tuple[str, float, str, float]:
    rng, subject = np.random.default_rng(0), np.arange(SUBJECTS).repeat(DAYS)
    day, (level, slope) = np.tile(np.arange(DAYS), SUBJECTS), rng.normal(size=(2, SUBJECTS))
    y = 3 * level[subject] + (0.3 + slope_sd * slope[subject]) * day + rng.normal(size=len(day))
    pilot = pd.DataFrame({"subject": subject, "day": day, "y": y})
    experiment = Experiment(ss.fit(pilot, formula=formula).study("day", 0.3), 0)
    experiment.rows(SUBJECTS, range(10))
    sizes = {"subjects": SUBJECTS, "days_1": DAYS - 1, "trials": R_TRIALS}
    loop = LMER_LOOP.format(formula=formula, slope_sd=slope_sd, **sizes)

    def ours() -> float:
        start = time.perf_counter()
        rows = experiment.rows(SUBJECTS, range(OUR_TRIALS))
        assert all(row["status"] == "converged" for row in rows)
        return (time.perf_counter() - start) / OUR_TRIALS

    turns = [(ours(), float(rscript("lme4", loop)[0])) for _ in range(3)]
    own, theirs = map(statistics.median, zip(*turns, strict=True))
    return f"A trial of `{formula}`".replace("|", "\\|"), own, "R's `lmer`", theirs


def run() -> str:
    try:
        return peer_table([mixed_row(*each) for each in MIXED.items()])
    except ImportError:
        return "Skipped: R's lme4 is not installed."
