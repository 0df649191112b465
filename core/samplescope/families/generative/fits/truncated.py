"""Truncated regression: the likelihood of one output's positive rows, given that they are so."""

import numpy as np
import scipy

from samplescope.arrays import Array
from samplescope.numerics.censored.joint.problem import whitener
from samplescope.numerics.censored.scalar_fit import ScalarFit, fit_scalar
from samplescope.numerics.censored.status import AT_A_LIMIT, Status
from samplescope.numerics.normal import log_cdf_and_slope

MAX_STANDARD_MEAN = 8.0
"""Without a bound on −mean/σ, rows that look exponential would send the mean to −∞."""


def fit_truncated(x: Array, y: Array, sigma: float | None) -> ScalarFit:
    """Fit the rows with y > 0, keeping mean/σ at their average x above −8.

    When x does not vary, mean/σ is kept below 8 as well.
    """
    x, y = x[y > 0], y[y > 0]
    start = fit_scalar(x, y, -np.inf, sigma=sigma)
    if start.status in AT_A_LIMIT or not x.any():
        return start

    # Turn white coordinates so that the first alone moves the average mean, and bound that one.
    transform = whitener(x)
    average = x.mean(axis=0) @ transform
    turn = np.linalg.qr(average[:, None], mode="complete")[0]
    reach = float(average @ turn[:, 0])
    transform = transform @ turn * np.copysign(1, reach)
    constant = not np.ptp(x, axis=0).any()
    design = (x[:1] if constant else x) @ transform
    fitted = x @ start.weights
    centre = fitted @ (x @ transform) / len(y) / start.sigma
    spread = float(np.mean((y - fitted) ** 2)) / start.sigma**2

    def loss(point: Array) -> tuple[float, Array]:
        u, v = point[:-1], np.exp(point[-1])
        # Least-squares residuals are orthogonal to x, so the rows' squares sum in closed form.
        gap = u - v * centre
        log_cdf, slope = log_cdf_and_slope(design @ u)
        value = (v**2 * spread + gap @ gap) / 2 - point[-1] + log_cdf.mean()
        d_log_v = v**2 * spread - v * (gap @ centre) - 1
        return float(value), np.append(gap + slope @ design / len(design), d_log_v)

    limit = MAX_STANDARD_MEAN / max(abs(reach), 1e-12)
    bounds = [(-limit, limit if constant else np.inf)] + [(-np.inf, np.inf)] * (len(centre) - 1)
    bounds.append((0, 0) if sigma else (-30, 30))
    end = scipy.optimize.minimize(
        loss,
        np.append(centre, 0),
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        options={"ftol": 1e-15, "gtol": 1e-8, "maxiter": 1000},
    )
    fitted_sigma = start.sigma / float(np.exp(end.x[-1]))
    status = Status.NOT_CONVERGED if end.status == 1 else start.status
    return ScalarFit(transform @ end.x[:-1] * fitted_sigma, fitted_sigma, status)
