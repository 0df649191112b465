"""The textbook designs of reference/designs.json, as a user would state them."""

import json

from samplescope import designs as d
from support import REFERENCE

REFERENCES = {case["id"]: case for case in json.loads((REFERENCE / "designs.json").read_text())}
SLOPES = {
    "difference": 1.5,
    "times": [0, 0.5, 1, 1.5, 2],
    "intercept_sd": 7,
    "slope_sd": 3,
    "sd": 4,
}
DESIGNS = {
    "t_one_a": d.OneMean(difference=5, sd=10),
    "t_paired_a": d.PairedMeans(difference=3, sd=8, correlation=0.7),
    "t_two_equal": d.TwoMeans(difference=5, sd=10),
    "welch_a": d.TwoMeans(difference=5, sd=5, treated_sd=15),
    "welch_b": d.TwoMeans(difference=7, sd=12, treated_sd=6, allocation=3),
    "mann_whitney_a": d.TwoMeans(difference=0.5, sd=1, test="rank"),
    "prop_one_small": d.OneProportion(proportion=0.8, null=0.65, alternative="greater"),
    "prop_one_rare": d.OneProportion(proportion=0.03, null=0.01, alternative="greater"),
    "prop_two": d.TwoProportions(control=0.5, treated=0.65),
    "prop_two_fisher": d.TwoProportions(control=0.2, treated=0.7, test="fisher"),
    "mcnemar_a": d.PairedProportions(yes_no=0.2, no_yes=0.1),
    "mcnemar_b": d.PairedProportions(yes_no=0.08, no_yes=0.32, test="exact", alternative="greater"),
    "chisq_fit": d.GoodnessOfFit(shares=[0.35, 0.25, 0.2, 0.2]),
    "chisq_table": d.ContingencyTable(shares=[[0.5, 0.3, 0.2], [0.35, 0.35, 0.3]]),
    "correlation_a": d.Correlation(correlation=0.3),
    "anova_one_a": d.Anova(means=[10, 12, 15], sd=6),
    "anova_2x2_interaction": d.FactorialAnova(means=[[50, 50], [50, 55]], sd=10),
    "anova_2x2_main": d.FactorialAnova(means=[[50, 53], [54, 59]], sd=10, tested="rows"),
    "ancova_a": d.TwoMeans(difference=5, sd=10, baseline_correlation=0.6),
    "repeated_within": d.RepeatedMeasures(means=[0, 2, 4, 5], sd=10, correlation=0.5),
    "repeated_mixed": d.RepeatedMeasures(means=[0, 0, 0], treated=[0, 2.5, 5], correlation=0.6),
    "r2_overall": d.RSquared(r_squared=0.1, predictors=5, fixed_predictors=True),
    "r2_increase": d.RSquared(r_squared=0.25, null=0.2, predictors=5, added=1),
    "noninf_props": d.TwoProportions(control=0.85, treated=0.85, non_inferiority=0.1, alpha=0.025),
    "equiv_means": d.TwoMeans(difference=1, sd=10, equivalence=5),
    "negbin_a": d.TwoRates(control=0.8, rate_ratio=0.7, dispersion=0.7, follow_up=0.75),
    "logrank_a": d.Survival(
        median=12, hazard_ratio=0.7, accrual=24, follow_up=12, dropout=0.05, dropout_by=12
    ),
    "cluster_means_a": d.TwoMeans(difference=0.3, sd=1, cluster_size=20, icc=0.05),
    "cluster_props_a": d.TwoProportions(control=0.3, treated=0.2, cluster_size=50, icc=0.02),
    "slopes_a": d.Slopes(**SLOPES),
    "slopes_dropout": d.Slopes(**SLOPES, dropout=0.25),
    "precision_mean": d.OneMean(sd=15),
    "precision_survey": d.OneProportion(proportion=0.5),
    "precision_finite": d.OneProportion(proportion=0.1, population=2000),
}


def aim(name):
    """Return the keywords of `plan` for a case that asks for n."""
    target = REFERENCES[name]["target"]
    if "power" in target:
        return {"power": target["power"]}
    rate = target.get("chance", 0.9)
    return {"metric": "half_width", "at_most": target["half_width"], "success_rate": rate}


def published_n(name):
    """Return the n of the usual tool, in the design's own unit."""
    case = REFERENCES[name]
    sizes = case["target"].get("power_at", case["answer"])
    return sum(sizes.get("clusters_per_group", [sizes["n_total"]]))


