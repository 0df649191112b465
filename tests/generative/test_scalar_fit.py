import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

from samplescope.numerics.censored.likelihood import BLOCK, CensoredLikelihood, evaluate, hessian
from samplescope.numerics.censored.scalar_fit import fit_scalar
from samplescope.numerics.censored.status import AT_A_LIMIT, Status
from samplescope.numerics.normal import log_cdf_and_slope
from support import finite_difference


def draw(n, k, seed, heavy=False):
    rng = np.random.default_rng(seed)
    x = rng.standard_cauchy((n, k)) if heavy else rng.standard_normal((n, k))
    return x, np.maximum(x.sum(axis=1) + rng.standard_normal(n), 0)


def log_likelihood(x, y, weights, sigma):
    law = stats.norm(x @ weights, sigma)
    return np.where(y > 0, law.logpdf(y), law.logcdf(0)).sum()


def test_the_slope_of_log_cdf_follows_its_asymptote_far_in_the_tail():
    z = np.array([1e3, 1e6])
    assert_allclose(log_cdf_and_slope(-z)[1], z + 1 / z, rtol=1e-10)


def test_the_likelihood_and_its_derivatives_agree_with_scipy_and_finite_differences():
    x, y = draw(60, 3, 0)
    exact, censored = (np.column_stack([-x, y])[rows].T for rows in (y > 0, y == 0))
    room = np.empty(censored.shape[1]), np.empty((3, BLOCK))
    likelihood = CensoredLikelihood(
        np.hstack([exact, censored]), exact.shape[1], exact @ exact.T, *room
    )

    def at(theta):
        gradient = np.empty(4)
        return evaluate(likelihood, theta, gradient), gradient

    theta, information = np.array([0.3, 1.2, -0.4, 0.8]), np.zeros((4, 4))
    value, gradient = at(theta)
    hessian(likelihood, theta, information)
    assert value == pytest.approx(log_likelihood(x, y, theta[:3] / 0.8, 1 / 0.8))
    assert_allclose(gradient, finite_difference(lambda t: at(t)[0], theta), 1e-6)
    assert_allclose(-information, np.tril(finite_difference(lambda t: at(t)[1], theta)), 1e-6)


@pytest.mark.parametrize("heavy", [False, True])
@pytest.mark.parametrize("sigma", [None, 1.3])
def test_no_general_optimiser_improves_on_the_fit(heavy, sigma):
    x, y = draw(200, 3, 1, heavy)
    fit = fit_scalar(x, y, sigma=sigma)
    other = optimize.minimize(
        lambda p: -log_likelihood(x, y, p[:3], sigma or np.exp(p[3])),
        [1, 1, 1, 0],
        method="Powell",
        tol=1e-10,
    )
    assert fit.status == Status.CONVERGED
    assert log_likelihood(x, y, fit.weights, fit.sigma) >= -other.fun - 1e-9
    assert_allclose(fit.weights, other.x[:3], atol=1e-4)


def test_without_censoring_the_fit_is_least_squares():
    x, y = draw(50, 4, 2)
    weights, squares, *_ = np.linalg.lstsq(x, y)
    fit = fit_scalar(x, y, lower=-np.inf)
    assert_allclose([*fit.weights, fit.sigma], [*weights, np.sqrt(squares[0] / 50)])


def test_a_maximum_exists_exactly_when_a_linear_programme_finds_no_way_out():
    verdicts = set()
    for seed in range(300):
        x, y = draw(9, 4, seed)
        if seed % 2:
            x[np.abs(x) < 1] = 0
        rows = np.column_stack([x, -y])
        bounds = [(-1, 1)] * 4 + [(0, 1)]
        gain = rows[y == 0].sum(axis=0) - np.eye(5)[4]
        way_out = optimize.linprog(
            gain, rows[y == 0], 0 * y[y == 0], rows[y > 0], 0 * y[y > 0], bounds
        )
        status = fit_scalar(x, y).status
        assert (status in AT_A_LIMIT) == (way_out.fun < -1e-9), seed
        verdicts.add(status)
    assert {Status.CONVERGED, Status.SEPARATED, Status.PERFECT_FIT} <= verdicts


def test_a_separated_group_is_always_zero_and_leaves_the_other_weights_alone():
    x, y = draw(80, 2, 3)
    group = np.arange(80) < 20
    y[group] = 0
    fit, rest = fit_scalar(np.column_stack([x, group]), y), fit_scalar(x[~group], y[~group])
    assert fit.status == Status.SEPARATED
    assert list(fit.separated) == list(group)
    assert_allclose([*fit.limiting_weights[:2], fit.sigma], [*rest.weights, rest.sigma], 1e-6)
    assert fit.limiting_weights[2] < -1e5
