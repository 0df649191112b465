"""A plan from a pilot says what could mislead in it."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import samplescope as ss
from samplescope.cli import main
from support import InProcess


@pytest.fixture(scope="module")
def pilot():
    rng, n = np.random.default_rng(0), 150
    arm, age = rng.choice(["drug", "placebo"], n), rng.uniform(20, 70, n)
    table = pd.DataFrame({"arm": arm, "age": age, "site": rng.choice(["east", "north"], n)})
    table["bp"] = 120 + 8 * (arm == "placebo") + rng.normal(0, 10, n)
    table["falls"] = rng.negative_binomial(1, 0.25, n)
    table["well"] = np.where(rng.random(n) < np.where(arm == "drug", 0.8, 0.3), "yes", "no")
    return table


def plan(table, formula, model, term="arm", effect=None):
    study = ss.fit(table, formula=formula, model=model).study(term, effect)
    return ss.plan(study, power=0.8, precision=0.1, executor=InProcess())


def test_a_plain_effect_says_its_direction_and_needs_no_caution(pilot):
    found = plan(pilot, "bp ~ arm + age", "linear")
    assert "for arm (placebo against drug; as fitted)" in found.sentence
    assert found.caveats == []


@pytest.mark.parametrize(
    ("formula", "term", "where", "others"),
    [
        ("bp ~ arm * site", "arm", "placebo against drug, where site is east", "arm:site"),
        ("bp ~ arm * log(age)", "arm", "placebo against drug, where log(age) is 0", "arm:log(age)"),
        ("bp ~ age + I(age^2)", "age", "", "I(age^2)"),
        ("bp ~ age + I(age^2)", "I(age^2)", "", ""),
        ("bp ~ arm * site", "arm:site", "", ""),
    ],
)
def test_a_part_of_an_effect_is_not_passed_off_as_the_whole(pilot, formula, term, where, others):
    study = ss.fit(pilot, formula=formula, model="linear").study(term)
    assert study.qualifier == where
    said = [f"also has {others}." in each for each in study.cautions("detected", 100)]
    assert said == [True] * bool(others)


def test_a_rare_level_is_named_with_the_share_of_fits_that_it_fails(pilot):
    rare = pilot.assign(site=["west", *pilot["site"][1:]])
    found = plan(rare, "bp ~ arm + site", "linear", effect=20)
    expected = (1 - 1 / 150) ** found.n
    assert f"has site = west. {expected:.0%} of studies" in found.finding
    assert found.failed == pytest.approx(expected, abs=0.06)
    assert "do not determine every weight" in found.finding


def test_overdispersion_gives_its_larger_n_in_the_answer_and_the_methods(pilot, tmp_path):
    means = pilot.groupby("arm")["falls"].transform("mean")
    dispersion = ((pilot["falls"] - means) ** 2 / means).sum() / 148
    study = ss.fit(pilot, formula="falls ~ arm", model="poisson").study("arm", 0.6)
    found = ss.justify(study, precision=0.1, executor=InProcess())
    needs = f"it needs about {round(dispersion * found.plan.n)} samples"
    assert found.to_html().count(needs) == 2
    ss.plan(study, power=0.8, precision=0.1, executor=InProcess(), path=tmp_path / "plan.jsonl")
    assert needs in str(ss.load(tmp_path / "plan.jsonl"))


def test_an_effect_against_the_pilot_is_questioned_and_the_report_says_what_yes_is(pilot):
    assert "other sign" in plan(pilot, "well ~ arm", "logistic", effect=1.5).finding
    assert "other sign" not in plan(pilot, "well ~ arm", "logistic", effect=-1.5).finding
    setting = ss.fit(pilot, formula="well ~ arm", model="logistic").study("arm").setting
    assert "that 'well' is 'yes'" in setting
    assert "'drug' is its base level" in setting


@pytest.mark.parametrize(
    ("term", "hint"),
    [
        ("(1 | site)", "no random effects"),
        ("offset(age)", "no offsets"),
        ('relevel(arm, "drug")', 'I\\(arm == "drug"\\)'),
        ("np.log(age)", "no prefix"),
    ],
)
def test_what_a_formula_lacks_is_named(pilot, term, hint):
    with pytest.raises(ss.SampleScopeError, match=hint):
        ss.fit(pilot, formula=f"bp ~ {term}", model="linear")


def test_an_option_with_no_effect_is_pointed_out():
    words = ["sweep", "--model=logistic", "--sigma=2", "--n=20", "--trials=2", "--workers=1"]
    with pytest.warns(UserWarning, match="--sigma changes nothing here"):
        assert CliRunner().invoke(main, words).exit_code == 0
