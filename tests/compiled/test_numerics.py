import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from samplescope.numerics import elementary
from samplescope.numerics.censored.joint.stacks import factorise, through_cholesky
from samplescope.numerics.linear import cholesky, solve
from samplescope.numerics.newton import maximise
from samplescope.numerics.normal import chances, log_cdf_and_slope, lower_quantile
from support import finite_difference

FAR = np.geomspace(1e-9, 1e12, 500)
Z = np.concatenate([-FAR, np.linspace(-37, 37, 4001), FAR])


def test_exp_and_log_are_right_to_the_last_digits():
    x = np.linspace(-707, 708, 3001)
    assert_allclose([elementary.exp(each) for each in x], np.exp(x), rtol=1e-15)
    y = np.concatenate([np.exp(x), 1 + np.linspace(-0.4, 0.5, 501), [1 - 1e-12]])
    assert_allclose([elementary.log(each) for each in y], np.log(y), rtol=1e-15)


def test_the_normal_functions_match_scipy_everywhere():
    log_cdf, slope = log_cdf_and_slope(Z)
    # Rounding z² alone moves Φ(−37) by 1e-13 of itself.
    assert_allclose(chances(Z), special.ndtr(Z), rtol=5e-13, atol=1e-300)
    assert_allclose(log_cdf, special.log_ndtr(Z), rtol=1e-14, atol=1e-15)
    hazard = np.sqrt(2 / np.pi) / special.erfcx(-Z / np.sqrt(2))
    assert_allclose(slope, hazard, rtol=5e-13, atol=1e-300)


def test_infinities_and_nan_pass_through_the_normal_functions():
    z = np.array([-np.inf, np.inf, np.nan] * 20)
    assert_allclose(chances(z), [0, 1, np.nan] * 20)
    assert_allclose(log_cdf_and_slope(z)[0], [-np.inf, 0, np.nan] * 20)


def test_the_quantile_inverts_scipys_log_cdf():
    z = -np.append(0, np.geomspace(1e-3, 1e4, 500))
    assert_allclose([lower_quantile(each) for each in special.log_ndtr(z)], z, rtol=0, atol=1e-11)


def test_a_redundant_column_is_reported_and_left_at_zero():
    x = np.random.default_rng(0).normal(size=(9, 3)) @ [[1, 0, 2, 0], [0, 1, 1, 0], [0, 0, 0, 1]]
    factor, found = np.zeros((4, 4)), np.zeros(4)
    assert cholesky(x.T @ x, 2, factor, 1e-10)
    assert not cholesky(x.T @ x, 4, factor, 1e-10)
    solve(factor, 4, x.T @ x @ [1, 1, 1, 1], found)
    assert_allclose(found, [3, 2, 0, 1])


def test_a_stack_of_factors_matches_lapack_and_finite_differences():
    rng = np.random.default_rng(0)
    matrix, pull = np.cov(rng.normal(size=(4, 9))), np.tril(rng.normal(size=(4, 4)))
    stack, slope = np.dstack([matrix, -matrix]), np.dstack([pull, pull])
    factorise(stack)
    through_cholesky(stack, slope)
    assert_allclose(np.tril(stack[..., 0]), np.linalg.cholesky(matrix))
    assert np.isnan(stack[0, 0, 1])
    expected = finite_difference(lambda at: np.vdot(pull, np.linalg.cholesky(at)), matrix)
    assert_allclose(slope[..., 0].ravel(), expected, atol=1e-7)


def test_the_solver_fits_another_likelihood_from_a_start_that_needs_damping():
    counts = np.array([3.0, 40, 7])

    def evaluate(y, theta, gradient):
        gradient[:] = y - np.exp(theta)
        return y @ theta - np.exp(theta).sum()

    def inform(y, theta, information):
        information[:] = np.diag(np.exp(theta))

    theta = np.full(3, -2.0)
    assert maximise(evaluate, inform, lambda *_: 1.0, counts, theta, 2, 0.0)
    assert theta == pytest.approx([np.log(3), np.log(40), -2], abs=1e-5)
