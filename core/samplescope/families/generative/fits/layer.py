"""Maximum likelihood for one layer: each output alone, then together where Σ couples them."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array, Mask
from samplescope.engine.study import Estimate
from samplescope.families.generative.covariance import bound_condition, condition_number
from samplescope.families.generative.fits.bounded import maximise_bounded
from samplescope.families.generative.model import Layer, LayerData
from samplescope.numerics.censored.joint.fit import is_singular, maximise_joint
from samplescope.numerics.censored.joint.problem import JointProblem, Parameters, whitener
from samplescope.numerics.censored.scalar_fit import FAR, ScalarFit, fit_scalar
from samplescope.numerics.censored.status import AT_A_LIMIT, Status, worst

POINTS = 8
"""Quadrature points for each row's orthant probability."""

TOLERANCE = 1e-2
"""The squared distance to the maximum, in standard errors, at which a joint fit stops."""


def known_sigmas(data: LayerData) -> list[float | None]:
    """Return each output's σ, or None where it has to be estimated."""
    if data.known_covariance is None:
        return [None] * data.y.shape[1]
    return [float(sigma) for sigma in np.sqrt(np.diag(data.known_covariance))]


def independent_outputs(data: LayerData, fits: Sequence[ScalarFit]) -> Estimate[Layer]:
    """Put one fit for each output side by side, with no correlation unless it is known."""
    coefficients = np.array([fit.limiting_weights for fit in fits])
    return _estimate(data, fits, Parameters(coefficients, _diagonal(data, fits)), Status.CONVERGED)


def maximum_likelihood(
    data: LayerData, rng: Generator, max_kappa: float | None = None, censored: bool = True
) -> Estimate[Layer]:
    """Fit a layer. With `censored` false, zeros are taken for exact values."""
    censored = censored and data.relu
    lower, upper = (0, data.upper) if censored else (-np.inf, np.inf)
    design, sigmas = data.design, enumerate(known_sigmas(data))
    fits = [fit_scalar(design, data.y[:, j], lower, upper, sigma) for j, sigma in sigmas]
    if not (data.full_covariance or max_kappa):
        return independent_outputs(data, fits)

    whole = Parameters(np.array([fit.limiting_weights for fit in fits]), _diagonal(data, fits))
    # An output with no finite fit of its own has none jointly either; it stays at its limit.
    finite = np.array([fit.status not in AT_A_LIMIT for fit in fits])
    status = Status.CONVERGED
    if data.full_covariance and finite.sum() > 1:
        whole, status = _refit(data, whole, finite, censored, None, rng)

    known = data.known_covariance is not None
    if max_kappa and not known and finite.any() and condition_number(whole.covariance) > max_kappa:
        # The bound ties a vanishing σ to the others, which makes it finite.
        finite |= [fit.status == Status.PERFECT_FIT for fit in fits]
        whole, status = _refit(data, whole, finite, censored, max_kappa, rng)
        spectrum = np.linalg.eigvalsh(whole.covariance[np.ix_(finite, finite)])
        for j in np.flatnonzero(~finite):
            whole.covariance[j, j] = np.clip(whole.covariance[j, j], spectrum[0], spectrum[-1])
        for output, fit in enumerate(fits):
            if fit.status == Status.PERFECT_FIT:
                fits[output] = ScalarFit(fit.weights, fit.sigma, Status.CONVERGED)
    return _estimate(data, fits, whole, status)


def _diagonal(data: LayerData, fits: Sequence[ScalarFit]) -> Array:
    if data.known_covariance is not None:
        return data.known_covariance
    return np.diag(np.array([fit.sigma**2 for fit in fits], float))


def _estimate(
    data: LayerData, fits: Sequence[ScalarFit], whole: Parameters, status: Status
) -> Estimate[Layer]:
    layer = data.layer(whole.coefficients, whole.covariance)
    # "Always 0" needs a bias even in a model that has none.
    if silent := [j for j, fit in enumerate(fits) if fit.status == Status.ALL_CENSORED]:
        side = 1 if 2 * np.count_nonzero(data.y >= data.upper) > data.y.size else -1
        layer.bias[silent] = side * FAR * layer.sigma[silent]
    return Estimate(layer, worst([status, *(fit.status for fit in fits)]))


def _refit(
    data: LayerData,
    whole: Parameters,
    outputs: Mask,
    censored: bool,
    max_kappa: float | None,
    rng: Generator,
) -> tuple[Parameters, Status]:
    """Fit some outputs jointly, starting from `whole`, and leave the others as they are."""
    block = np.ix_(outputs, outputs)
    y, diagonal = data.y[:, outputs], not data.full_covariance
    coefficients, covariance = whole.coefficients.copy(), whole.covariance.copy()
    known = data.known_covariance is not None
    if not censored:
        if known:
            return whole, Status.CONVERGED
        residual = y - data.design @ coefficients[outputs].T
        covariance[block], status = _gaussian(residual.T @ residual / len(y), max_kappa, diagonal)
        return Parameters(coefficients, covariance), status

    transform = whitener(data.design)
    white = data.design @ transform
    start = Parameters(coefficients[outputs] @ (data.design.T @ white) / len(y), covariance[block])
    problem = JointProblem(white, y, start, 1 if diagonal else POINTS, rng)
    if max_kappa:
        end, status = maximise_bounded(problem, start, max_kappa, diagonal, TOLERANCE)
    else:
        end, status = maximise_joint(problem, start, known, TOLERANCE)
    coefficients[outputs] = end.coefficients @ transform.T
    if not known:
        covariance[block] = end.covariance
    return Parameters(coefficients, covariance), status


def _gaussian(scatter: Array, max_kappa: float | None, diagonal: bool) -> tuple[Array, Status]:
    if max_kappa:
        return bound_condition(scatter, max_kappa, diagonal), Status.CONVERGED
    if is_singular(scatter, 1e-10):
        return scatter + 1e-10 * np.diag(np.diag(scatter)), Status.SINGULAR
    return scatter, Status.CONVERGED
