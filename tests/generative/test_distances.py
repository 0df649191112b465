import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from samplescope.families.generative.distances.between import (
    kl_divergence,
    scalar_kl,
    total_variation,
)
from samplescope.families.generative.model import Layer
from support import reference, scalar_tv

REFERENCE = reference("distances.json")
means, sigmas = st.floats(-50, 50), st.floats(1e-3, 1e3)
limits = st.sampled_from([0.0, -np.inf])


def tv(mean_p, sigma_p, mean_q, sigma_q, lower=0.0):
    return scalar_tv(np.array([mean_p], float), sigma_p, np.array([mean_q], float), sigma_q, lower)[
        0
    ]


def model(mean, covariance, relu=True):
    return [
        Layer(
            np.array(mean, float)[:, None], np.zeros(len(mean)), np.array(covariance, float), relu
        )
    ]


def sampled(distance, p, q, rows=40_000):
    return distance(p, q, np.ones((rows, 1)), np.random.default_rng(0))


@pytest.mark.parametrize("case", REFERENCE["scalar_tv"])
def test_scalar_tv_matches_high_precision_quadrature(case):
    *parameters, expected = case.values()
    assert tv(*parameters) == pytest.approx(expected, rel=1e-9)


@given(means, sigmas, means, sigmas, limits, st.floats(1e-3, 1e3))
def test_tv_is_in_the_unit_interval_symmetric_and_free_of_scale(a, s, b, t, lower, scale):
    value = tv(a, s, b, t, lower)
    assert 0 <= value <= 1
    assert tv(b, t, a, s, lower) == pytest.approx(value, abs=1e-12)
    assert tv(a * scale, s * scale, b * scale, t * scale, lower) == pytest.approx(value, abs=1e-9)
    assert tv(a, s, a, s, lower) == 0


@given(means, sigmas, means, sigmas, limits)
def test_tv_obeys_pinsker_and_censoring_only_lowers_it(a, s, b, t, lower):
    kl = scalar_kl(*np.array([a, s, b, t]), lower)
    assert 2 * tv(a, s, b, t, lower) ** 2 <= kl + 1e-9
    assert tv(a, s, b, t) <= tv(a, s, b, t, -np.inf) + 1e-12


def test_scalar_kl_matches_quadrature():
    p, q = stats.norm(0.3, 1.1), stats.norm(-0.4, 0.7)
    positive = integrate.quad(lambda y: p.pdf(y) * (p.logpdf(y) - q.logpdf(y)), 0, 20)[0]
    atom = p.cdf(0) * (p.logcdf(0) - q.logcdf(0))
    assert scalar_kl(*np.array([0.3, 1.1, -0.4, 0.7])) == pytest.approx(atom + positive)


@pytest.mark.parametrize("case", REFERENCE["bivariate_tv"])
def test_bivariate_tv_matches_quadrature(case):
    p, q = model(case["mean_p"], case["cov_p"]), model(case["mean_q"], case["cov_q"])
    found = sampled(total_variation, p, q)
    assert found.value == pytest.approx(case["tv"], abs=4 * found.se + 1e-4)
    assert found.se < 0.01 * found.value


@pytest.mark.parametrize("correlation", [0, 0.9, -0.6])
@pytest.mark.parametrize("mean", [0.5, -3, -5])
def test_sampled_distances_stay_accurate_when_nearly_every_output_is_zero(mean, correlation):
    # The second output is 0 for certain under both, so the answer is the first output's own.
    covariance = np.array([[1, correlation, 0], [correlation, 1, 0], [0, 0, 1]])
    p = model([mean, -40, mean - 9], covariance)
    q = model([mean + 0.1, -40, mean - 9], 1.05 * covariance)
    exact = np.array([mean, 1, mean + 0.1, np.sqrt(1.05)])
    for distance, expected in [(total_variation, tv(*exact)), (kl_divergence, scalar_kl(*exact))]:
        found = sampled(distance, p, q, rows=4000)
        assert found.value == pytest.approx(expected, abs=4 * found.se + 1e-9 * expected)
        assert found.se < 0.06 * found.value


def test_rare_correlated_outputs_match_a_grid_over_the_quadrant():
    p, q = ([-3, -3.2], [[1, 0.8], [0.8, 1]]), ([-2.95, -3.3], [[1, 0.7], [0.7, 1.1]])
    step = 0.01
    grid = np.arange(-9, 4, step) + step / 2
    cells = np.dstack(np.meshgrid(grid, grid))
    gap = (
        stats.multivariate_normal(*p).pdf(cells) - stats.multivariate_normal(*q).pdf(cells)
    ) * step**2
    zeros = int((grid < 0).sum())
    for axis in (0, 1):
        gap = np.add.reduceat(gap, [0, *range(zeros, len(grid))], axis=axis)
    found = sampled(total_variation, model(*p), model(*q))
    assert found.value == pytest.approx(np.abs(gap).sum() / 2, abs=4 * found.se)
    assert found.se < 0.01 * found.value


def test_linear_tv_has_its_closed_form_and_an_honest_standard_error():
    covariance = np.array([[2, 0.7], [0.7, 1]])
    shift = np.array([0.2, -0.1])
    p, q = model([0, 0], covariance, False), model(shift, covariance, False)
    exact = 2 * stats.norm.cdf(np.sqrt(shift @ np.linalg.solve(covariance, shift)) / 2) - 1
    rng = np.random.default_rng(0)
    found = [total_variation(p, q, np.ones((500, 1)), rng) for _ in range(200)]
    z = np.array([(each.value - exact) / each.se for each in found])
    assert abs(z.mean()) < 4 / np.sqrt(200)
    assert z.std() == pytest.approx(1, abs=4 / np.sqrt(400))
