import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import samplescope as ss
from samplescope.families.generative.covariance import bound_condition, condition_number
from samplescope.numerics.censored.joint.fit import Coordinates
from samplescope.numerics.censored.joint.likelihood import JointLikelihood
from samplescope.numerics.censored.joint.orthant import log_orthant
from samplescope.numerics.censored.joint.problem import JointProblem, Parameters
from support import finite_difference, reference, sweep

FULL = ss.GenerativeStudy(k=2, d=3, kappa=30, covariance="full")


def fitted(study, n=600, **estimator):
    data = study.generate(n, np.random.default_rng(0))
    mle = study.replace(estimators=[{"name": "mle", **estimator}]).estimators[0]
    estimate = mle.fit(data, np.random.default_rng(0))
    assert estimate.status == "converged"
    return data[0], estimate.model[0]


@pytest.mark.parametrize(
    "case", reference("distances.json")["orthant"], ids=lambda c: str(c["upper"])
)
def test_orthant_probabilities_match_high_precision_quadrature(case):
    upper, covariance = np.array(case["upper"], float), np.array(case["cov"])
    order, repeats = np.argsort(upper), 30
    logs = log_orthant(
        np.tile(upper[order], (repeats, 1)),
        covariance[np.ix_(order, order)],
        np.random.default_rng(0).random((repeats, len(upper))),
        points=4096,
    )
    ratios = np.exp(logs - case["log_probability"])
    assert stats.sem(ratios) < 3e-4
    assert ratios.mean() == pytest.approx(1, abs=4 * stats.sem(ratios) + 1e-9)


def test_each_rows_likelihood_matches_scipy():
    rng = np.random.default_rng(0)
    covariance, mean = FULL.truth[0].covariance, rng.standard_normal((12, 3))
    y = np.maximum(rng.multivariate_normal([0, 0, 0], covariance, 12) + mean, 0)
    assert set((y == 0).sum(axis=1)) == {0, 1, 2, 3}
    found = JointLikelihood(y == 0, -mean, 1024, rng).value(y - mean, covariance)
    for residual, zero, value in zip(y - mean, y == 0, found, strict=True):
        seen, cross = covariance[~zero][:, ~zero], covariance[zero][:, ~zero]
        expected = stats.multivariate_normal.logpdf(residual[~zero], cov=seen) if len(seen) else 0
        if zero.any():
            gain = cross @ np.linalg.inv(seen)
            rest = covariance[zero][:, zero] - gain @ cross.T
            law = stats.multivariate_normal(gain @ residual[~zero], rest, seed=0)
            expected += law.logcdf(residual[zero])
        assert value == pytest.approx(expected, abs=2e-3)


def test_the_score_matches_finite_differences():
    rng = np.random.default_rng(0)
    study = FULL.replace(d=4)
    (truth,), (data,) = study.truth, study.generate(80, rng)
    base = Parameters(truth.weights, truth.covariance)
    problem, coordinates = JointProblem(data.x, data.y, base, 8, rng), Coordinates(base)
    point = 0.1 * rng.standard_normal(coordinates.size)
    found = coordinates.gradient(point, problem.evaluate(coordinates.parameters(point)).gradient)
    expected = finite_difference(
        lambda at: problem.evaluate(coordinates.parameters(at)).value, point
    )
    assert_allclose(found, expected, rtol=1e-5, atol=1e-6)


def test_the_linear_fit_is_least_squares_with_the_residuals_covariance():
    data, layer = fitted(FULL.replace(activation="linear"))
    weights = np.linalg.lstsq(data.x, data.y)[0]
    residual = data.y - data.x @ weights
    assert_allclose(layer.weights, weights.T)
    assert_allclose(layer.covariance, residual.T @ residual / len(residual))


@pytest.mark.parametrize(
    "change", [{}, {"activation": "linear"}, {"covariance": "diagonal"}], ids=str
)
def test_a_bound_of_one_gives_a_multiple_of_the_identity_and_a_slack_one_nothing(change):
    study = FULL.replace(**change)
    tight, free, slack = (fitted(study, max_kappa=bound)[1] for bound in (1, None, 1000))
    assert_allclose(tight.covariance, tight.covariance[0, 0] * np.eye(3), atol=1e-12)
    assert np.array_equal(slack.covariance, free.covariance)
    assert np.array_equal(slack.weights, free.weights)
    assert condition_number(fitted(study, max_kappa=5)[1].covariance) == pytest.approx(5)


def test_the_fit_with_one_shared_variance_matches_a_general_optimiser():
    data, layer = fitted(FULL, max_kappa=1)

    def loss(point):
        law = stats.norm(data.x @ point[:6].reshape(3, 2).T, np.exp(point[6]))
        return -np.where(data.y > 0, law.logpdf(data.y), law.logcdf(0)).sum()

    ours = np.append(layer.weights, np.log(layer.sigma[0]))
    assert loss(ours) == pytest.approx(optimize.minimize(loss, np.ones(7)).fun, abs=0.005)


def test_the_clipped_spectrum_is_the_likeliest_within_the_bound():
    scatter = np.array([0.02, 0.5, 1.0, 9.0])
    floors = np.geomspace(0.01, 9, 20_000)[:, None]
    spectra = np.clip(scatter, floors, 10 * floors)
    best = spectra[(np.log(spectra) + scatter / spectra).sum(axis=1).argmin()]
    assert_allclose(np.diag(bound_condition(np.diag(scatter), 10, False)), best, rtol=1e-3)


@pytest.mark.parametrize(
    "change", [{}, {"activation": "linear"}, {"known_sigma": True}, {"bias": -3}], ids=str
)
def test_tiny_samples_end_in_rows(change):
    rows = sweep(FULL.replace(**change), [1, 4, 8], trials=3, metrics=["kl"]).rows
    assert rows["tv"].between(0, 1).all()
    assert rows[["tv_se", "kl", "kl_se"]].notna().all(axis=None)


@pytest.mark.parametrize(("n", "trials"), [(2000, 40), (50_000, 20)])
@pytest.mark.slow
def test_there_is_no_false_floor(n, trials):
    study = ss.GenerativeStudy(d=4, kappa=100, covariance="full")
    found = ss.sweep(study, n, trials=trials).summary().iloc[0]  # a standard error of about 3%
    assert found["failed"] == 0
    assert found["mean"] == pytest.approx(study.theory(n)["prediction"].item(), rel=0.15)
