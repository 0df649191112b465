"""Maximise a censored regression's likelihood, and measure how sharp the maximum is."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from samplescope.arrays import Array
from samplescope.engine.seeding import Purpose, rng_at
from samplescope.families.generative.joint_fit import Coordinates, maximise_joint
from samplescope.families.generative.joint_problem import JointProblem, Parameters, whitener
from samplescope.families.generative.row_derivatives import RowDerivatives
from samplescope.families.generative.status import Status

BLOCK = 50_000
STEP = 1e-4


@dataclass(frozen=True, eq=False)
class Maximum:
    """The estimates, and their sampling covariance.

    That is over the coefficients, response by response, and then each log σ.
    """

    at: Parameters
    log_likelihood: float
    variance: Array
    status: Status = Status.CONVERGED


def scalar_maximum(
    z: Array, y: Array, at: Parameters, lower: Array, upper: Array, robust: bool
) -> Maximum:
    """Evaluate a fit of one response, given each row's limits."""
    k, sigma = z.shape[1], float(np.sqrt(at.covariance[0, 0]))
    information, spread = np.zeros((2, k + 1, k + 1))
    value = 0.0
    for i in range(0, len(y), BLOCK):
        x, outputs, low, high = (each[i : i + BLOCK] for each in (z, y, lower, upper))
        rows = RowDerivatives(outputs, x @ at.coefficients[0], sigma, low, high)
        value += rows.value.sum()
        information[:k, :k] -= (x.T * rows.mean_mean) @ x
        information[k] -= np.append(rows.mean_log_sigma @ x, rows.log_sigma_log_sigma.sum())
        scores = np.column_stack([x * rows.mean[:, None], rows.log_sigma])
        spread += scores.T @ scores
    information[:k, k] = information[k, :k]
    return Maximum(at, float(value), _variance(information, spread if robust else None))


def joint_maximum(z: Array, y: Array, start: Parameters, lower: Array, robust: bool) -> Maximum:
    """Fit several responses together, from their separate fits."""
    n, d = y.shape
    transform = whitener(z)
    white = z @ transform
    start = Parameters(start.coefficients @ (z.T @ white) / n, start.covariance)
    # A small table can afford a fine quadrature; in a large one the rows' errors average out.
    points = int(2 ** np.clip(np.round(np.log2(300_000 / n)), 3, 8))
    problem = JointProblem(white, y, start, points, rng_at(0, Purpose.FIT), lower)
    end, status = maximise_joint(problem, start, fix_covariance=False, tolerance=1e-7)
    found = Parameters(end.coefficients @ transform.T, end.covariance)
    if status != Status.CONVERGED:
        return Maximum(found, np.nan, np.empty((0, 0)), status)

    coordinates = Coordinates(end)
    information, spread = _joint_curvature(problem, coordinates)
    factor, (i, j) = np.linalg.cholesky(end.covariance), np.tril_indices(d)
    to_log_sigma = factor[:, i] * factor[:, j] / np.diag(end.covariance)[:, None]
    to_z = block_diag(np.kron(factor, transform), to_log_sigma)
    variance = to_z @ _variance(information, spread if robust else None) @ to_z.T
    return Maximum(found, problem.evaluate(end).value, variance)


def _joint_curvature(problem: JointProblem, coordinates: Coordinates) -> tuple[Array, Array]:
    """Return minus the Hessian, by differences of exact scores, and the scores' outer products."""
    base = coordinates.base
    d, k = base.coefficients.shape
    information, spread = np.zeros((2, coordinates.size, coordinates.size))
    # One shift of all rows' means gives the derivatives in all of a response's coefficients.
    for j, shift in enumerate(STEP * np.linalg.cholesky(base.covariance).T):
        for (x, up), (_, down) in zip(
            problem.scores(base, shift), problem.scores(base, -shift), strict=True
        ):
            change = coordinates.row_scores(x, up) - coordinates.row_scores(x, down)
            information[j * k : (j + 1) * k] -= x.T @ change / (2 * STEP)
    for i in range(d * k, coordinates.size):
        step = STEP * np.eye(1, coordinates.size, i)[0]
        above, below = (
            coordinates.gradient(p, problem.evaluate(coordinates.parameters(p)).gradient)
            for p in (step, -step)
        )
        information[i] = (below - above) / (2 * STEP)
    for x, scores in problem.scores(base):
        each = coordinates.row_scores(x, scores)
        spread += each.T @ each
    return (information + information.T) / 2, spread


def _variance(information: Array, spread: Array | None) -> Array:
    inverse = np.linalg.inv(information)
    return inverse if spread is None else inverse @ spread @ inverse
