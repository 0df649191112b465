import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from scipy import integrate, stats

import samplescope as ss
from samplescope.cli import main
from samplescope.families.generative.distances.between import scalar_kl
from support import scalar_tv, sweep


def simulated(n, seed=0, upper=np.inf):
    rng = np.random.default_rng(seed)
    x, g = rng.standard_normal(n), rng.integers(2, size=n)
    noise = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], n)
    y = np.clip(0.3 + x - 0.5 * g + noise[:, 0], 0, upper)
    return pd.DataFrame({"y": y, "z": np.maximum(0.5 * x + noise[:, 1], 0), "x": x, "g": g})


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.slow
def test_95_percent_intervals_cover_95_percent(robust):
    runs, covered, effects = 300, [], []
    for seed in range(runs):
        fit = ss.fit(simulated(400, seed, upper=2), "y", ["x", "g"], upper=2, robust=robust)
        table = fit.table()
        covered.append((table["low"] < [0.3, 1, -0.5]) & (table["high"] > [0.3, 1, -0.5]))
        effects.append(fit.marginal_effects().loc[1, ["effect", "se"]].to_numpy(float))
    assert_allclose(np.mean(covered, axis=0), 0.95, atol=4 * np.sqrt(0.95 * 0.05 / runs))
    values, errors = np.transpose(effects)
    assert values.std() == pytest.approx(errors.mean(), rel=4 / np.sqrt(2 * runs))


@pytest.mark.parametrize("robust", [False, True])
def test_uncensored_responses_have_the_errors_of_least_squares(robust):
    table = simulated(200)
    x, y = np.column_stack([np.ones(200), table[["x", "g"]]]), table[["y", "z"]].to_numpy()
    weights = np.linalg.lstsq(x, y)[0]
    squares, spread = (y - x @ weights) ** 2, np.linalg.pinv(x) ** 2
    errors = np.sqrt(
        spread @ squares if robust else np.outer(spread.sum(axis=1), squares.mean(axis=0))
    )
    for responses in (["y"], ["y", "z"]):
        fit = ss.fit(table, responses, ["x", "g"], lower=None, robust=robust)
        assert_allclose(fit.coefficients, weights[:, : len(responses)], atol=1e-5)
        assert_allclose(fit.standard_errors, errors[:, : len(responses)], rtol=1e-4)
    if not robust:
        assert fit.to_dict()["log_sigma_se"] == pytest.approx({"y": 0.05, "z": 0.05}, rel=1e-4)


@pytest.mark.parametrize("responses", [["y"], ["y", "z"]])
def test_units_offsets_and_limits_change_nothing_but_units(responses):
    table = simulated(150)
    wild = table.assign(y=7 + 1e9 * table["y"], z=-2 + 1e-6 * table["z"], x=1e3 + 1e-4 * table["x"])
    plain = ss.fit(table, responses, ["x", "g"])
    moved = ss.fit(wild, responses, ["x", "g"], lower=[7, -2][: len(responses)])
    slopes = plain.table()["term"] != "intercept"
    assert_allclose(moved.table()["z"][slopes], plain.table()["z"][slopes], rtol=1e-4)
    assert_allclose(*(sweep(f.study(), 80, trials=2).rows["tv"] for f in (plain, moved)), rtol=1e-3)


def test_an_upper_limit_alone_mirrors_a_lower_one():
    table = simulated(150)
    plain, mirror = (
        ss.fit(table, "y", ["x"]),
        ss.fit(table.assign(y=-table["y"]), "y", ["x"], None, 0),
    )
    assert_allclose(mirror.coefficients, -plain.coefficients, rtol=1e-6)
    assert_allclose(
        *(sweep(f.study(), 80, trials=2).rows["tv"] for f in (plain, mirror)), rtol=1e-4
    )


def test_a_base_level_that_is_always_censored_takes_its_whole_factor_with_it():
    table = simulated(300).assign(site=["a", "b", "c"] * 100)
    table.loc[table["site"] == "a", "y"] = 0
    fit, rest = (ss.fit(rows, "y", ["x", "site"]) for rows in (table, table.query("site != 'a'")))
    assert fit.status == "no_finite_mle"
    assert "'intercept', 'siteb', 'sitec'" in fit.notes[0]
    assert_allclose(
        fit.table()[["estimate", "se"]], rest.table().query("term == 'x'")[["estimate", "se"]], 1e-5
    )
    chances = fit.predict(table)["p_uncensored"]
    assert (chances[::3] == 0).all()
    assert_allclose(chances[table["site"] != "a"], rest.predict()["p_uncensored"], atol=1e-5)
    with pytest.raises(ss.SampleScopeError, match="A plan needs a finite fit"):
        fit.study()


