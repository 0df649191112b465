"""Each test and each law, against SciPy's or statsmodels' on the same numbers."""

import itertools

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats import proportion

import samplescope as ss
from samplescope import designs as d
from samplescope.families.designs.shared.counts import hypergeometric_tail
from samplescope.families.designs.shared.moments import GroupMeans, Moments
from samplescope.families.designs.shared.patterns import differences
from samplescope.families.designs.shared.proportions import Yeses
from support import InProcess


def drawn(design, n):
    data = design.generate(n, np.random.default_rng(1)).data
    return data, design.analyse(data)


def test_t_welch_f_and_ancova_from_sums():
    rng = np.random.default_rng(0)
    groups = [rng.normal(i, 1 + i, (n, 2)) for i, n in enumerate((9, 14, 6))]
    plain = GroupMeans.fit(Moments.of([each[None, :, :1] for each in groups[:2]]))
    for is_welch in (False, True):
        theirs = stats.ttest_ind(groups[1][:, 0], groups[0][:, 0], equal_var=not is_welch)
        ours = plain.t_test([-1, 1], is_welch)
        assert 2 * ours.p_value(0, 1) == pytest.approx(theirs.pvalue)
        assert np.ravel(ours.interval(0.1)[1:]) == pytest.approx(theirs.confidence_interval(0.9))
    rows, dummies = np.vstack(groups), np.eye(3).repeat([9, 14, 6], 0)
    fit = sm.OLS(rows[:, 0], np.column_stack([dummies, rows[:, 1]])).fit()
    adjusted = GroupMeans.fit(Moments.of([each[None] for each in groups]), adjusts=True)
    theirs = fit.f_test(np.column_stack([differences(3), [0, 0]])).pvalue
    assert adjusted.f_test(differences(3)).p_value(0, 1) == pytest.approx(theirs)


@pytest.mark.parametrize(("n", "method"), [(9, "exact"), (72, "exact"), (150, "asymptotic")])
def test_the_rank_sum_test(n, method):
    data, found = drawn(d.TwoMeans(test="rank", dropout=0.05, allocation=2), n)
    control, treated = (each[np.isfinite(each)] for each in data)
    for side, name in [(1, "greater"), (-1, "less")]:
        theirs = stats.mannwhitneyu(treated - 3, control, False, name, method=method).pvalue
        assert found.p_value(3, side) == pytest.approx(theirs)


@pytest.mark.parametrize("null", [0, -0.1, 0.25])
@pytest.mark.parametrize("yes", [(7, 31), (1, 59), (19, 12)])
def test_the_score_test_of_two_proportions(null, yes):
    found = d.TwoProportions().analyse(Yeses(np.array([[20.0, 60]]), np.array([yes], float)))
    # The likeliest shares that differ by the null, by search.
    control = np.linspace(max(0, -null), min(1, 1 - null), 400_001)[1:-1]
    heights = stats.binom.logpmf(yes[0], 20, control) + stats.binom.logpmf(
        yes[1], 60, control + null
    )
    shares = control[heights.argmax()] + np.array([0, null])
    z = (yes[1] / 60 - yes[0] / 20 - null) / np.sqrt((shares * (1 - shares) / [20, 60]).sum())
    assert found.p_value(null, 1) == pytest.approx(stats.norm.sf(z), rel=1e-3)
    theirs = proportion.confint_proportions_2indep(yes[1], 60, yes[0], 20, method="agresti-caffo")
    assert np.ravel(found.interval(0.05)[1:]) == pytest.approx(theirs)


def test_hypergeometric_tails():
    for total, drawn_, marked in [(10, 4, 7), (50, 50, 3), (9, 0, 2), (200_000, 90_000, 4000)]:
        law = stats.hypergeom(total, marked, drawn_)
        counts = np.round(np.arange(-6, 7) * max(marked**0.5 / 2, 1) + drawn_ * marked / total)
        for side, theirs in [(1, law.sf(counts - 1)), (-1, law.cdf(counts))]:
            ours = hypergeometric_tail(counts, np.array(drawn_), marked, total, side)
            assert ours == pytest.approx(theirs, rel=1e-6, abs=1e-15)


