import numpy as np
import pytest
from scipy import special

import samplescope as ss
from support import reference, summary, sweep

LAWS = ["normal", "laplace", "mixture", "constant", "uniform", "cauchy", "correlated", "sparse"]
FIGURE_2 = [point for point in reference("figures.json") if point["figure"] == "2"]


@pytest.mark.parametrize("case", reference("distances.json")["linear"]["mean_tv"], ids=str)
def test_mean_tv_follows_the_exact_linear_law(case):
    study = ss.GenerativeStudy(k=case["k"], activation="linear", known_sigma=True)
    found = summary(study, case["n"], 200)
    assert found["mean"] == pytest.approx(case["mean_tv"], abs=4 * found["se"])


@pytest.mark.parametrize("point", FIGURE_2, ids=lambda p: f"{p['x']}-k{p['k']}-n{p['n']}")
def test_figure_2_matches_an_independent_implementation(point):
    found = summary(ss.GenerativeStudy(k=point["k"], x_distribution=point["x"]), point["n"], 200)
    assert found["mean"] == pytest.approx(
        point["mean_tv"], abs=4 * np.hypot(found["se"], point["se"])
    )


@pytest.mark.parametrize("law", ["normal", "laplace"])
def test_the_prediction_is_within_five_percent_of_simulation(law):
    study = ss.GenerativeStudy(x_distribution=law)
    found = summary(study, 10_000, 700)  # a standard error of about 1.2%
    assert study.theory([10_000])["prediction"].item() == pytest.approx(found["mean"], rel=0.05)


def test_the_linear_prediction_has_a_closed_form():
    # With known σ the score is z·x, so c = E|z| E‖x‖ / √(2π).
    mean_length = np.sqrt(2) * special.gamma(3) / special.gamma(2.5)
    theory = ss.GenerativeStudy(activation="linear", known_sigma=True).theory([100]).iloc[0]
    assert theory["prediction"] == pytest.approx(mean_length / np.pi / 10, rel=0.015)
    assert theory["pinsker"] == pytest.approx(np.sqrt(5 / 200))


@pytest.mark.parametrize(("d", "size", "parameters", "argument"), [(1, 5, 6, 1), (3, 24, 18, 1500)])
def test_the_theory_curves_obey_their_formulas(d, size, parameters, argument):
    theory = ss.GenerativeStudy(d=d, kappa=10).theory([10**4], constant=0.3).iloc[0]
    epsilon = theory["theorem"]
    assert 0.3 * size / epsilon**2 * np.log(argument / epsilon) == pytest.approx(10**4)
    assert theory["rate"] == pytest.approx(np.sqrt(size) / 100)
    assert theory["ceiling"] == pytest.approx(np.sqrt(parameters / (2 * np.pi)) / 100)
    assert np.isnan(theory["pinsker"])


def test_cauchy_has_no_prediction_and_says_why():
    study = ss.GenerativeStudy(x_distribution="cauchy")
    assert np.isnan(study.theory(100)["prediction"].item())
    assert "Fisher information" in study.theory_gaps()["prediction"]


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize(
    "settings",
    [{}, {"activation": "linear"}, {"known_sigma": True}, {"d": 2, "kappa": 1000, "bias": -2}],
    ids=str,
)
def test_every_trial_ends_in_a_row_with_a_status_and_a_tv(law, settings):
    study = ss.GenerativeStudy(x_distribution=law, **settings)
    rows = sweep(study, [1, 3, 6, 12, 200], trials=6, metrics=list(study.metrics)).rows
    assert len(rows) == 30
    assert rows[["tv", "tv_in_sample"]].stack().between(0, 1).all()
    assert rows.notna().all(axis=None)
    assert "not_converged" not in set(rows["status"])


def test_fits_with_no_maximum_score_their_limits():
    silent = sweep(ss.GenerativeStudy(x_distribution="constant", signal=-3), 5, trials=1).rows
    assert silent["status"].item() == "all_censored"
    assert silent["tv"].item() == pytest.approx(special.ndtr(-3))
    exact = sweep(ss.GenerativeStudy(activation="linear"), 3, trials=1).rows
    assert exact["status"].item() == "perfect_fit"
    assert exact["tv"].item() == pytest.approx(1, abs=1e-6)


def test_further_metrics_have_their_known_means():
    study = ss.GenerativeStudy(activation="linear", known_sigma=True)
    result = sweep(study, 50, trials=400, metrics=["kl", "parameter_error"])
    # ‖ŵ − w‖² has mean k / (n − k − 1), and KL is half of it.
    for values in (result.rows["parameter_error"] ** 2, 2 * result.rows["kl"]):
        assert values.mean() == pytest.approx(5 / 44, abs=4 * values.sem())


def test_in_sample_tv_is_the_smaller_at_small_n():
    rows = sweep(ss.GenerativeStudy(k=20), 60, trials=30, metrics=["tv_in_sample"]).rows
    gap = rows["tv"] - rows["tv_in_sample"]
    assert gap.mean() > 4 * gap.sem()
