"""Pilots as they really are: the default answer must be the right one."""

import json
import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import samplescope as ss
from samplescope.cli import main
from samplescope.tables.identifiers import unit_name
from support import REFERENCE, InProcess, reference, sweep

PILOTS = REFERENCE / "pilots"
HERE = {"executor": InProcess()}
CASES = {case["id"]: case for case in reference("pilots/cases.json")}


def command(*words):
    done = CliRunner().invoke(main, [*map(str, words)])
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.mark.parametrize("name", CASES)
def test_a_pilot_gets_the_answer_that_was_found_independently(name, monkeypatch):
    monkeypatch.chdir(PILOTS)
    case, names = CASES[name], {"ss": ss}
    right, call = case["right"], case["call"].replace("power=0.8", "power=0.8, **HERE")
    if name == "missing_code":
        with pytest.raises(ss.SampleScopeError, match=r"'-999' in row 2.*na_values=.*not_missing="):
            exec(call, names)
        call = call.replace('"bp"', '"bp", na_values=[-999]')
    exec(call, names := names | {"HERE": HERE})
    result = names["result"]
    found = result.n if "n" in right else result.table()["estimate"][1]
    assert found == pytest.approx(right.get("n") or right["slope"], rel=case["tolerance"])
    if "n" in right:
        assert result.unit == right.get("unit", "rows")


def test_trouble_in_a_term_that_is_not_tested_fails_no_trial():
    rare = ss.fit(PILOTS / "rare_level.csv", "score").study("arm", 5)
    plan = ss.plan(rare, **HERE)
    assert (plan.n, plan.failed, plan.caveats) == (pytest.approx(41, rel=0.12), 0, [])
    # R's glm gave 76.8% in 1,500 resampled studies.
    found = ss.power(
        ss.fit(PILOTS / "small_centre.csv", "relapse").study("arm"), 130, trials=1500, **HERE
    )
    assert abs(found.power - 0.768) < 3 * np.sqrt(2 * 0.768 * 0.232 / 1500)


@pytest.mark.parametrize(
    ("file", "response", "yes"),
    [("negated.csv", "status", "Infected"), ("redcap_labels.csv", "fell", "Checked")],
)
def test_a_negated_word_is_the_no_and_the_headline_names_the_yes(file, response, yes):
    fit = ss.fit(PILOTS / file, response)
    assert fit.coefficients[response].to_dict()["age"] == pytest.approx(0.0533351)
    assert fit.terms == ["age", "intercept"]
    assert (
        f"the yes is {response} = {yes}"
        in ss.plan(fit.study("age"), precision=0.3, **HERE).sentence
    )


@pytest.mark.parametrize(
    ("draw", "model"),
    [
        (lambda rng, n: rng.normal(50, 10, n), "linear"),
        (lambda rng, n: rng.normal(120, 15, n).round(), "linear"),
        (lambda rng, n: rng.integers(1, 6, n), "linear"),
        (lambda rng, n: rng.integers(0, 11, n), "linear"),
        (lambda rng, n: rng.normal(size=n).clip(0), "tobit"),
        (lambda rng, n: rng.normal(90, 15, n).clip(None, 100).round(), "tobit"),
        (lambda rng, n: (100 * rng.normal(size=n)).clip(0).round(), "tobit"),
        (lambda rng, n: rng.choice([1, 2], n), "logistic"),
        (lambda rng, n: rng.poisson(0.5, n), "negative_binomial"),
        (lambda rng, n: rng.negative_binomial(1, 0.15, n), "negative_binomial"),
    ],
)
def test_the_model_follows_the_response_and_the_answer_says_so(draw, model):
    rng = np.random.default_rng(0)
    fit = ss.fit(pd.DataFrame({"x": rng.normal(size=200), "y": draw(rng, 200)}), "y")
    assert fit.model == model
    assert re.match(f"The model is {model.replace('_', ' ')}, since", fit.assumption, re.I)


@pytest.mark.parametrize("limit", [{"lower": 0}, {"upper": 1000}, {"lower": None}])
def test_a_limit_means_tobit(limit):
    assert ss.fit(PILOTS / "overdispersed.csv", "visits", **limit).model == "tobit"


def test_ids_are_no_covariates_unless_they_are_named():
    rng = np.random.default_rng(0)
    ids = {
        "PatientID": rng.permutation(60) * 7,
        "row": range(60),
        "label": [f"r{i}" for i in range(60)],
    }
    kept = {"year": range(1950, 2010), "group_id": [1, 2] * 30, "acid": rng.random(60)}
    table = pd.DataFrame(ids | kept | {"y": rng.normal(size=60)})
    for fit in (ss.fit(table, "y"), ss.fit(table, formula="y ~ .")):
        assert (fit.terms, fit.cluster) == ([*kept, "intercept"], None)
        assert "Left out as IDs: 'PatientID', 'row', 'label'" in " ".join(fit.notes)
    assert ss.fit(table, "y", ["row"]).terms == ["row", "intercept"]


