"""The scalar fit beside SciPy's L-BFGS-B."""

from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_ndtr

import samplescope as ss
from benchmarks.report import peer_table, seconds
from samplescope.numerics.censored.scalar_fit import fit_scalar


def draw(n: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    (data,) = ss.GenerativeStudy(k=k).generate(n, np.random.default_rng(0))
    return data.x, data.y[:, 0]


def lbfgsb(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return w and σ from the concave form, started from least squares on the positive rows."""
    positive, zero, y = x[y > 0], x[y <= 0], y[y > 0]

    def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
        u, v = theta[:-1], theta[-1]
        residual, z = v * y - positive @ u, -(zero @ u)
        log_cdf = log_ndtr(z)
        slope = np.exp(-z * z / 2 - log_cdf) / np.sqrt(2 * np.pi)
        value = residual @ residual / 2 - len(y) * np.log(v) - log_cdf.sum()
        gradient = np.append(slope @ zero - residual @ positive, residual @ y - len(y) / v)
        return value / len(x), gradient / len(x)

    start = np.linalg.solve(positive.T @ positive, y @ positive)
    start = np.append(start, 1) / np.std(y - positive @ start)
    bounds = [(None, None)] * x.shape[1] + [(1e-9, None)]
    theta = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-11).x
    return np.append(theta[:-1], 1) / theta[-1]


def run() -> str:
    rows = []
    for n, k in [(1000, 5), (10_000, 20), (1_000_000, 10)]:
        x, y = draw(n, k)
        fit = fit_scalar(x, y)
        np.testing.assert_allclose(lbfgsb(x, y), [*fit.weights, fit.sigma], atol=1e-4)
        ours, theirs = seconds(partial(fit_scalar, x, y), partial(lbfgsb, x, y))
        rows.append((f"n = {n:,}, k = {k}", ours, "SciPy's L-BFGS-B", theirs))
    return peer_table(rows)
