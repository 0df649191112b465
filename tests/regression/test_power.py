"""Power, precision and prediction, against published answers and closed forms."""

import json
import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from scipy import stats

import samplescope as ss
from samplescope.cli import main
from samplescope.engine.trials import Experiment
from samplescope.families.regression.models import MODELS
from samplescope.families.regression.models.base import Coefficients
from samplescope.families.regression.models.normal import Tobit
from samplescope_dashboard.your_data.examples import spending
from support import REFERENCE, InProcess, summary, sweep, third_party

CLINIC_FILE = REFERENCE / "regression" / "clinic.csv"
CLINIC = pd.read_csv(CLINIC_FILE)
HERE = {"executor": InProcess()}
PUBLISHED = {
    337: ({"effect": np.log(1.5)}, 0.95),
    649: (
        {"model": "poisson", "x_distribution": "yes_no", "alternative": "greater"}
        | {"intercept": np.log(0.85), "effect": np.log(1.3)},
        0.95,
    ),
    128: ({"model": "linear", "x_distribution": "yes_no", "effect": 0.5}, 0.8),
}


def near(share, expected, trials):
    return abs(share - expected) < 4 * np.sqrt(expected * (1 - expected) / trials)


def linear(response="score"):
    return ss.fit(CLINIC, formula=f"{response} ~ age + log(dose) + male + arm", model="linear")


def command(*words):
    done = CliRunner().invoke(main, [*map(str, words)])
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.mark.parametrize("published", PUBLISHED)
def test_published_sample_sizes_are_reproduced(published):
    settings, power = PUBLISHED[published]
    plan = ss.plan(ss.RegressionStudy(**settings), power=power, precision=0.02, **HERE)
    se = np.log(plan.interval[1] / plan.interval[0]) / 4
    assert se < 0.011
    assert abs(np.log(plan.n / published)) < 4 * se


def test_the_pilot_that_is_enough_for_tv_has_half_the_power_for_an_effect():
    columns = ["nwifeinc", "educ", "exper", "expersq", "age", "kidslt6", "kidsge6"]
    study = ss.fit(third_party("censored/mroz.csv"), "hours", columns).study("nwifeinc")
    plan = ss.plan(study, power=0.8, **HERE)
    assert plan.n == pytest.approx(1513, rel=0.15)
    assert "80% power to detect an effect of −8.81 for nwifeinc (as fitted)" in plan.sentence
    assert "interval for this effect is −17.6 to −0.0746" in str(plan)


@pytest.mark.parametrize(("alternative", "sign"), [("two-sided", 1), ("greater", 1), ("less", -1)])
def test_the_linear_model_has_the_power_and_the_size_of_the_t_test(alternative, sign):
    n, effect = 9, 0.9
    study = ss.RegressionStudy(model="linear", effect=sign * effect, alternative=alternative)
    found = ss.power(study, n, trials=20_000, **HERE)
    critical = stats.t.isf(0.025 if alternative == "two-sided" else 0.05, n - 2)

    def given_x(squares):
        shift = effect * np.sqrt(squares)
        other_tail = stats.nct.sf(critical, n - 2, -shift) * (alternative == "two-sided")
        return stats.nct.sf(critical, n - 2, shift) + other_tail

    exact = given_x(stats.chi2.ppf((np.arange(2000) + 0.5) / 2000, n - 1)).mean()
    assert near(found.power, exact, found.trials)
    assert near(found.size, 0.05, found.trials)
    assert (found.assurance, found.failed) == (None, 0)


def test_a_whole_factor_gets_the_f_test():
    study = ss.fit(CLINIC, "score", ["arm"], model="linear").study("arm", effect=1.5)
    fit = ss.fit(CLINIC, "score", ["arm"], model="linear")
    means = CLINIC.groupby("arm")["score"].mean().to_numpy()
    means, n = 1.5 * means / np.ptp(means), 60
    shares = CLINIC["arm"].value_counts(normalize=True).sort_index()
    counts = np.random.default_rng(0).multinomial(n, shares, 5000)
    shift = (counts @ means**2 - (counts @ means) ** 2 / n) / fit.sigma.iloc[0] ** 2
    found = ss.power(study, n, trials=10_000, **HERE)
    assert near(
        found.power, stats.ncf.sf(stats.f.isf(0.05, 2, n - 3), 2, n - 3, shift).mean(), 10_000
    )
    assert near(found.size, 0.05, 10_000)
    assert "levels of arm that span 1.5, at α = 0.05" in found.sentence