@pytest.mark.parametrize(
    ("column", "unit"),
    [
        *[("id", "subjects"), ("USUBJID", "subjects"), ("PatientID", "patients")],
        *[("patientid", "patients"), ("family_id", "families"), ("class", "classes")],
        *[("Mouse no.", "mice"), ("herds", "herds"), ("g", "clusters"), ("<b>学校", "clusters")],
    ],
)
def test_clusters_are_called_after_their_column(column, unit):
    assert unit_name(column) == unit


def test_an_id_that_repeats_is_the_cluster_unless_the_user_says_otherwise():
    file = PILOTS / "repeated_subjects.csv"
    words = ["plan", file, "--response=y", "--term=arm", "--effect=0.5", "--precision=0.2"]
    plan = ss.plan(ss.fit(file, "y").study("arm", 0.5), precision=0.2, **HERE)
    assert f"About {plan.n} subjects" in plan.sentence
    assert f", or {5 * plan.n} rows, reach 80% power" in plan.sentence
    assert command(*words).startswith(f"You have 60 subjects. {plan.sentence}")
    assert command(*words, "--cluster=none").startswith("You have 300 rows.")
    assert ss.fit(file, "y", cluster=None).study("arm").sampling_unit.name == "rows"


@pytest.mark.parametrize(
    "study",
    [
        lambda **loss: ss.RegressionStudy(model="linear", effect=0.2, **loss),
        lambda **loss: ss.fit(PILOTS / "incomplete_rows.csv", "y").study("arm", 0.4, **loss),
        lambda **loss: ss.fit(PILOTS / "repeated_subjects.csv", "y").study("arm", 0.4, **loss),
        lambda **loss: ss.fit(PILOTS / "ceiling.csv", "score").study(**loss),
    ],
)
def test_n_is_the_number_to_recruit(study):
    whole, halved = (ss.plan(study(dropout=loss), **HERE) for loss in (0, 0.5))
    assert abs(np.log(halved.n / whole.n / 2)) < 4 * np.sqrt(2) * 0.02
    assert ("to be lost" in whole.sentence, "allowing for 50% to be lost" in halved.sentence) == (
        False,
        True,
    )


def test_gaps_within_clusters_are_kept_and_a_cluster_with_no_outcome_is_lost():
    table = pd.read_csv(PILOTS / "repeated_subjects.csv")
    table["y"] = table["y"].mask((table.index % 5 == 4) | (table.index < 30))
    study = ss.fit(table, "y").study("arm")
    assert (study.sampling_unit.rows, study.sampling_unit.loss) == (5, pytest.approx(0.1))
    rows = len(study.generate(10_000, np.random.default_rng(0)).y)
    assert abs(rows / 4 - 9000) < 4 * np.sqrt(10_000 * 0.9 * 0.1)


def uneven_with_a_floor():
    rng = np.random.default_rng(0)
    x = rng.random(2000) < 0.2
    return ss.fit(pd.DataFrame({"x": x, "y": ((1 + 2 * x) * rng.normal(size=2000)).clip(0)}), "y")


def pilot(file, formula, **options):
    return lambda: ss.fit(PILOTS / file, formula=formula, **options)


@pytest.mark.parametrize(
    ("fit", "n"),
    [
        (pilot("unequal_spread.csv", "y ~ exposed"), 60),
        (pilot("repeated_subjects.csv", "y ~ arm"), 8),
        (pilot("repeated_subjects.csv", "y ~ arm + (1 | subject)"), 8),
        (pilot("random_slopes.csv", "y ~ day + (day | subject)"), 8),
        (pilot("random_slopes.csv", "y ~ day + (1 | subject)"), 8),
        (pilot("clustered_yes_no.csv", "passed ~ arm"), 10),
        (pilot("overdispersed.csv", "visits ~ arm", model="poisson"), 40),
        (uneven_with_a_floor, 3000),
    ],
)
def test_the_test_holds_its_level(fit, n):
    study = (fitted := fit()).study(fitted.terms[0], effect=0)
    size = sweep(study, n, trials=2000).rows["detected"].mean()
    assert abs(size - 0.05) < 4 * np.sqrt(0.05 * 0.95 / 2000)


@pytest.mark.parametrize("intercept", [0, 2])
def test_tobit_holds_its_level_with_barely_more_rows_than_terms(intercept):
    study = ss.RegressionStudy(model="tobit", k=10, effect=0, intercept=intercept)
    assert sweep(study, 16, trials=1000).rows["detected"].mean() < 0.05 + 3 * np.sqrt(0.0475 / 1000)


def test_well_behaved_pilots_keep_the_classical_plan():
    rng, runs = np.random.default_rng(0), 200
    tables = (
        pd.DataFrame({"x": rng.normal(size=40), "y": rng.normal(size=40)}) for _ in range(runs)
    )
    changed = np.mean([ss.fit(table, "y").study("x").test.robust for table in tables])
    assert changed < 0.05 + 3 * np.sqrt(0.05 * 0.95 / runs)


