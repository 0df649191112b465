"""Studies whose rows must not change, so that saved runs can be continued.

`reference/frozen_rows.csv` is this script's output with commit e1272d4 on the path, whose trials
ran on NumPy and SciPy alone. It is never regenerated with later code.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd

import samplescope as ss
from samplescope.engine.trials import Experiment, run_batch

EVERY = ["mle", "truncated", "least_squares"]


def pilot(response, **limits):
    rng = np.random.default_rng(0)
    x, group, noise = rng.normal(size=150), rng.integers(3, size=150), rng.normal(size=(2, 150))
    y = np.clip(0.5 + x - 0.4 * group + noise[0], 0, limits.get("upper"))
    z = np.maximum(0.2 - x + 0.6 * noise[0] + noise[1], 0)
    table = pd.DataFrame({"x": x, "group": group, "y": y, "z": z})
    return ss.fit(table, response, ["x", "group"], categorical="group", **limits).study()


def scalar(**settings):
    return partial(ss.GenerativeStudy, **settings)


def full(**settings):
    return partial(ss.GenerativeStudy, **{"d": 3, "kappa": 100, "covariance": "full"} | settings)


def network(name, method="kl", **settings):
    settings |= {"network": name, "estimators": [method], "edge_rule": "threshold"}
    return partial(ss.NetworkStudy, **settings)


BOUNDED = [{"name": "mle", "max_kappa": 5}]
CASES = {  # name: the study, its sample sizes, and the trials at each
    "default": (scalar(), [1, 2, 6, 10, 14, 22, 350, 3000], 5),
    "every estimator": (scalar(estimators=EVERY), [8, 200], 2),
    "wide": (scalar(k=40, weights="random"), [60, 700], 2),
    "cauchy": (scalar(x_distribution="cauchy"), [12, 40, 2000], 3),
    "mixture": (scalar(x_distribution="mixture"), [12, 100, 2000], 3),
    "correlated": (scalar(x_distribution={"name": "correlated", "condition": 1e8}), [12, 300], 3),
    "sparse": (scalar(x_distribution="sparse"), [5, 20, 60, 300], 4),
    "constant": (scalar(x_distribution="constant", signal=-1, estimators=EVERY), [3, 200], 2),
    "negative bias": (scalar(bias=-6), [30, 600, 3000], 3),
    "never positive": (scalar(bias=-100), [50], 1),
    "strong signal": (scalar(signal=100, sigma=0.01), [15, 300], 2),
    "known sigma": (scalar(known_sigma=True, sigma=2), [3, 8, 200], 3),
    "linear": (scalar(activation="linear"), [3, 5, 200], 2),
    "linear known": (scalar(activation="linear", known_sigma=True), [3, 200], 2),
    "diagonal": (scalar(d=3, kappa=25, estimators=EVERY), [12, 200], 1),
    "diagonal bounded": (scalar(d=3, kappa=100, estimators=BOUNDED), [12, 200], 2),
    "layers": (scalar(layers=3, width=3), [15, 200], 2),
    "upper limit": (partial(pilot, "y", upper=1.5), [4, 12, 200], 3),
    "upper alone": (partial(pilot, "y", lower=None, upper=1.5), [12, 200], 2),
    "pilot": (partial(pilot, "y"), [12, 200], 2),
    "full": (full(), [4, 60, 500], 2),
    "full d=6": (full(d=6, kappa=1000), [400], 1),
    "full rare": (full(k=2, bias=-3), [600], 2),
    "full known": (full(known_sigma=True), [200], 2),
    "full linear": (full(activation="linear"), [6, 200], 1),
    "full bounded": (full(estimators=BOUNDED), [200], 2),
    "full cauchy": (full(x_distribution="cauchy"), [300], 2),
    "full layers": (full(layers=2), [300], 1),
    "full pilot": (partial(pilot, ["y", "z"]), [200], 2),
    "kl asia": (network("asia"), [20, 500], 2),
    "kl noisy": (network("survey", noise="huber", radius=10), [300], 1),
    "kl unpenalised": (network("cancer", penalty=0), [300], 2),
    "wasserstein": (network("survey", "wasserstein"), [200], 1),
}


def rows(name, more=1):
    """Return a case's rows, with every metric."""
    make, sizes, trials = CASES[name]
    study = make()
    experiment = Experiment(study, 0, study.metrics)
    found = [row for n in sizes for row in run_batch(experiment, n, range(more * trials)).rows]
    return pd.DataFrame(found)


if __name__ == "__main__":
    table = pd.concat({name: rows(name) for name in CASES}, names=["case"]).droplevel(1)
    table.to_csv(sys.stdout, float_format="%.9g")