@pytest.mark.parametrize("model", MODELS)
def test_at_a_large_n_every_model_agrees_with_its_formula(model):
    settings = {"k": 3, "other_effects": 0.4, "intercept": -0.5, "effect": 0.07}
    study = ss.RegressionStudy(model=model, **settings)
    rows, theory = sweep(study, 1500, trials=2000).rows, study.theory(1500).iloc[0]
    assert 0.15 < theory["power"] < 0.9
    assert near(rows["detected"].mean(), theory["power"], 2000)
    assert rows["half_width"].mean() == pytest.approx(theory["width"], rel=0.015)


def test_the_information_with_two_limits_is_that_of_a_huge_fit():
    model, truth, rng = (
        Tobit(-0.5, 1),
        Coefficients(np.array([0.6, 1.0]), 1.5),
        np.random.default_rng(0),
    )
    x = np.column_stack([np.ones(400_000), rng.exponential(size=400_000)])
    fit = model.fit(x, model.draw(x @ truth.weights, truth.sigma, rng)).model
    assert_allclose(np.linalg.inv(model.information(x, truth)) / len(x), fit.variance, rtol=0.02)


def test_a_chosen_effect_is_the_truth_in_the_table_s_units_and_leaves_the_rest():
    fit = linear()
    study = fit.study("age", effect=-0.25)
    expected = fit.coefficients["score"].to_numpy().copy()
    expected[0] += (expected[1] + 0.25) * CLINIC["age"].mean()
    expected[1] = -0.25
    assert_allclose(study.to_coefficients @ study.truth.weights, expected)


def test_the_half_width_is_in_the_column_s_units():
    fit = linear()
    row = fit.table(0.9).set_index("term").loc["age"]
    found = summary(fit.study("AGE", alpha=0.1), 4 * len(CLINIC), 400, "half_width")
    assert found["mean"] == pytest.approx((row["high"] - row["low"]) / 4, rel=0.015)


def test_a_mean_or_a_share_can_be_pinned_down():
    fit = ss.fit(CLINIC, formula="score ~ 1", model="linear")
    plan = ss.plan(
        fit.study("intercept"), metric="half_width", at_most=0.2, success_rate=0.5, **HERE
    )
    assert plan.n == pytest.approx((1.96 * CLINIC["score"].std() / 0.2) ** 2, rel=0.04)


@pytest.mark.parametrize(
    "study",
    [
        lambda: linear().study(),
        lambda: linear().study("age"),
        lambda: ss.fit(CLINIC, formula="score ~ age + log(dose) + male + arm", lower=None).study(),
    ],
)
def test_errors_are_in_the_table_s_units(study):
    fit, n = linear(), 10 * len(CLINIC)
    rows = sweep(study(), n, trials=600, metrics=["prediction_error", "parameter_error"]).rows
    expected = {
        "prediction_error": 6 * fit.sigma.iloc[0] ** 2 / n,
        "parameter_error": (fit.table()["se"] ** 2).sum() / 10,
    }
    for name, mean_square in expected.items():
        squares = rows[name] ** 2
        assert abs(squares.mean() - mean_square) < 4 * squares.sem() + 0.03 * mean_square


@pytest.mark.parametrize("intercept", [True, False])
def test_both_studies_of_a_tobit_fit_measure_the_same_errors(intercept):
    fit = ss.fit(spending(), "spending", ["income", "children"], intercept=intercept)
    names = ["tv", "prediction_error", "parameter_error"]
    whole, one = (
        sweep(s, 300, trials=300, metrics=names).rows[names]
        for s in (fit.study(), fit.study("income"))
    )
    assert_allclose(whole.mean(), one.mean(), rtol=0.02)


def test_a_saved_plan_keeps_its_words(tmp_path):
    study, path = linear().study("arm", effect=2), tmp_path / "plan.jsonl"
    plan = ss.plan(study, power=0.8, precision=0.2, path=path, **HERE)
    assert str(ss.load(path).plans[0]) == str(plan)


def test_the_tv_of_counts_is_half_the_sum_of_the_gaps():
    x, counts = np.array([[-3.0], [0.0], [1.0], [4.0]]), np.arange(400)[:, None]
    a, b = np.exp(x.T * 1.0), np.exp(x.T * 1.1)
    gaps = np.abs(stats.poisson.pmf(counts, a) - stats.poisson.pmf(counts, b))
    found = MODELS["poisson"]().tv(x, Coefficients(np.array([1.0])), Coefficients(np.array([1.1])))
    assert found == pytest.approx(gaps.sum(axis=0).mean() / 2)