def test_every_number_carries_the_spread():
    table = pd.read_csv(PILOTS / "unequal_spread.csv")
    groups = [table["y"][table["exposed"] == x] for x in (1, 0)]
    se = np.sqrt(sum(group.var() / len(group) for group in groups))
    study = ss.fit(table, "y").study("exposed", 2)
    assert np.ptp(study.pilot_interval) == pytest.approx(2 * 1.99 * se, rel=0.01)
    assert ss.smallest_effect(study, 400, **HERE).effect == pytest.approx(2.82 * se, rel=0.04)
    found = ss.justify(study, precision=0.06, **HERE)
    z = stats.norm.ppf(found.table["power"]) + 1.96
    ratios = found.table["n"] / (400 * (z * se / found.table["effect"]) ** 2)
    assert ratios.astype(float).between(0.88, 1.25).all()  # Welch's df add some at a small n


def test_a_study_of_another_term_is_measured_for_that_term():
    fit = ss.fit(REFERENCE / "regression" / "visits.csv", "score", ["arm", "week"])
    moved, made = fit.study("arm").replace(term="week"), fit.study("week")
    assert moved.formula().n_for(0.8) == made.formula().n_for(0.8)
    assert ss.power(moved, 20, trials=200, **HERE) == ss.power(made, 20, trials=200, **HERE)


def test_a_ratio_can_be_typed_everywhere(tmp_path):
    file, quick = PILOTS / "yes_no_response.csv", {"precision": 0.2, **HERE}
    study = ss.fit(file, "y").study("arm", odds_ratio=2)
    plan = ss.plan(study, **quick)
    assert (study.effect, study.odds_ratio, study.rate_ratio) == (np.log(2), 2, None)
    assert "80% power to detect an odds ratio of 2 for arm" in plan.sentence
    grid = ss.plan(study, odds_ratio=[2, 3], **quick).summary()
    assert (list(grid["odds_ratio"]), grid["n"][0]) == ([2, 3], plan.n)
    assert study.replace(effect=0).odds_ratio == 1
    words = ["plan", file, "--response=y", "--term=arm", "--odds-ratio=2", "--precision=0.2"]
    assert json.loads(command(*words, "--json"))["n"] == plan.n
    (tmp_path / "a.toml").write_text('model = "poisson"\nrate_ratio = 2\nprecision = 0.2')
    expected = ss.plan(ss.RegressionStudy(model="poisson", rate_ratio=2), **quick)
    assert command("plan", tmp_path / "a.toml").startswith(expected.sentence)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ss.RegressionStudy(effect=1, odds_ratio=2), "effect= or odds_ratio=, not both"),
        (lambda: ss.RegressionStudy(rate_ratio=2), "not a rate ratio. Use odds_ratio="),
        (lambda: ss.RegressionStudy(odds_ratio=-1), "odds_ratio must be a number from"),
        (lambda: ss.RegressionStudy(dropout=15), "dropout must be a number from 0 to 0.99"),
        (pilot("clustered_yes_no.csv", "passed ~ (1 | school)"), "use cluster='school'"),
        (pilot("batches.csv", "cbind(dead, dead - alive) ~ dose"), "whole numbers from 0 up"),
        (pilot("id_column.csv", "y ~ arm + (1 | id)"), "cannot tell apart"),
    ],
)
def test_what_has_no_meaning_is_refused_with_its_remedy(call, message):
    with pytest.raises(ss.SampleScopeError, match=message):
        call()


def test_the_smallest_effect_is_sought_in_both_directions():
    """Exact enumeration of the 2 × 2 tables gives −1.1 at n = 200, and no rise at all."""
    study = ss.RegressionStudy(x_distribution="yes_no", intercept=np.log(9))
    least = ss.smallest_effect(study, 200, **HERE)
    assert least.effect == pytest.approx(-1.1, abs=0.05)
    assert least.ratio == pytest.approx(np.exp(least.effect))
    both = ss.smallest_effect(study, 1000, precision=0.05, **HERE)
    assert both.effect > -both.opposite > 0


def test_the_report_speaks_of_ratios_rates_events_and_the_unit():
    study = ss.fit(PILOTS / "clustered_yes_no.csv", "passed").study(
        "arm", odds_ratio=2, dropout=0.1
    )
    found = ss.justify(study, precision=0.1, **HERE)
    page = unescape(found.to_html())
    methods = found.methods
    assert methods in page
    low, high = (float(share) / 100 for share in re.findall(r"([\d.]+)% for arm", methods))
    assert high / (1 - high) * (1 - low) / low == pytest.approx(2, rel=0.01)
    events = int(re.search(r"have (\d+) events", methods)[1])
    assert events == pytest.approx(found.plan.n * 20 * 0.9 * (low + high) / 2, rel=0.01)
    assert f"{found.plan.n} schools, or" in methods
    assert "cluster-robust (CR2)" in methods
    assert not re.search(r"[=(]'|\w=|Warning|[Uu]se ", methods)
    for words in ("estimate is an odds ratio of 1.51", "Schools needed", "odds_ratio=2.0"):
        assert words in page
    assert sorted(set(found.table["odds_ratio"])) == [1.41, 1.68, 2, 2.83, 4]
