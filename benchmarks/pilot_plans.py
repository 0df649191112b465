"""A mixed model's trials against lmer, and ordinary pilots' plans against a plan that takes the
model to be true."""

import statistics
import time
from functools import partial

import numpy as np
import pandas as pd

import samplescope as ss
from benchmarks import release
from benchmarks.r import rscript
from benchmarks.release_worker import plan_a_pilot
from benchmarks.report import ROOT, duration, table, verdict
from samplescope.engine.trials import Experiment

BEFORE = "7c078a3"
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
ORDINARY = {
    "linear": "score",
    "tobit": "cost",
    "logistic": "cured",
    "probit": "cured",
    "poisson": "visits",
}
CLINIC = ROOT / "tests" / "reference" / "regression" / "clinic.csv"


def mixed_row(formula: str, slope_sd: float) -> list[str]:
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
    label = f"`{formula}`".replace("|", "\\|")
    return [
        label,
        duration(own),
        duration(theirs),
        f"{theirs / own:.0f}×",
        verdict(theirs >= 50 * own, "50×"),
    ]


def ordinary_rows() -> list[list[str]]:
    rows = []
    with (
        release.unpacked(BEFORE) as folder,
        release.worker(folder) as old,
        release.worker(ROOT) as new,
    ):
        for model, response in ORDINARY.items():
            call = partial(
                plan_a_pilot, CLINIC, f"{response} ~ age + log(dose) + male + arm", model
            )
            turns = [(new(call), old(call)) for _ in range(4)][1:]
            now, then = (statistics.median(turn[i][0] for turn in turns) for i in (0, 1))
            n = " and ".join(f"{turns[0][i][1]:,.0f}" for i in (0, 1))
            ratio = now / then
            rows.append(
                [
                    model,
                    n,
                    duration(now),
                    duration(then),
                    f"{ratio:.2f}×",
                    verdict(ratio <= 1.5, "1.5×"),
                ]
            )
    return rows


def run() -> str:
    try:
        mixed = [mixed_row(*each) for each in MIXED.items()]
    except ImportError:
        mixed = []
    against_lmer = table(["Model", "A trial", "`lmer`", "Ratio", "Target"], mixed)
    header = ["Model", "Mean n of each", "Plans", f"At {BEFORE}", "Ratio", "Target"]
    return f"{against_lmer}\n\n{table(header, ordinary_rows())}"