def test_the_log_rank_test_and_coxs_interval():
    (time, event, arm, _), found = drawn(d.Survival(allocation=2, dropout=0.2), 90)
    theirs = sm.duration.survdiff(time[0], event[0], arm[0])[1]
    assert 2 * min(found.p_value(0, 1), found.p_value(0, -1)) == pytest.approx(theirs)
    cox = sm.PHReg(time[0], 1.0 * arm.T, event[0]).fit()
    assert np.ravel(found.interval(0.05)) == pytest.approx([*cox.params, *cox.conf_int()[0]])


def test_the_negative_binomial_error():
    design, rng = d.TwoRates(control=3, dispersion=0.8), np.random.default_rng(0)
    y, arm = rng.negative_binomial(1.2, 0.3, 100), np.repeat([0, 1], 50)
    exceeding = (y[:, None] > np.arange(y.max() + 3)).sum(0)
    data = type(drawn(design, 100)[0])(
        np.full((1, 2), 50.0), y.reshape(1, 2, 50).mean(2), exceeding[None]
    )
    estimate, low, _ = design.analyse(data).interval(0.05)
    fit = sm.NegativeBinomial(y, sm.add_constant(arm)).fit(disp=0, gtol=1e-9)
    reach = stats.t.isf(0.025, 98) * fit.bse[1] * (100 / 98) ** 0.5
    assert [*estimate, *(estimate - low)] == pytest.approx([fit.params[1], reach], rel=1e-4)


@pytest.mark.parametrize(
    ("n", "effect", "alpha"), [(2, 12, 0.05), (3, 9, 0.001), (10**7, 1e-3, 1e-6)]
)
def test_the_power_of_t_at_the_extremes(n, effect, alpha):
    design = d.OneMean(difference=effect, sd=1, alpha=alpha, alternative="greater")
    theirs = stats.nct.sf(stats.t.isf(alpha, n - 1), n - 1, effect * n**0.5)
    assert design.exact_chance(n, "detected") == pytest.approx(theirs, abs=1e-5)


@pytest.mark.parametrize("each", [6, 15, 40])
def test_power_with_drop_out_is_its_average_over_who_is_left(each):
    def power(sizes):
        df, shift = sum(sizes) - 2, 0.9 / np.sqrt(np.sum(1 / np.array(sizes)))
        return stats.ncf.sf(stats.f.isf(0.05, 1, df), 1, df, shift**2) if df else 0

    pairs = itertools.product(range(1, each + 1), repeat=2)
    theirs = sum(stats.binom.pmf(sizes, each, 0.8).prod() * power(sizes) for sizes in pairs)
    ours = d.TwoMeans(difference=9, dropout=0.2).exact_chance(2 * each, "detected")
    assert ours == pytest.approx(theirs, abs=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_a_saw_toothed_answer_follows_the_last_miss(seed):
    rng = np.random.default_rng(seed)
    null, rate = rng.choice([0.02, 0.1, 0.3, 0.5]), rng.choice([0.5, 0.8, 0.95])
    truth = null + rng.uniform(0.15, 0.5) * (null * (1 - null)) ** 0.5
    design = d.OneProportion(proportion=truth, null=null, alternative="greater")
    n = np.arange(1, 3000)
    powers = stats.binom.sf(stats.binom.isf(0.05, n, null), n, truth)
    assert ss.plan(design, power=rate, executor=InProcess()).n == n[powers < rate].max() + 1
    two = d.TwoProportions(
        control=null, treated=truth + 0.1, test=["fisher", "chi_square"][seed % 2]
    )
    found = ss.plan(two, power=rate, executor=InProcess()).n
    assert two.exact_chance(found - 2, "detected") < rate
    assert min(two.exact_chance(m, "detected") for m in range(found, 2 * found, 2)) >= rate
