import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import samplescope as ss
from samplescope.families.regression.pilot.fit_chart import fit_charts


@pytest.fixture
def lab():
    """Two instruments with limits of 0.5 and 1.5, both of which saturate at 4."""
    rng = np.random.default_rng(0)
    x, lod = rng.standard_normal(300), rng.choice([0.5, 1.5], 300, p=[0.7, 0.3])
    truth = 1.5 + x + rng.standard_normal(300)
    side = np.select([truth < lod, truth > 4], [-1, 1])
    return pd.DataFrame({"y": truth.clip(lod, 4), "x": x, "lod": lod, "side": side})


def maximum(lab):
    def loss(theta):
        law = stats.norm(theta[0] + theta[1] * lab["x"], np.exp(theta[2]))
        parts = [law.logcdf(lab["y"]), law.logpdf(lab["y"]), law.logsf(lab["y"])]
        return -np.choose(lab["side"] + 1, parts).sum()

    return optimize.minimize(loss, [1, 1, 0], method="BFGS", jac="3-point")


def written(lab, below):
    cells = np.choose(lab["side"] + 1, [below, lab["y"].map(repr), "> 4"])
    return lab[["x", "lod"]].assign(y=cells)


def flagged(lab, *flags):
    return lab[["x", "y"]].assign(flag=np.take(flags, lab["side"] + 1))