def test_assurance_averages_detections_of_the_expected_sign_over_the_estimate_s_uncertainty():
    fit, n = linear(), 4 * len(CLINIC)
    z = fit.table().set_index("term")["z"]["armb"]
    found = ss.power(fit.study("armb", effect=9), n, **HERE)
    # A new z is the sum of twice the pilot's uncertain one, and its own noise.
    new = stats.norm(2 * z, np.sqrt(5))
    assert near(found.assurance, new.sf(1.96), found.trials)
    assert found.power == 1
    assert near(ss.power(fit.study("armb", -9), n, **HERE).assurance, new.cdf(-1.96), found.trials)


def test_the_smallest_effect_has_the_power_that_was_asked():
    study = ss.RegressionStudy(effect=-1)
    least = ss.smallest_effect(study, 337, power=0.95, **HERE)
    assert least.effect == pytest.approx(-np.log(1.5), rel=0.04)
    assert least.interval[0] < least.effect < least.interval[1]
    assert ss.smallest_effect(study, 6, **HERE).effect is None


def test_a_rare_level_that_is_lost_fails_a_fit_only_if_it_is_tested():
    table = CLINIC.assign(arm=CLINIC["arm"].mask(CLINIC.index < 3, "rare"))
    fit = ss.fit(table, "score", ["age", "arm"], model="linear")
    assert ss.power(fit.study("age"), 80, trials=300, **HERE).failed == 0
    found = ss.power(fit.study("armrare"), 80, trials=1000, **HERE)
    assert near(found.failed, (1 - 3 / len(table)) ** 80, found.trials)
    assert found.power <= 1 - found.failed


@pytest.mark.parametrize("law", ss.Covariates.available())
@pytest.mark.parametrize("model", MODELS)
def test_every_law_of_x_runs_and_the_short_cut_changes_no_row(model, law):
    study = ss.RegressionStudy(model=model, x_distribution=law, k=2, effect=1)
    for n in (1, 2, 4, 40):
        quick = Experiment(study, 0).rows(n, range(10))
        slow = Experiment(study, 0, study.metrics).rows(n, range(10))
        assert quick == [{name: row[name] for name in quick[0]} for row in slow]
    assert len(study.theory([10, 100])) == 2


def test_the_pilot_s_interval_shows_how_far_n_could_move():
    study = linear().study("male")
    found = ss.justify(study, **HERE)
    row = linear().table().set_index("term").loc["male"]
    assert list(found.checks.ends) == pytest.approx([row["low"], row["high"]])
    for effect, need in found.checks.ends.items():
        around = [round(0.85 * need.n), round(1.15 * need.n)]
        rows = ss.sweep(study.replace(effect=effect), around, trials=3000, seed=1, **HERE).rows
        fewer, more = rows.groupby("n")["detected"].mean()
        assert fewer < 0.8 < more
    weak = ss.plan(linear().study("armb", effect=1), power=0.8, **HERE)
    assert "The interval includes no effect at all, for which no n is enough" in str(weak)


def test_a_factor_s_interval_covers_its_true_span():
    rng, covered = np.random.default_rng(0), []
    for _ in range(150):
        group = np.repeat(list("abc"), 100)
        y = 0.3 * (group == "b") + 0.6 * (group == "c") + rng.normal(size=300)
        study = ss.fit(pd.DataFrame({"y": y, "g": group}), "y", model="linear").study("g")
        covered.append(study.pilot_interval[0] < 0.6 < study.pilot_interval[1])
    assert near(np.mean(covered), 0.95, 150)


def test_the_report_is_one_page_whose_python_repeats_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CLINIC.rename(columns={"dose": "<script>$x$"}).to_csv("pilot.csv", index=False)
    fit = ss.fit(tmp_path / "pilot.csv", formula="cured ~ `<script>$x$` + age", model="logistic")
    found = ss.justify(fit.study("<script>$x$", effect=0.5), power=0.85, seed=3, **HERE)
    page = found.to_html()
    assert not re.search(r"<script|<link|<img|src=|@import", page)
    for part in ("Methods", "Assumptions", "<svg", "85% power", "Assurance", "Seed 3", "numpy"):
        assert part in page
    assert str(tmp_path) not in page
    assert found.table.query("effect == 0.5 and power == 0.85")["n"].item() == found.plan.n
    assert (found.table.pivot(index="effect", columns="power", values="n").diff()[1:] < 0).all(
        axis=None
    )
    exec(unescape(re.search(r"<pre[^>]*>(.*)</pre>", page, re.S)[1]), {})
    assert (tmp_path / "report.html").read_text("utf-8") == page


