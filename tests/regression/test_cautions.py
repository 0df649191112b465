"""A plan from a pilot says what could mislead in it."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import samplescope as ss
from samplescope.cli import main
from samplescope.planning.wording import wording_of
from support import InProcess


@pytest.fixture(scope="module")
def pilot():
    rng, n = np.random.default_rng(0), 150
    arm, age = rng.choice(["drug", "placebo"], n), rng.uniform(20, 70, n)
    table = pd.DataFrame({"arm": arm, "age": age, "site": rng.choice(["east", "north"], n)})
    table["bp"] = 120 + 8 * (arm == "placebo") + rng.normal(0, 10, n)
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
    assert study.tested_effect.qualifier == where
    said = [f"also has {others}." in each for each in wording_of(study).cautions()]
    assert said == [True] * bool(others)


def test_an_effect_against_the_pilot_is_questioned_and_the_headline_says_what_yes_is(pilot):
    assert "the other way" in plan(pilot, "well ~ arm", "logistic", effect=1.5).finding
    assert "the other way" not in plan(pilot, "well ~ arm", "logistic", effect=-1.5).finding
    assert (
        "(placebo against drug; the yes is well = yes;" in plan(pilot, "well ~ arm", None).sentence
    )


def test_an_option_with_no_effect_is_pointed_out():
    words = ["sweep", "--model=logistic", "--sigma=2", "--n=20", "--trials=2", "--workers=1"]
    with pytest.warns(UserWarning, match="--sigma changes nothing here"):
        assert CliRunner().invoke(main, words).exit_code == 0


@pytest.mark.parametrize(
    ("model", "effect"), [("linear", 1e12), ("tobit", -1e12), ("logistic", 1e3)]
)
def test_an_effect_too_large_to_simulate_is_refused(model, effect):
    with pytest.raises(ss.SampleScopeError, match=r"too large .* to be simulated"):
        ss.power(ss.RegressionStudy(model=model, effect=effect), n=100)