WAYS = {
    "limits in the cells": lambda t: (
        written(t, "<" + t["lod"].astype(str)).drop(columns="lod"),
        {},
    ),
    "ND and a column of limits": lambda t: (written(t, "n.d."), {"lower": "lod"}),
    "a column of limits": lambda t: (t.drop(columns="side"), {"lower": "lod", "upper": 4}),
    "signs as flags": lambda t: (flagged(t, "<", "", ">"), {"censored": "flag"}),
    "-1, 0 and 1": lambda t: (flagged(t, -1, 0, 1), {"censored": "flag"}),
    "a qualifier": lambda t: (written(t, t["lod"].astype(str) + " U"), {"covariates": "x"}),
    "ND with its limit": lambda t: (
        written(t, t["lod"].map("ND ({})".format)),
        {"covariates": "x"},
    ),
    "in words": lambda t: (written(t, t["lod"].map("less than {}".format)), {"covariates": "x"}),
    "half the limit, flagged": lambda t: (
        flagged(t, "<", "", ">").assign(y=t["y"].mask(t["side"] < 0, t["lod"] / 2), lod=t["lod"]),
        {"censored": "flag", "lower": "lod"},
    ),
    "one flag for both ends": lambda t: (flagged(t, 1, 0, 1), {"censored": "flag", "upper": 4}),
    "detected or not": lambda t: (
        flagged(t, "N", "Y", "Y").rename(columns={"flag": "DETECT_FLAG"}),
        {"censored": "DETECT_FLAG", "upper": 4},
    ),
    "yes and no": lambda t: (flagged(t, "Yes", "no", "no"), {"censored": "flag", "upper": 4}),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_writing_limits_gives_the_maximum_likelihood(lab, way):
    table, options = WAYS[way](lab)
    fit, best = ss.fit(table.to_csv(index=False).encode(), "y", **options), maximum(lab)
    assert_allclose([*fit.coefficients["y"], np.log(fit.sigma["y"])], best.x, atol=1e-5)
    assert fit.log_likelihood == pytest.approx(-best.fun)
    assert list(fit.censored.loc["y"]) == [(lab["side"] == s).sum() for s in (-1, 1)]
    assert "differs by row, from 0.5 to 1.5" in " ".join(fit.notes)
    assert fit.assumption.endswith("y is censored at each row's own limits.")
    assert not any(note.startswith("Warning") for note in fit.notes)


def test_predictions_can_assume_the_other_limit(lab):
    fit = ss.fit(flagged(lab, "<", "", ">"), "y", lower=1.5, censored="flag")
    assert fit.sample()["y"].min() == 1.5


def test_the_picture_compares_rows_at_the_highest_limit(lab):
    bins = fit_charts(ss.fit(lab, "y", ["x"], "lod", 4))["y"].table
    assert bins["observed"].iloc[0] == pytest.approx((lab["y"] <= 1.5).mean())
    assert (~bins["observed"].between(bins["simulated low"], bins["simulated high"])).sum() <= 3


def test_limits_by_row_work_for_several_responses(lab):
    """Shifting each row's limit to 0 by a covariate's known weight leaves the same likelihood."""
    noise = np.random.default_rng(1).standard_normal(len(lab))
    table = lab.assign(z=np.maximum(0.5 * lab["y"] + noise, 0))
    by_row = ss.fit(table, ["y", "z"], ["x"], ["lod", 0])
    with_lod = ss.fit(table.assign(copy=table["lod"]), ["y", "z"], ["x", "copy"], ["lod", 0])
    shifted = ss.fit(table.assign(y=table["y"] - table["lod"]), ["y", "z"], ["x", "lod"])
    assert with_lod.log_likelihood == pytest.approx(shifted.log_likelihood, abs=0.01)
    assert_allclose(with_lod.coefficients["y"], shifted.coefficients["y"] + [0, 0, 1], atol=1e-3)
    assert by_row.log_likelihood <= with_lod.log_likelihood


@pytest.mark.parametrize("limit", [0.05, 0.7, np.float32(0.7)])  # one rounds up, and one down
@pytest.mark.parametrize("save", [lambda t: t, lambda t: t.to_csv(float_format="%.9g").encode()])
def test_a_float32_value_equals_its_limit(lab, limit, save):
    table = lab[["x"]].assign(y=(lab["y"] - 1.5).clip(lower=limit))
    fit = ss.fit(save(table.astype(np.float32)), "y", lower=limit)
    assert fit.censored.loc["y", "lower"] == (table["y"] == table["y"].min()).sum() > 100


def test_a_pile_of_ties_between_the_ends_gets_a_warning(lab):
    (warning,) = ss.fit(lab, "y", ["x"], 0.5, 4).notes
    assert f"{(lab['y'] == 1.5).sum()} rows of 'y' tie at 1.5" in warning


@pytest.mark.parametrize(
    ("cell", "role", "options", "message"),
    [
        ("ND", "y", {}, r"row 3, but does not say at what limit\. Use lower="),
        ("<0.5", "x", {}, "a censored value, which only a response may hold"),
        ("maybe", "side", {"censored": "side"}, "does not say whether the row is censored"),
        (1, "x", {"lower": "0,5"}, "must be a number such as 2.5, none, or the name of a column"),
    ],
)
def test_what_cannot_be_fitted_is_named_and_never_told_to_be_emptied(
    lab, cell, role, options, message
):
    table = lab.astype({role: object})
    table.loc[3, role] = cell
    with pytest.raises(ss.SampleScopeError, match=message) as error:
        ss.fit(table, "y", ["x"], **options)
    assert "empty" not in str(error.value)


def test_a_zero_for_a_non_detect_is_warned_of_and_a_given_limit_replaces_it(lab):
    lab = lab[lab["lod"] == 0.5]
    table = flagged(lab, "<", "", ">").assign(y=lab["y"].mask(lab["side"] < 0, 0))
    assert "If 0 stands for a non-detect" in " ".join(ss.fit(table, "y", censored="flag").notes)
    fit = ss.fit(table, "y", lower=0.5, censored="flag")
    assert fit.log_likelihood == pytest.approx(-maximum(lab).fun)


def test_a_flag_that_looks_reversed_is_warned_of(lab):
    fit = ss.fit(flagged(lab, "no", "yes", "yes"), "y", censored="flag")
    assert "the other way round" in " ".join(fit.notes)


def test_choosing_the_higher_of_the_cells_limits_leaves_the_fit_alone(lab):
    fit = ss.fit(written(lab, "<" + lab["lod"].astype(str)), "y", "x", lower=1.5)
    assert fit.log_likelihood == pytest.approx(-maximum(lab).fun)
    assert "assume 1.5 for all" in " ".join(fit.notes)


def test_an_unknown_word_for_a_non_detect_is_not_simply_to_be_dropped(lab):
    with pytest.raises(ss.SampleScopeError, match="If it is a non-detect, write <"):
        ss.fit(written(lab, "trace"), "y", "x")


@pytest.mark.parametrize("way", WAYS)
def test_simulated_rows_keep_their_own_limits(lab, way):
    table, options = WAYS[way](lab)
    study = ss.fit(table.to_csv(index=False).encode(), "y", **options).study("x")
    y = study.generate(100_000, np.random.default_rng(0)).y
    for limit in (0.5, 1.5, 4):
        share = (lab["y"] == limit).mean()
        assert abs((y == limit).mean() - share) < 3 * np.sqrt(share * (1 - share) / len(lab))


@pytest.mark.parametrize(("left", "of"), [("log(y)", np.log), ("I(-y)", np.negative)])
def test_a_function_of_a_censored_response_is_censored_at_that_function_of_the_limit(lab, left, of):
    fit = ss.fit(written(lab, "<" + lab["lod"].astype(str)), formula=f"{left} ~ x")
    turned = lab.assign(y=of(lab["y"]), side=lab["side"] * (-1 if of is np.negative else 1))
    assert fit.log_likelihood == pytest.approx(-maximum(turned).fun)


def test_a_comparison_with_a_censored_response_must_be_settled_by_its_limits(lab):
    table = written(lab, "<" + lab["lod"].astype(str))
    known, clean = (ss.fit(each, formula="y > 2 ~ x") for each in (table, lab))
    assert_allclose(known.coefficients, clean.coefficients)
    with pytest.raises(ss.SampleScopeError, match=r"y > 1 is not known in row \d+"):
        ss.fit(table, formula="y > 1 ~ x")