def right_n(name):
    """Return the n that the exact or the simulated check gives, where it gives another."""
    check = REFERENCES[name]["check"]
    if "exact_stable_n" in check:
        return check["exact_stable_n"] * DESIGNS[name].arms
    return check.get("n_total_implied_by_simulation", published_n(name))


CLUSTERS = {"cluster_size": 12, "icc": 0.1}
MIXED = {"allocation": 2, "dropout": 0.2}
COMBINATIONS = [
    d.OneMean(difference=-4, dropout=0.3, alternative="less"),
    d.OneMean(difference=1, equivalence=4, **CLUSTERS),
    d.PairedMeans(difference=0, non_inferiority=3, dropout=0.1, **CLUSTERS),
    d.TwoMeans(difference=25, dropout=0.4),
    d.TwoMeans(treated_sd=4, **MIXED),
    d.TwoMeans(treated_sd=14, test="welch", difference=-1, equivalence=8, **MIXED),
    d.TwoMeans(difference=12, baseline_correlation=0.7, **MIXED),
    d.TwoMeans(treated_sd=20, baseline_correlation=0.5, allocation=0.5),
    d.TwoMeans(difference=0, non_inferiority=4, alpha=0.025, **MIXED, **CLUSTERS),
    d.TwoMeans(baseline_correlation=0.5, **CLUSTERS),
    d.TwoMeans(test="rank", difference=1, non_inferiority=4, alternative="less", **MIXED),
    d.TwoMeans(test="rank", difference=3, **CLUSTERS),
    d.OneProportion(proportion=0.1, null=0.2, dropout=0.25),
    d.OneProportion(proportion=0.3, null=0.2, population=300, test="chi_square"),
    d.OneProportion(proportion=0.5, null=0.5, equivalence=0.1, population=500),
    d.OneProportion(proportion=0.5, null=0.4, **CLUSTERS),
    d.TwoProportions(test="fisher", allocation=3),
    d.TwoProportions(control=0.4, treated=0.42, equivalence=0.15, allocation=1.5),
    d.TwoProportions(control=0.1, treated=0.1, non_inferiority=0.05, alternative="less", **MIXED),
    d.TwoProportions(control=0.8, treated=0.8, non_inferiority=0.1, **MIXED, **CLUSTERS),
    d.ABTest(lift=0.04),
    d.ABTest(lift=0, non_inferiority=0.1, allocation=0.25),
    d.PairedProportions(yes_no=0.1, no_yes=0.1, non_inferiority=0.08),
    d.PairedProportions(yes_no=0.1, no_yes=0.12, equivalence=0.1),
    d.PairedProportions(test="exact", dropout=0.2),
    d.GoodnessOfFit(shares=[0.5, 0.3, 0.2], null=[0.6, 0.3, 0.1]),
    d.GoodnessOfFit(shares=[20, 20, 20, 15, 15, 10], dropout=0.1),
    d.ContingencyTable(**MIXED),
    d.Anova(means=[0, 5, 15, 20], baseline_correlation=0.6),
    d.Anova(means=[0, 5, 6], dropout=0.2, **CLUSTERS),
    d.FactorialAnova(means=[[0, 2, 9], [3, 5, 7]], tested="columns", baseline_correlation=0.4),
    d.RepeatedMeasures(means=[0, 1, 2], treated=[3, 5, 9], tested="group", **MIXED),
    d.RepeatedMeasures(means=[0, 1, 2], treated=[3, 5, 9], tested="time", **CLUSTERS),
    d.Slopes(difference=4, dropout=0.4, allocation=2),
    d.Slopes(difference=0, non_inferiority=2, times=[3, 5], dropout=0.3),
    d.Slopes(dropout=0.1, **CLUSTERS),
    d.Correlation(correlation=0.8, null=0.6, dropout=0.2),
    d.Correlation(correlation=0.05, equivalence=0.2),
    d.RSquared(r_squared=0.5, null=0.3, predictors=8, added=3, dropout=0.15),
    d.TwoRates(control=2, rate_ratio=1.3, **MIXED),
    d.TwoRates(control=3, rate_ratio=1, dispersion=1, non_inferiority=1.5, **MIXED),
    d.TwoRates(dispersion=0.5, **MIXED, **CLUSTERS),
    d.Survival(hazard_ratio=1, non_inferiority=1.5, **MIXED),
    d.Survival(hazard_ratio=1, equivalence=1.5, accrual=0),
    d.Survival(hazard_ratio=0.6, **MIXED, **CLUSTERS),
]
"""Settings together, as no textbook has them."""
