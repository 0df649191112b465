"""Settings together: exact against simulated, real sizes, and whole studies simulated apart."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import samplescope as ss
from designs.cases import COMBINATIONS, DESIGNS
from samplescope import designs as d
from samplescope.engine.trials import Experiment
from support import InProcess

HERE = {"executor": InProcess()}
TRIALS = 6000


def error(chance, *trials):
    return math.sqrt(chance * (1 - chance) * sum(1 / each for each in trials))


@pytest.mark.slow
@pytest.mark.parametrize("design", [*COMBINATIONS, *DESIGNS.values()], ids=repr)
def test_the_plan_has_its_power_and_the_test_its_size(design):
    plan = ss.plan(design, **HERE)
    found = ss.power(design, plan.n, trials=TRIALS, seed=1, **HERE)
    if plan.exact:
        assert found.simulated == pytest.approx(found.power, abs=4 * error(found.power, TRIALS))
        fewer = plan.n - design.sampling_unit.multiple_of
        assert design.exact_chance(fewer, "detected") < 0.8 <= found.power
    else:
        assert found.power > 0.8 - 4 * error(0.8, TRIALS, plan.trials)
    reach = 4 * error(design.alpha, TRIALS)
    assert found.size < design.alpha + reach
    is_conservative = getattr(design, "test", "") in ("exact", "fisher", "rank")
    assert is_conservative or found.size > design.alpha - reach


@pytest.mark.parametrize("design", COMBINATIONS, ids=repr)
def test_rows_depend_on_neither_the_batch_nor_the_way(design):
    experiment = Experiment(design, 3, design.metrics)
    for n in map(design.sampling_unit.allowed, (1, 7, 90)):
        whole = experiment.rows(n, range(300))
        assert experiment.rows(n, [299, 4, 256]) == [whole[t] for t in (299, 4, 256)]
        for trial in (0, 270):
            alone = experiment.trial(n, trial)[0].row
            assert alone["status"] == whole[trial]["status"]
            for name in design.metrics:
                assert alone[name] == pytest.approx(whole[trial][name], rel=1e-4)


def cluster_means(rng, clusters, mean):
    """People in clusters of 12 with an ICC of 0.1 and an SD of 10, of whom a fifth are lost."""
    people = mean + rng.normal(0, 10**0.5, (clusters, 1)) + rng.normal(0, 90**0.5, (clusters, 12))
    return np.ma.array(people, mask=rng.random(people.shape) < 0.2).mean(1).compressed()


def clustered_non_inferiority(rng):
    control, treated = cluster_means(rng, 12, 0), cluster_means(rng, 24, 0)
    return stats.ttest_ind(treated + 4, control, alternative="greater").pvalue < 0.025


def ancova_with_drop_out(rng):
    arm = np.repeat([0, 1], [10, 20])[rng.random(30) > 0.2]
    baseline = rng.normal(size=len(arm))
    outcome = 8 * arm + 7 * baseline + rng.normal(0, 51**0.5, len(arm))
    return sm.OLS(outcome, np.column_stack([arm, baseline, arm * 0 + 1])).fit().pvalues[0] < 0.05


def group_by_time(rng):
    means = np.repeat([[0, 0, 0], [0, 4, 8]], 15, 0)
    y = means + rng.normal(0, 60**0.5, (30, 1)) + rng.normal(0, 40**0.5, (30, 3))
    within = (y - y.mean(1, keepdims=True)).reshape(2, 15, 3)
    cells = within.mean(1, keepdims=True)
    ratio = (15 * ((cells - cells.mean(0)) ** 2).sum() / 2) / (((within - cells) ** 2).sum() / 56)
    return ratio > stats.f.isf(0.05, 2, 56)


def negative_binomial(rng):
    arm = np.repeat([0, 1], 60)
    y = rng.poisson(2 * 0.6**arm * rng.gamma(2, 0.5, 120))
    fit = sm.NegativeBinomial(y, sm.add_constant(arm)).fit(disp=0, warn_convergence=False)
    return abs(fit.tvalues[1]) * (118 / 120) ** 0.5 > stats.t.isf(0.025, 118)


def log_rank(rng):
    arm = np.repeat([0, 1], [40, 80])
    event = rng.exponential(12 / math.log(2) / 0.6**arm)
    end = np.minimum(36 - rng.uniform(0, 24, 120), rng.exponential(-12 / math.log(0.9), 120))
    return sm.duration.survdiff(np.minimum(event, end), event <= end, arm)[1] < 0.05


APART = {
    clustered_non_inferiority: (
        d.TwoMeans(
            difference=0,
            non_inferiority=4,
            alpha=0.025,
            allocation=2,
            dropout=0.2,
            cluster_size=12,
            icc=0.1,
        ),
        36,
    ),
    ancova_with_drop_out: (
        d.TwoMeans(difference=8, baseline_correlation=0.7, allocation=2, dropout=0.2),
        30,
    ),
    group_by_time: (d.RepeatedMeasures(means=[0, 0, 0], treated=[0, 4, 8], correlation=0.6), 30),
    negative_binomial: (d.TwoRates(control=2, rate_ratio=0.6, dispersion=0.5), 120),
    log_rank: (d.Survival(hazard_ratio=0.6, allocation=2, dropout=0.1, dropout_by=12), 120),
}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")  # statsmodels', where a dispersion is 0
@pytest.mark.parametrize("detects", APART)
def test_power_is_that_of_subjects_drawn_one_by_one_and_tested_by_other_code(detects):
    rng, trials = np.random.default_rng(0), 1500
    theirs = np.mean([detects(rng) for _ in range(trials)])
    ours = ss.power(*APART[detects], trials=TRIALS, **HERE).power
    assert ours == pytest.approx(theirs, abs=3.5 * error(ours, trials, TRIALS))


@pytest.mark.parametrize(
    ("design", "correlated"),
    [
        (d.TwoProportions(cluster_size=2, icc=0.3), 0.3 * 0.7),
        (d.TwoRates(control=2, dispersion=0.5, cluster_size=2, icc=0.3), None),
    ],
    ids=["shares", "counts"],
)
def test_the_icc_is_the_correlation_within_a_cluster(design, correlated):
    # The variance of a mean of two is (1 + ICC) / 2 of one subject's.
    rng, n = np.random.default_rng(0), 400_000
    pairs, singles = (design.replace(cluster_size=m).generate(n, rng).data for m in (2, 1))
    assert 2 * pairs.scatter[0, 0] / singles.scatter[0, 0] - 1 == pytest.approx(0.3, abs=0.03)
    assert not correlated or singles.scatter[0, 0] / (n / 2) == pytest.approx(correlated, rel=0.01)


def test_clustered_survival_times_have_the_icc():
    design = d.Survival(hazard_ratio=1, follow_up=1e6, cluster_size=2, icc=0.3)
    data = design.generate(100_000, np.random.default_rng(0)).data
    times = data.time[0, data.place[0].argsort()].reshape(-1, 2)
    assert np.corrcoef(times.T)[0, 1] == pytest.approx(0.3, abs=0.015)