@pytest.mark.parametrize(
    ("study", "target", "words"),
    [
        (
            lambda: linear().study("arm"),
            {"metric": "half_width", "at_most": 1},
            "widest t interval",
        ),
        (
            lambda: linear().study(),
            {"metric": "prediction_error", "at_most": 1},
            "root-mean-square",
        ),
        (lambda: ss.fit(CLINIC, "cost", ["age"]).study(), {"at_most": 0.6}, "censored below 0"),
        (lambda: ss.RegressionStudy(effect=0), {"max_n": 100}, "not reached by n = 100"),
    ],
)
def test_any_target_can_be_written_up(study, target, words):
    assert words in ss.justify(study(), **target, precision=0.2, **HERE).to_html()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ss.plan(linear().study(), power=0.8), "make the study with term="),
        (lambda: ss.plan(ss.fit(CLINIC, "cost", "age").study(), metric="half_width"), "term="),
        (lambda: linear().study(effect=1), "Name it with term="),
        (lambda: linear().study("dose"), r"Did you mean 'log\(dose\)'"),
        (lambda: linear().study("arm", alternative="less"), "no sides"),
        (lambda: linear().study("arm", effect=-1), "must be positive"),
        (lambda: ss.plan(ss.RegressionStudy(), power=80), "power must be a number from"),
        (lambda: ss.plan(ss.RegressionStudy(), power=0.8, success_rate=0.5), "a whole target"),
        (lambda: ss.power(ss.GenerativeStudy(), 10), "a study that makes a test"),
    ],
)
def test_a_question_that_has_no_answer_says_why(call, message):
    with pytest.raises(ss.SampleScopeError, match=message):
        call()


def test_a_user_s_law_cannot_take_a_built_in_name():
    with pytest.raises(ss.SampleScopeError, match="Give yours another name"):

        class YesNo(ss.Covariates):
            def sample(self, n, k, rng):
                return rng.choice([-1.0, 1.0], (n, k))


def test_the_command_plans_with_no_pilot(tmp_path):
    study = ss.RegressionStudy(model="poisson", intercept=-1, effect=0.8)
    expected = ss.plan(study, power=0.8, **HERE).n
    (tmp_path / "a.toml").write_text('model = "poisson"\nintercept = -1\neffect = 0.8\npower = 0.8')
    options = ["--model", "poisson", "--effect", 0.8, "--power", 0.8]
    for words in (
        [*options, "--intercept", -1],
        [*options, "--intercept=-1"],
        [tmp_path / "a.toml"],
    ):
        printed = json.loads(command("plan", *words, "--json"))
        assert printed["n"] == printed["checks"]["at_answer"]["n"] == expected
    varied = ["--study", "regression", "--effect", "1,2", "--power", "0.8,0.9"]
    grid = json.loads(command("plan", *varied, "--json"))["plans"]
    assert [(row["effect"], row["power"]) for row in grid] == [
        (1, 0.8),
        (1, 0.9),
        (2, 0.8),
        (2, 0.9),
    ]


def test_the_commands_plan_from_a_pilot(tmp_path):
    fit = ["--formula", "cured ~ log(dose) + age", "--model", "probit"]
    test = [*fit, "--term", "log(dose)", "--effect", 0.6]
    study = ss.fit(CLINIC, formula=fit[1], model="probit").study("log(dose)", 0.6)
    assert "Probit regression of cured" in command("fit", CLINIC_FILE, *fit)
    printed = command("plan", CLINIC_FILE, *test, "--power", 0.9, "--report", tmp_path / "r.html")
    sentence = ss.plan(study, power=0.9, **HERE).sentence
    assert printed.startswith(f"You have 240 rows. {sentence}")
    assert all(word in printed for word in ("false alarm", "Assurance", "pilot's 95% interval"))
    assert sentence in (tmp_path / "r.html").read_text("utf-8")
    found = json.loads(command("power", CLINIC_FILE, *test, "--json"))
    assert found["power"] == ss.power(study, 240, **HERE).power
    assert found["smallest_effect"]["effect"] == ss.smallest_effect(study, 240, **HERE).effect


@pytest.mark.parametrize(
    "settings",
    [{}, {"model": "probit", "k": 3, "other_effects": 0.3, "effect": -0.3, "alternative": "less"}],
    ids=str,
)
def test_the_kernel_of_many_trials_gives_the_long_ways_rows_to_the_bit(settings):
    experiment, trials = Experiment(ss.RegressionStudy(**settings), 5), range(250, 290)
    for n in (1, 5, 60, 900):
        assert experiment.rows(n, trials) == [experiment.trial(n, t)[0].row for t in trials]
