"""What follows from a table when nothing is named: its model, its clusters and its response."""

import numpy as np
import pandas as pd
import pytest

import samplescope as ss
from samplescope.tables import read_table
from samplescope_dashboard.your_data.analysis import analyse_regression
from samplescope_dashboard.your_data.examples import spending
from samplescope_dashboard.your_data.shelf import File
from samplescope_dashboard.your_data.source import open_upload
from support import InProcess


def two_arms(**columns):
    rows = len(next(iter(columns.values())))
    return pd.DataFrame({"arm": np.repeat(["a", "b"], rows // 2), **columns})


def places(name, count, size=6):
    rng = np.random.default_rng(0)
    y = rng.normal(size=count).repeat(size) + rng.normal(size=count * size)
    return two_arms(**{name: np.arange(1, count + 1).repeat(size), "y": y})


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("pain", "linear"),
        ("PHQ9", "linear"),
        ("y", "negative_binomial"),
        ("pain days", "negative_binomial"),
    ],
)
def test_a_name_tells_a_score_from_a_count(name, model):
    assert ss.fit(two_arms(**{name: np.random.default_rng(0).poisson(6, 60)}), name).model == model


def test_a_bell_of_whole_numbers_is_no_count():
    y = np.random.default_rng(0).normal(14, 5, 400).round().clip(0)
    assert ss.fit(two_arms(y=y), "y").model != "negative_binomial"


def test_a_rating_is_not_censored_at_its_top():
    assert ss.fit(two_arms(y=[5, 5, 4, 5, 3, 5, 2, 5, 1, 5] * 6), "y").model == "linear"


def test_a_guessed_scale_for_the_effect_is_said_with_its_remedy():
    fit = ss.fit(two_arms(y=np.random.default_rng(0).poisson(2, 200)), "y")
    assert "the log of a rate ratio; for a plain difference, use model='linear'" in fit.assumption


@pytest.mark.parametrize(("name", "count"), [("school", 6), ("centre", 4), ("Plant", 12)])
def test_a_few_places_within_the_arms_are_clusters(name, count):
    table = places(name, count)
    assert ss.fit(table, "y").cluster == ss.fit(table, formula="y ~ arm").cluster == name


def test_a_few_places_that_have_both_arms_are_adjusted_for():
    table = places("school", 6).assign(arm=["a", "b"] * 18)
    assert (fit := ss.fit(table, "y")).cluster is None
    assert "school" in fit.terms


def test_an_id_that_is_written_once_holds_until_the_next():
    table = places("subject", 10)
    sparse = table.assign(subject=table["subject"].mask(table["subject"].duplicated()))
    pd.testing.assert_frame_equal(ss.fit(sparse, "y").table(), ss.fit(table, "y").table())


def test_subjects_as_covariates_have_no_plan_unless_rows_are_asked_for():
    table, formula = places("ID", 10).assign(arm=["a", "b"] * 30), "y ~ arm + factor(ID)"
    with pytest.raises(ss.SampleScopeError, match="only add rows to these same subjects"):
        ss.fit(table, formula=formula).study("arm")
    fit = ss.fit(table, formula=formula, cluster=None)
    assert fit.study("factor(ID)").subject == fit.study("ID").subject == "C(ID)"


def test_an_arm_with_no_events_is_refused_with_its_cause():
    table = two_arms(event=[1] * 6 + [0] * 74)
    with pytest.raises(ss.SampleScopeError, match=r"separation.*no pilot"):
        ss.fit(table, "event").study("arm", odds_ratio=0.5)
    shown = analyse_regression(read_table(table), {"response": "event"}, tested=True)
    assert shown.study is None
    assert "separation" in shown.about_plan


def test_a_9_is_a_code_among_yeses_and_noes_and_a_value_among_doses():
    with pytest.raises(ss.SampleScopeError, match="far from its other values"):
        ss.fit(two_arms(died=[9] + [0, 1, 0] * 13), "died")
    doses = two_arms(dose=[1, 3, 9] * 10, y=np.random.default_rng(0).normal(size=30))
    assert ss.fit(doses, "y").n_used == 30


def test_the_methods_give_what_a_reviewer_needs_to_check_them():
    table = places("subject", 12).assign(y=lambda t: t["y"].mask(t.index % 9 == 0))
    fit = ss.fit(table, formula="y ~ arm + (1 | subject)")
    study = fit.study("arm", effect=2)
    methods = ss.justify(study, precision=0.3, executor=InProcess()).methods
    assert f"residual standard deviation was {fit.sigma.item():.3g}" in methods
    assert f"random intercept was {fit.random_effects.iloc[0, 0] ** 0.5:.3g}" in methods
    assert "8 rows were incomplete" in methods
    assert "arm is a in 50% and b in 50% of rows" in methods


def test_a_design_s_column_is_not_guessed_to_be_the_response():
    table = pd.DataFrame({"len": np.linspace(4, 34, 60) ** 1.1, "supp": ["VC", "OJ"] * 30})
    assert open_upload(table.to_csv(index=False).encode(), {}).responses == ["len"]


def test_a_table_without_the_response_is_no_correction():
    file = File("bp.csv", b"", columns=["id", "arm", "age", "sbp"], choices={"response": ["sbp"]})
    assert file.is_corrected_by(["id", "arm", "sbp"])
    assert not file.is_corrected_by(["id", "arm", "age", "hba1c"])


@pytest.mark.parametrize("remarks", ["checked", pd.Series(["late", "moved"])])
def test_a_column_of_one_word_or_of_a_few_notes_changes_no_plan(remarks):
    def power(table):
        study = ss.fit(table, "spending").study("children")
        return ss.power(study, 100, trials=50, executor=InProcess()).to_dict()

    assert power(spending().assign(remarks=remarks)) == power(spending())


def test_a_column_of_one_word_is_no_term_to_test():
    with pytest.raises(ss.SampleScopeError, match="income"):
        ss.fit(spending().assign(remarks="checked"), "spending").study("remarks")
