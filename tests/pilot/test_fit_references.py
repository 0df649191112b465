import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

import samplescope as ss
from samplescope.cli import main
from support import REFERENCE, reference, third_party

REAL = reference("censored/real_fits.json")
HARD = {case["file"]: case for case in reference("censored/hard/expected.json")}
FOLDER = REFERENCE / "censored" / "hard"


def command(path, responses, covariates, *options):
    columns = ["--response", ",".join(responses), "--covariates", ",".join(covariates)]
    result = CliRunner().invoke(main, ["fit", str(path), *columns, *options, "--json"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def hard(name, *options):
    return command(FOLDER / name, ["y"], HARD[name]["covariates"], *options)


def effects(rows):
    return {row["term"]: row["effect"] for row in rows}


@pytest.mark.parametrize("case", REAL["scalar"], ids=lambda case: case["response"])
def test_real_fits_match_survreg(case):
    name = case["response"]
    found = command(third_party(f"censored/{case['file']}"), [name], case["covariates"])
    assert found["status"] == "converged"
    assert found["log_likelihood"] == pytest.approx(case["loglik"], abs=1e-6)
    assert found["coefficients"][name] == pytest.approx(case["coef"], rel=1e-5)
    assert found["standard_errors"][name] == pytest.approx(case["se"], rel=1e-5)
    assert found["covariance"][0][0] == pytest.approx(case["sigma"] ** 2, rel=1e-5)
    assert found["log_sigma_se"][name] == pytest.approx(case["se_log_sigma"], rel=1e-5)
    assert (found["n_used"], found["censored"][name]["lower"]) == (case["n"], case["n_censored"])
    assert effects(found["marginal_derivatives"]) == pytest.approx(
        case["ame_observed_mean"], rel=1e-5
    )
    null = command(third_party(f"censored/{case['file']}"), [name], [])
    assert null["log_likelihood"] == pytest.approx(case["loglik_null"], abs=1e-6)


@pytest.mark.parametrize("case", REAL["multivariate"], ids=lambda case: case["file"])
def test_real_multivariate_fits_match_mvtnorm(case):
    found = command(third_party(f"censored/{case['file']}"), case["responses"], case["covariates"])
    assert found["status"] == "converged"
    assert found["log_likelihood"] == pytest.approx(case["loglik"], abs=0.02)
    weights, errors = (pd.DataFrame(found[key]).T for key in ("coefficients", "standard_errors"))
    assert (np.abs(weights - np.array(case["W"])) < 0.02 * errors).all(axis=None)
    assert_allclose(found["covariance"], case["Sigma"], rtol=2e-3)


@pytest.mark.parametrize("name", HARD)
def test_awkward_tables_get_the_right_answer_or_a_named_cause(name):
    case, expected = HARD[name], HARD[name]["expected"]
    found = hard(name, "--lower", str(case["lower"]), "--upper", str(case["upper"]))
    assert found["status"] == expected["status"].replace("ok", "converged")
    if (fit := expected["fit"]) is None:
        assert (found["coefficients"], found["standard_errors"], found["covariance"]) == (
            {},
            {},
            None,
        )
        return
    assert found["log_likelihood"] == pytest.approx(fit["loglik"], abs=1e-5)
    assert found["coefficients"]["y"] == pytest.approx(fit["coef"], rel=1e-4)
    assert found["standard_errors"]["y"] == pytest.approx(fit["se"], rel=1e-4)
    assert found["sigma"]["y"] == pytest.approx(fit["sigma"], rel=1e-4)
    assert found["n_used"] == fit["n_used"]
    assert not any("Warning" in note for note in found["notes"])


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("all_censored_group.csv", "No finite estimate for 'g':"),
        ("all_censored.csv", "every row of 'y' is at a limit"),
        ("perfect_fit.csv", "determine 'y' exactly (intercept 1, x 2)"),
        ("collinear.csv", "Dropped 'c':"),
        ("categorical.csv", "'coast' is its base level"),
        ("missing_values.csv", "Dropped 7 incomplete rows"),
        ("nonzero_limit.csv", "Tobit, since 'y' piles up at 2.5."),
        ("two_limits.csv", "piles up at 0 and 100."),
        ("no_censoring.csv", "linear, since 'y' is a measurement"),
    ],
)
def test_the_notes_name_the_cause(name, note):
    assert note in " ".join(hard(name)["notes"])


def test_predictions_and_effects_are_labelled_and_right():
    path, expected = FOLDER / "marginal_effects.csv", HARD["marginal_effects.csv"]["expected"]
    fit = ss.fit(path, "y")
    at_means = fit.predict(pd.read_csv(path).mean().to_frame().T).iloc[0]
    assert list(at_means.index) == [
        "latent_mean",
        "p_uncensored",
        "observed_mean",
        "mean_if_uncensored",
    ]
    assert_allclose(at_means, list(expected["at_means"].values()), rtol=1e-4)
    assert_allclose(
        fit.marginal_effects()["effect"], list(expected["average_effect_on_mean"].values()), 1e-4
    )
    on_chance = fit.marginal_effects("p_uncensored")["effect"][0]
    assert on_chance == pytest.approx(expected["average_effect_on_p_positive"]["x"], rel=1e-4)


def test_a_study_of_sorted_rows_draws_from_all_of_them_and_counts_failures():
    study = ss.fit(FOLDER / "sorted_rows.csv", "y").study()
    small, large = ss.sweep(study, [4, 60], trials=30).summary()["failed"]
    assert small > 0.3
    assert large == 0
