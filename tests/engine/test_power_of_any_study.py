"""Three plain functions get power, its checks and the report, in a unit of their own."""

import re
from html import unescape

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import special
from statsmodels.stats.power import TTestIndPower

import samplescope as ss
from samplescope.cli import main
from support import InProcess

HERE = {"executor": InProcess()}
Z_TEST = """
import samplescope as ss
def generate(n, rng, effect=0.5):
    return rng.normal(effect * n ** (1 / 2))
study = ss.Study.from_functions(generate, lambda z: z, lambda z: {"rejects": abs(z) > 1.96})
"""


def schools(n, rng, gain=1.0, arms=2):
    assert n % arms == 0
    return rng.normal(0, 1, n // 2), rng.normal(gain, 1, n // 2)


def t_test(data):
    control, treated = data
    spread = np.sqrt((control.var(ddof=1) + treated.var(ddof=1)) / len(control))
    return 2 * special.stdtr(2 * len(control) - 2, -abs(treated.mean() - control.mean()) / spread)


def trial(fit=t_test, **keywords):
    keywords = {"effect": "gain", "unit": "schools", "multiple_of": 2, "smallest_n": 4} | keywords
    return ss.Study.from_functions(schools, fit, lambda p: {"rejects": p < 0.05}, **keywords)


def exact(**known):
    return TTestIndPower().solve_power(alpha=0.05, **known)


@pytest.mark.parametrize("multiple_of", [2, "arms"])
def test_a_plan_is_for_80_percent_power_in_whole_arms_of_the_study_s_unit(multiple_of):
    plan = ss.plan(trial(multiple_of=multiple_of), **HERE)
    assert abs(plan.n - 2 * exact(effect_size=1, power=0.8)) < 4
    assert [n % 2 for n in (plan.n, *plan.interval)] == [0, 0, 0]
    assert re.fullmatch(
        r"About \d+ schools \(.*\) reach 80% power to detect a gain of 1", plan.sentence
    )


def test_power_and_the_real_size_are_those_of_the_t_test():
    found = ss.power(trial(), 20, **HERE)
    for share, right in [(found.power, exact(effect_size=1, nobs1=10)), (found.size, 0.05)]:
        assert share == pytest.approx(right, abs=4 * np.sqrt(right * (1 - right) / found.trials))
    assert found.sentence.startswith("20 schools give")


def test_a_test_that_is_too_eager_is_said_to_be():
    found = ss.power(trial(lambda data: t_test(data) / 4), 20, trials=500, **HERE)
    assert "too eager" in str(found)


def test_the_smallest_effect_is_that_of_the_t_test():
    found = ss.smallest_effect(trial(), 40, **HERE)
    assert found.effect == pytest.approx(exact(nobs1=20, power=0.8), rel=0.06)


def test_a_study_that_names_no_effect_has_power_alone():
    study = trial(effect=None)
    found = ss.power(study, 20, trials=200, **HERE)
    assert (found.size, found.power) == (None, ss.power(trial(), 20, trials=200, **HERE).power)
    assert "80% power" in ss.plan(study, precision=0.3, **HERE).sentence
    with pytest.raises(ss.SampleScopeError, match="effect="):
        ss.smallest_effect(study, 20)


def test_the_report_speaks_of_the_study_s_own_effect_and_unit():
    found = ss.justify(trial(), precision=0.1, **HERE)
    assert sorted(set(found.table["effect"])) == [0.5, 0.75, 1, 1.5, 2]
    for effect, power, n in found.table[["effect", "power", "n"]].itertuples(index=False):
        assert n == pytest.approx(2 * exact(effect_size=effect, power=power), rel=0.2, abs=2)
    page = unescape(found.to_html())
    assert all(words in page for words in (f"{found.plan.n} schools", "false alarm", found.methods))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ss.power(trial(), 25), "multiples of 2"),
        (lambda: ss.sweep(trial(), [24, 25]), "multiples of 2"),
        (lambda: trial(effect="gian"), "Choose from gain"),
        (lambda: trial(multiple_of="gain"), "whole number"),
        (lambda: trial(unit=3), "unit must be a word"),
        (lambda: ss.power(trial({"a": t_test, "b": t_test}), 20), "estimator="),
    ],
)
def test_a_bad_request_says_how_to_mend_it(call, message):
    with pytest.raises(ss.SampleScopeError, match=message):
        call()


def test_the_command_gives_a_plug_in_its_power_and_its_report(tmp_path):
    (tmp_path / "mine.py").write_text(Z_TEST)

    def run(*words):
        plugin = ["--plugin", tmp_path / "mine.py", "--effect", 1, "--workers", 1]
        return CliRunner().invoke(main, list(map(str, [*words, *plugin]))).output

    assert "The smallest effect that is detected" in run("power", "--n", 10, "--trials", 200)
    assert "80% power" in run("plan", "--precision", 0.3, "--report", tmp_path / "r.html")
    assert "false alarm" in (tmp_path / "r.html").read_text("utf-8")
    (tmp_path / "mine.py").write_text(Z_TEST.replace("0.5)", "2)"))
    assert re.search("give .* power.*whole numbers", run("power", "--n", 10), re.DOTALL)


def two_rates():
    def generate(n, rng, control=0.3, treated=0.1):
        return n // 2, rng.binomial(n // 2, control), rng.binomial(n // 2, treated)

    def p_value(data):
        size, one, other = data
        pooled = (one + other) / (2 * size)
        if pooled in (0, 1):
            return np.nan
        return 2 * special.ndtr(-abs(one - other) / np.sqrt(2 * size * pooled * (1 - pooled)))

    named = {"effect": "treated", "null_effect": "control", "multiple_of": 2}
    return ss.Study.from_functions(generate, p_value, lambda p: {"rejects": p < 0.05}, **named)


def test_the_null_can_follow_another_setting():
    found = ss.power(two_rates().replace(control=0.5, treated=0.3), 400, trials=2000, **HERE)
    assert found.size == pytest.approx(0.05, abs=4 * np.sqrt(0.05 * 0.95 / 2000))
    assert found.power > 0.9


def test_a_fit_that_gives_nan_has_failed():
    failed, right = ss.power(two_rates(), 10, trials=2000, **HERE).failed, (0.7 * 0.9) ** 5
    assert failed == pytest.approx(right, abs=4 * np.sqrt(right * (1 - right) / 2000))


def test_no_effect_is_tried_that_the_user_s_code_refuses():
    found = ss.justify(two_rates(), precision=0.2, **HERE)
    assert sorted(set(found.table["effect"]) - {0}) == [0.1, 0.15, 0.2]
    assert ss.smallest_effect(two_rates(), 20, **HERE).effect is None
