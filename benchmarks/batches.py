"""Processor time for 10,000 trials, beside MCPower's. It is a peer alone: pip install mcpower."""

import math
import statistics
import time

import samplescope as ss
from benchmarks.report import peer_table
from support import InProcess

TRIALS = 10_000


def peers():
    from mcpower import MCPower

    groups = MCPower("y = x").set_variable_type("x=binary").set_effects("x=0.5")
    logistic = MCPower("y = x", family="logit").set_baseline_probability(0.5).set_effects("x=0.405")
    clusters = MCPower("y ~ x + (1|c)", family="lme").set_variable_type("x=binary")
    clusters.set_effects("x=0.3").set_cluster(
        "c", ICC=0.05, n_clusters=20, cluster_level_vars=["x"]
    )
    # MCPower's effect is in units of the SD within a cluster.
    clustered = ss.designs.TwoMeans(difference=0.3, sd=0.95**-0.5, cluster_size=20, icc=0.05)
    return {
        "Two groups of 64": (ss.designs.TwoMeans(difference=0.5, sd=1), 128, groups, 128),
        "Logistic regression, n = 337": (ss.RegressionStudy(effect=0.405), 337, logistic, 337),
        "20 clusters of 20": (clustered, 20, clusters, 400),
    }


def ours(study, n) -> tuple[float, float]:
    start = time.process_time()
    found = ss.power(study, n, trials=TRIALS // 2, executor=InProcess())  # half are under the null
    return time.process_time() - start, found.simulated or found.power


def theirs(model, n) -> tuple[float, float]:
    start = time.process_time()
    found = model.find_power(
        n, n_sims=TRIALS, target_test="x", verbose=False, progress_callback=False
    )
    return time.process_time() - start, found["power_uncorrected"][0][0]


def run() -> str:
    try:
        cases = peers()
    except ImportError:
        return "Skipped: MCPower is not installed."
    rows = []
    for name, (study, n, model, subjects) in cases.items():
        turns = [(*ours(study, n), *theirs(model, subjects)) for _ in range(7)]
        own, power, other, their_power = map(statistics.median, zip(*turns, strict=True))
        # Its groups are drawn at random, which costs a few points of power with 20 clusters.
        assert -4 * math.sqrt(0.75 / TRIALS) < power - their_power < 0.06, (
            name,
            power,
            their_power,
        )
        rows.append((name, own, "MCPower", other))
    return peer_table(rows)