@pytest.mark.parametrize(
    ("change", "responses", "status", "note"),
    [
        (lambda t: t.assign(w=0.1), "y", "rank_deficient", "Dropped 'w'"),
        (lambda t: t.assign(w=3 * t["x"] - 1), "y", "rank_deficient", "Dropped 'w'"),
        (lambda t: t.assign(w=t["y"] == 0), "y", "no_finite_mle", "No finite estimate for 'w'"),
        (
            lambda t: t.assign(w=t["z"] == 0),
            ["y", "z"],
            "no_finite_mle",
            "No finite estimate for 'w'",
        ),
        (lambda t: t.assign(z=2 * t["y"]), ["y", "z"], "no_finite_mle", "Σ collapses"),
        (lambda t: t.assign(y=5), "y", "no_finite_mle", "exactly"),
        (lambda t: t.query("y > 0").head(3), "y", "no_finite_mle", "has 3 rows for"),
    ],
)
def test_each_kind_of_awkward_table_is_named(change, responses, status, note):
    fit = ss.fit(change(simulated(100)), responses)
    assert fit.status == status
    assert note in " ".join(fit.notes)
    assert json.dumps(fit.to_dict(), allow_nan=False)
    assert fit.status in str(fit.summary())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda t: t.assign(y=t["y"].where(t.index != 17, -3)),
            r"reaches -3 \(row 17\), below the lower limit 0",
        ),
        (lambda t: t.assign(x=t["x"].astype(str).where(t.index != 4, "oops")), "oops"),
        (lambda t: t.assign(name=[f"p{i % 70}" for i in t.index]), "too many for dummies"),
        (lambda t: t.assign(x=np.nan), "No row is complete"),
        (lambda t: t.assign(intercept=t["x"]), "Two terms would be named 'intercept'"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(change, message):
    with pytest.raises(ss.SampleScopeError, match=message):
        ss.fit(change(simulated(100)), "y", lower=0)


def test_new_samples_agree_with_the_predictions_and_keep_the_index():
    fit = ss.fit(simulated(300, upper=2), "y", ["x"], upper=2)
    rows = pd.DataFrame({"X": [0.5] * 20_000 + [np.nan]}, index=np.arange(20_001) + 7)
    draws, predicted = fit.sample(rows)["y"], fit.predict(rows)
    assert (
        list(draws.index[draws.isna()])
        == list(predicted.index[predicted["latent_mean"].isna()])
        == [20_007]
    )
    draws = draws.dropna()
    inside = draws.between(0, 2, "neither")
    for values, name in [
        (draws, "observed_mean"),
        (inside, "p_uncensored"),
        (draws[inside], "mean_if_uncensored"),
    ]:
        assert values.mean() == pytest.approx(predicted[name].iloc[0], abs=4 * values.sem())


def test_distances_with_two_limits_match_quadrature():
    p, q = stats.norm(0.8, 1.1), stats.norm(1.1, 0.6)
    atoms = np.array([[law.cdf(0), law.sf(2)] for law in (p, q)])
    tv = (
        integrate.quad(lambda y: abs(p.pdf(y) - q.pdf(y)), 0, 2, limit=200)[0]
        + np.abs(np.diff(atoms.T)).sum()
    )
    kl = integrate.quad(lambda y: p.pdf(y) * (p.logpdf(y) - q.logpdf(y)), 0, 2)[0] + atoms[
        0
    ] @ np.log(atoms[0] / atoms[1])
    assert scalar_tv(np.array([0.8]), 1.1, np.array([1.1]), 0.6, 0, 2)[0] == pytest.approx(tv / 2)
    assert scalar_kl(*np.array([0.8, 1.1, 1.1, 0.6]), 0, 2) == pytest.approx(kl)


@pytest.mark.slow
def test_a_planned_n_meets_its_target_in_fresh_trials_fitted_as_a_user_would():
    table = simulated(300, upper=2)[["y", "x", "g"]]
    truth = ss.fit(table, "y", upper=2)
    plan, runs = ss.plan(truth.study(), epsilon=0.05, success_rate=0.8), 250
    means, successes = truth.predict()["latent_mean"].to_numpy(), 0
    for seed in range(runs):
        rows = table.sample(plan.n, replace=True, random_state=seed, ignore_index=True)
        fit = ss.fit(rows.assign(y=truth.sample(rows, seed)["y"]), "y", upper=2)
        fitted = fit.predict(table)["latent_mean"].to_numpy()
        successes += scalar_tv(means, truth.sigma["y"], fitted, fit.sigma["y"], 0, 2).mean() <= 0.05
    assert successes / runs == pytest.approx(0.8, abs=3 * np.sqrt(0.16 / runs))


def test_the_picture_of_fit_exposes_a_wrong_model():
    from samplescope.families.regression.pilot.fit_chart import fit_charts

    table = simulated(2000)
    misses = []
    for y in (table["y"], table["y"] ** 3):
        bins = fit_charts(ss.fit(table.assign(y=y), "y", ["x", "g"]))["y"].table
        misses.append(
            (~bins["observed"].between(bins["simulated low"], bins["simulated high"])).sum()
        )
    assert misses[0] <= 4 < 10 <= misses[1]


def test_column_names_stay_text_in_the_notebook_summary():
    fit = ss.fit(simulated(60).rename(columns={"x": "<b>x</b>"}), "y")
    assert "&lt;b&gt;x&lt;/b&gt;" in fit._repr_html_()
    assert "<b>" not in fit._repr_html_()


def test_the_plan_command_says_what_you_have_and_what_it_assumes(tmp_path):
    simulated(120).to_csv(path := tmp_path / "pilot.csv", index=False)
    result = CliRunner().invoke(main, ["plan", str(path), "--response", "y", "--precision", "0.2"])
    expected = ss.plan(ss.fit(path, "y").study(), precision=0.2)
    assert result.stdout == f"You have 120 rows. {expected}\n".replace(
        "model='linear'", "--model linear"
    )
    assert str(expected).endswith("y is censored below 0.")


def test_a_grid_of_plans_says_once_what_it_assumes_also_when_opened_again(tmp_path):
    study = ss.fit(simulated(120), "y").study()
    plans = ss.plan(study, [0.2, 0.3], precision=0.5, executor=1, path=tmp_path / "plans.jsonl")
    for each in (plans, ss.load(tmp_path / "plans.jsonl")):
        assert str(each).count("y is censored below 0") == 1
