"""Maximise the joint likelihood: EM steps to get near, then BFGS from the BHHH matrix."""

import numpy as np

from samplescope.arrays import Array
from samplescope.generative.covariance import least_correlation_eigenvalue
from samplescope.generative.joint_likelihood import Scores
from samplescope.generative.joint_problem import JointProblem, Parameters
from samplescope.generative.status import Status

EM_STEPS = 3
RESTARTS = 8
STEPS_PER_RESTART = 15
SINGULAR = 1e-7


class Chart:
    """Unconstrained coordinates (A, M) around a base: W = W₀ + L₀A and Σ = L₀MMᵀL₀ᵀ.

    M is lower triangular, with its diagonal in logs. Without censoring the information here
    would be nearly nI, however ill-conditioned Σ is.
    """

    def __init__(self, base: Parameters, fix_covariance: bool = False) -> None:
        self.base = base
        self._factor = np.linalg.cholesky(base.covariance)
        self._lower = np.tril_indices(0 if fix_covariance else len(base.covariance))
        self._split = base.coefficients.size
        self.size = self._split + len(self._lower[0])

    def parameters(self, point: Array) -> Parameters:
        """Return the parameters at a point of the chart."""
        offset = point[: self._split].reshape(self.base.coefficients.shape)
        factor = self._factor @ self._triangle(point)
        return Parameters(self.base.coefficients + self._factor @ offset, factor @ factor.T)

    def gradient(self, point: Array, gradient: Parameters) -> Array:
        """Express a gradient at that point in the chart's coordinates."""
        triangle = self._triangle(point)
        d_triangle = 2 * self._factor.T @ gradient.covariance @ self._factor @ triangle
        d_triangle[np.diag_indices_from(triangle)] *= triangle.diagonal()
        d_offset = self._factor.T @ gradient.coefficients
        return np.concatenate([d_offset.ravel(), d_triangle[self._lower]])

    def row_scores(self, x: Array, scores: Scores) -> Array:
        """Return each row's gradient at the base, (rows, size)."""
        d_offset = (scores.d_mean @ self._factor)[:, :, None] * x[:, None, :]
        d_triangle = 2 * self._factor.T @ scores.d_covariance @ self._factor
        return np.hstack([d_offset.reshape(len(x), -1), d_triangle[:, *self._lower]])

    def _triangle(self, point: Array) -> Array:
        triangle = np.zeros_like(self._factor)
        triangle[self._lower] = point[self._split :]
        np.fill_diagonal(triangle, np.exp(triangle.diagonal()))
        return triangle


def maximise_joint(
    problem: JointProblem, start: Parameters, fix_covariance: bool, tolerance: float
) -> tuple[Parameters, Status]:
    """Climb until about `tolerance` / 2 of log-likelihood is left to gain."""
    at = start
    value, gradient = problem.evaluate(at)
    for _ in range(0 if fix_covariance else EM_STEPS):
        step = problem.em_step(at, gradient)
        new_value, new_gradient = problem.evaluate(step)
        if new_value <= value or least_correlation_eigenvalue(step.covariance) < SINGULAR:
            break
        at, value, gradient = step, new_value, new_gradient
    if value == -np.inf:
        return at, Status.NOT_CONVERGED

    for _ in range(RESTARTS):
        chart = Chart(at, fix_covariance)
        inverse = np.linalg.inv(_information(problem, chart))
        point = np.zeros(chart.size)
        slope = chart.gradient(point, gradient)
        for _ in range(STEPS_PER_RESTART):
            direction = inverse @ slope
            if slope @ direction < tolerance:
                return chart.parameters(point + direction), Status.CONVERGED
            # The likelihood is not concave, so every step is checked.
            move = direction / max(1, np.abs(direction).max() / 2)
            for _ in range(20):
                candidate = chart.parameters(point + move)
                new_value, gradient = problem.evaluate(candidate)
                if new_value >= value + 1e-4 * (slope @ move):
                    break
                move = move / 3
            else:
                return at, Status.NOT_CONVERGED
            if least_correlation_eigenvalue(candidate.covariance) < SINGULAR:
                return candidate, Status.SINGULAR
            at, value, point = candidate, new_value, point + move
            new_slope = chart.gradient(point, gradient)
            inverse = _bfgs_update(inverse, move, slope - new_slope)
            slope = new_slope
    return at, Status.NOT_CONVERGED


def _information(problem: JointProblem, chart: Chart) -> Array:
    """Estimate the information from the outer products of enough rows' scores (BHHH)."""
    total, rows = np.zeros((chart.size, chart.size)), 0
    for x, scores in problem.scores(chart.base):
        each = chart.row_scores(x, scores)
        total += each.T @ each
        rows += len(x)
        if rows >= 50 * chart.size:
            break
    # With few rows for each parameter the sum is nearly singular; lean on the uncensored form.
    ridge = 0.1 + min(0.1 * chart.size**2 / rows, rows / 2)
    return (total + ridge * np.eye(chart.size)) * (problem.n / rows)


def _bfgs_update(inverse: Array, move: Array, change: Array) -> Array:
    curvature = move @ change
    if curvature <= 1e-12:
        return inverse
    image = inverse @ change
    half = np.outer(move, (1 + change @ image / curvature) / 2 * move - image) / curvature
    updated: Array = inverse + half + half.T
    return updated
