"""Mixed, clustered and negative binomial fits, against lme4, lmerTest, clubSandwich and MASS."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

import samplescope as ss
from samplescope.families.regression.inference.analysis import analyse
from samplescope.families.regression.models.base import Coefficients
from samplescope.families.regression.models.binary import Logistic
from samplescope.families.regression.models.counts import NegativeBinomial
from samplescope.families.regression.pilot.fit_chart import fit_charts
from samplescope.numerics.censored.clipped import Clipped
from support import REFERENCE, reference

VISITS = pd.read_csv(REFERENCE / "regression" / "visits.csv")


@pytest.mark.parametrize(
    "case", reference("regression/grouped_fits.json"), ids=lambda c: c["formula"]
)
def test_fits_agree_with_r(case):
    cluster = "subject" if case["cluster"] else None
    fit = ss.fit(VISITS, formula=case["formula"], model=case["model"], cluster=cluster)
    table = fit.table()
    assert_allclose((table["estimate"] - case["estimates"]) / table["se"], 0, atol=1e-4)
    assert_allclose(table["se"], case["se"], rtol=1e-5)
    assert [fit.log_likelihood, fit.aic] == pytest.approx([case["log_likelihood"], case["aic"]])
    if "df" in case:
        assert_allclose(fit.df, case["df"], rtol=1e-3)
    if "theta" in case:
        assert fit.dispersion["theta"] == pytest.approx(case["theta"], rel=1e-5)
    if "sigma" in case:
        assert fit.sigma.item() == pytest.approx(case["sigma"], rel=1e-5)
        assert_allclose(np.ravel(fit.random_effects), case["random_effects"], 1e-4, 1e-6)
    assert json.dumps(fit.to_dict(), allow_nan=False)
    assert fit_charts(fit)
    assert fit.status in str(fit)


@pytest.mark.parametrize(
    "formula",
    [
        "score ~ scale(dose) + poly(week, 2) + (week | subject)",
        "falls ~ arm + offset(log(years))",
        "cbind(grown, seeds - grown) ~ relevel(arm, 'placebo')",
    ],
)
def test_new_rows_are_predicted_as_the_table_s_own_are_in_its_order(formula):
    fit = ss.fit(VISITS, formula=formula)
    assert_allclose(fit.predict(VISITS.tail(7)), fit.predict().tail(7))
    assert fit.sample(VISITS.tail(7)).notna().all(axis=None)


def test_clustered_errors_of_two_groups_are_welch_s_on_the_clusters_means():
    table = VISITS.groupby("subject").head(3).groupby("subject").filter(lambda rows: len(rows) == 3)
    means = table.groupby(["arm", "subject"])["score"].mean()
    welch = stats.ttest_ind(means["placebo"], means["drug"], equal_var=False)
    assert ss.fit(table, "score", "arm").table()["z"][1] == pytest.approx(welch.statistic)


@pytest.mark.parametrize(
    ("response", "model"),
    [
        *[("well", "logistic"), ("well", "probit"), ("cost", "tobit")],
        *[("falls", "poisson"), ("falls", "negative_binomial")],
    ],
)
def test_clustered_errors_of_any_model_are_near_the_jackknife_s(response, model):
    """With many clusters the two agree, but for terms of the order of 1 in their number."""
    table = pd.concat([VISITS.assign(subject=VISITS["subject"] + copy) for copy in "abcdefghij"])
    fit = ss.fit(table, response, ["arm", "week"], model=model)
    left_out = [
        ss.fit(table[table["subject"] != f"{subject}a"], response, ["arm", "week"], model=model)
        for subject in VISITS["subject"].unique()
    ]
    spread = np.std([each.table()["estimate"] for each in left_out], axis=0)
    # R's information for the negative binomial is the expected one, which the jackknife is not.
    tolerance = 0.1 if model == "negative_binomial" else 0.03
    assert_allclose(fit.table()["se"], spread * np.sqrt(fit.n_clusters - 1), rtol=tolerance)


def test_a_group_of_one_cluster_gets_no_standard_error():
    fit = ss.fit(VISITS.assign(lone=VISITS["subject"] == "P01"), "score", ["lone", "week"])
    assert fit.terms == ["week", "intercept"]
    assert "No standard error for 'lone': that needs two subjects" in " ".join(fit.notes)


def test_a_balanced_mixed_trial_is_the_t_test_on_its_subjects_slopes():
    fit = ss.fit(REFERENCE / "pilots" / "random_slopes.csv", formula="y ~ day + (day | subject)")
    rows = fit.study("day").generate(40, np.random.default_rng(0))
    estimate, variance, df = analyse(rows).model.inference
    slopes = np.polyfit(np.arange(6), rows.y.reshape(40, 6).T, 1)[0]
    assert estimate.item() / variance.item() ** 0.5 == pytest.approx(
        stats.ttest_1samp(slopes, 0).statistic, rel=1e-3
    )
    assert df == pytest.approx(39, rel=1e-2)


@pytest.mark.parametrize("mean", [0.5, 8, 3000])
def test_the_tv_of_negative_binomial_counts_is_half_the_sum_of_the_gaps(mean):
    counts, laws = np.arange(200_000), [(mean, 0.7), (1.1 * mean, 0.8)]
    p, q = (stats.nbinom.pmf(counts, s**-2, 1 / (1 + s**2 * m)) for m, s in laws)
    found = NegativeBinomial().tv(np.ones((1, 1)), *(Coefficients(np.log([m]), s) for m, s in laws))
    assert found == pytest.approx(np.abs(p - q).sum() / 2, rel=0.01)


def test_the_tv_of_shares_and_of_rows_with_their_own_limits_is_exact():
    p, q = (stats.binom.pmf(np.arange(13), 12, 1 / (1 + np.exp(-eta))) for eta in (0.2, -0.5))
    laws = Coefficients(np.array([0.2])), Coefficients(np.array([-0.5]))
    assert Logistic(np.array([12.0])).tv(np.ones((1, 1)), *laws) == pytest.approx(
        abs(p - q).sum() / 2
    )

    p, q = stats.norm(0.8, 1.1), stats.norm(1.1, 0.6)
    gaps = integrate.quad(lambda y: abs(p.pdf(y) - q.pdf(y)), 0, 2, limit=200)[0]
    gaps += abs(p.cdf(0) - q.cdf(0)) + abs(p.sf(2) - q.sf(2))
    assert Clipped(np.array([0.8]), 1.1, 0, 2).tv(np.array([1.1]), 0.6) == pytest.approx(gaps / 2)
