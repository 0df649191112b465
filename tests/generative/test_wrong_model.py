import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import samplescope as ss
from samplescope.families.generative.distances.between import total_variation
from support import InProcess, summary, sweep

LAWS = {
    "laplace": stats.laplace(scale=0.5**0.5),
    "student_t": stats.t(5, scale=0.6**0.5),
    "uniform": stats.uniform(-(3**0.5), 12**0.5),
}
LINEAR = ss.GenerativeStudy(activation="linear", noise_law="laplace")


def plan(study, *aims, **options):
    return ss.plan(study, *aims, executor=InProcess(), **options)


def masses(law, mean, sigma, relu, cells):
    """Return the chances of small cells of y. Under a ReLU the first is that of y = 0."""
    edges = np.linspace(0 if relu else -12, 12, cells)
    return np.diff(law.cdf((np.r_[-np.inf, edges, np.inf] - mean) / sigma))


@pytest.mark.parametrize("law", LAWS)
def test_the_noise_has_the_named_law(law):
    study = LINEAR.replace(noise_law=law, signal=0, sigma=2)
    (data,) = study.generate(20_000, np.random.default_rng(0))
    assert stats.kstest(data.y.ravel() / 2, LAWS[law].cdf).pvalue > 1e-3


@pytest.mark.parametrize(("law", "floor"), [("laplace", 0.141302), ("student_t", 0.087240)])
def test_the_linear_floor_has_the_reference_value(law, floor):
    found = LINEAR.replace(noise_law=law).floor()
    assert found.level == pytest.approx(floor, abs=1e-6)
    assert found.margin == 0


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("activation", ["linear", "relu"])
@pytest.mark.parametrize("d", [1, 2])
def test_tv_is_against_the_real_truth(law, activation, d):
    study = ss.GenerativeStudy(k=1, d=d, signal=0.4, noise_law=law, activation=activation)
    (truth,), relu, cells = study.truth, activation == "relu", {1: 100_000, 2: 1500}[d]
    fit = replace(truth, weights=truth.weights + 0.3, covariance=1.44 * truth.covariance, law=None)
    p, q = masses(LAWS[law], 0.4, 1, relu, cells), masses(stats.norm, 0.7, 1.2, relu, cells)
    if d == 2:
        p, q = np.outer(p, p), np.outer(q, q)
    found = total_variation([truth], [fit], np.ones((40_000, 1)), np.random.default_rng(0))
    assert found.value == pytest.approx(np.abs(p - q).sum() / 2, abs=4 * found.se + 1e-3)


@pytest.mark.parametrize(
    "settings", [{}, {"activation": "relu"}, {"d": 2, "covariance": "full", "kappa": 9}], ids=str
)
def test_large_samples_settle_on_the_floor(settings):
    study = LINEAR.replace(**settings)
    floor, found = study.floor(), summary(study, 30_000, 8)
    assert abs(found["mean"] - floor.level) < floor.margin + 4 * found["se"]
    assert floor.margin < floor.level / 5


@pytest.mark.parametrize("activation", ["linear", "relu"])
def test_a_plan_below_the_floor_says_why_no_n_is_enough_without_a_long_search(activation):
    found = plan(study := LINEAR.replace(activation=activation), 0.03)
    assert found.impossible
    assert found.n is None
    assert found.trials < 200
    assert found.sentence == "No n is enough for TV ≤ 0.03 in 90% of trials"
    assert "Laplace" in found.caveats[0]
    assert found.floor == study.floor()


def test_a_plan_above_the_floor_has_an_answer():
    found = plan(LINEAR, 0.2, precision=0.1)
    assert found.reached
    assert not found.impossible
    assert found.caveats == []


def test_a_saved_grid_of_plans_keeps_its_floor(tmp_path):
    path, laws = tmp_path / "plans.jsonl", ["laplace", "normal"]
    made = plan(LINEAR, 0.1, noise_law=laws, precision=0.2, path=path)
    table = ss.load(path).summary()
    assert table.equals(made.summary())
    assert list(table["reached"]) == [False, True]
    assert table["floor"][0] == LINEAR.floor().level


def test_scoring_on_other_x_follows_the_exact_law():
    # Trained on x = 1 with known σ, the weight is off by Z/√n, and TV at x is 2Φ(|xZ|/2√n) − 1.
    study = ss.GenerativeStudy(
        activation="linear", x_distribution="constant", known_sigma=True, test_x="normal"
    )
    z = stats.norm.ppf((np.arange(1000) + 0.5) / 1000)
    expected = np.mean(2 * stats.norm.cdf(np.abs(np.outer(z, z)) / (2 * 5)) - 1)
    found = summary(study, 25, 1500)
    assert abs(found["mean"] - expected) < 4 * found["se"]


def test_the_law_for_scoring_leaves_the_fit_alone():
    usual, same, other = (
        sweep(ss.GenerativeStudy(test_x=law), 80, trials=4, metrics=["parameter_error"]).rows
        for law in (None, "normal", "cauchy")
    )
    assert usual.equals(same)
    assert usual["parameter_error"].equals(other["parameter_error"])
    assert (other["tv"] > usual["tv"]).all()


@pytest.mark.parametrize("settings", [{"noise_law": "uniform"}, {"test_x": "laplace"}], ids=str)
def test_theory_that_does_not_apply_is_left_out_with_its_reason(settings):
    study = ss.GenerativeStudy(**settings)
    assert study.theory([10, 100])[["rate", "prediction", "ceiling"]].isna().all(axis=None)
    assert "do not apply" in study.theory_gaps()["rate"]


@pytest.mark.parametrize(
    ("settings", "metrics", "words"),
    [
        ({"d": 2, "covariance": "full"}, [], "noise_law laplace .* full covariance and ReLU"),
        ({}, ["kl"], "kl cannot be scored with noise_law laplace"),
    ],
)
def test_what_cannot_be_scored_is_refused_by_name(settings, metrics, words):
    with pytest.raises(ss.SampleScopeError, match=words):
        sweep(ss.GenerativeStudy(noise_law="laplace", **settings), 50, trials=1, metrics=metrics)


def test_every_law_runs_with_every_estimator_and_with_layers():
    estimators = ["mle", "truncated", "least_squares"]
    for law, shape in itertools.product(LAWS, [{}, {"d": 2, "layers": 2}]):
        study = ss.GenerativeStudy(noise_law=law, estimators=estimators, **shape)
        assert sweep(study, [2, 60], trials=2).rows["tv"].between(0, 1).all()


def test_a_fit_with_no_noise_left_is_all_wrong():
    rows = sweep(LINEAR, 5, trials=3).rows
    assert set(rows["status"]) == {"perfect_fit"}
    assert list(rows["tv"]) == pytest.approx([1] * 3, abs=1e-3)


def test_least_squares_under_a_relu_has_a_floor_and_no_rate():
    study = ss.GenerativeStudy(estimators=["least_squares"])
    theory, floor = study.theory([100]).iloc[0], study.floor()
    assert theory[["rate", "prediction"]].isna().all()
    found = ss.sweep(study, 50_000, trials=20, executor=1).rows["tv"]
    assert abs(found.mean() - theory["floor"]) < floor.margin + 4 * found.sem() < floor.level / 10
    assert ss.plan(study, executor=1).impossible
    assert not study.replace(activation="linear").levels_off("tv")
