"""Maximise the joint likelihood: EM steps to get near, then BFGS from the BHHH matrix."""

import functools
import math

import numpy as np

from samplescope.arrays import Array
from samplescope.numerics.censored.joint.likelihood import Scores
from samplescope.numerics.censored.joint.problem import Evaluation, JointProblem, Parameters
from samplescope.numerics.censored.joint.stacks import factorise
from samplescope.numerics.censored.status import Status

EM_STEPS = 3
MAX_STEPS = 200
COORDINATES_RADIUS = 0.5  # further from their base they are no longer well scaled
ROWS_PER_PARAMETER = 30
SINGULAR = 1e-7

_lower_triangle = functools.cache(np.tril_indices)


class Coordinates:
    """Unconstrained coordinates (A, M) around a base: W = W₀ + L₀A and Σ = L₀MMᵀL₀ᵀ.

    M is lower triangular, with its diagonal in logs. Without censoring the information here
    would be nearly nI, however ill-conditioned Σ is.
    """

    def __init__(self, base: Parameters, fix_covariance: bool = False) -> None:
        self.base = base
        self._factor = np.linalg.cholesky(base.covariance)
        self._lower = _lower_triangle(0 if fix_covariance else len(base.covariance))
        self._split = base.coefficients.size
        self.size = self._split + len(self._lower[0])

    def parameters(self, point: Array) -> Parameters:
        """Return the parameters at a point of the coordinates."""
        offset = point[: self._split].reshape(self.base.coefficients.shape)
        factor = self._factor @ self._triangle(point)
        return Parameters(self.base.coefficients + self._factor @ offset, factor @ factor.T)

    def gradient(self, point: Array, gradient: Parameters) -> Array:
        """Express a gradient at that point in these coordinates."""
        triangle = self._triangle(point)
        d_triangle = 2 * self._factor.T @ gradient.covariance @ self._factor @ triangle
        d_triangle.flat[:: len(triangle) + 1] *= triangle.diagonal()
        d_offset = self._factor.T @ gradient.coefficients
        return np.concatenate([d_offset.ravel(), d_triangle[self._lower]])

    def row_scores(self, x: Array, scores: Scores) -> Array:
        """Return each row's gradient at the base, (rows, size)."""
        # NumPy is slow along a short axis, so the rows run along the last one.
        (n, k), factor, (i, j) = x.shape, self._factor, self._lower
        found = np.empty((self.size, n))
        d_offset = found[: self._split].reshape(len(factor), k, n)
        np.multiply((factor.T @ scores.d_mean.T)[:, None], x.T.copy(), out=d_offset)
        half = (scores.d_covariance.reshape(-1, len(factor)) @ factor).reshape(n, len(factor), -1)
        found[self._split :] = (2 * factor.T @ half.T)[j, i]
        return found.T

    def _triangle(self, point: Array) -> Array:
        triangle = np.zeros_like(self._factor)
        triangle[self._lower] = point[self._split :]
        np.fill_diagonal(triangle, np.exp(triangle.diagonal()))
        return triangle


def maximise_joint(
    problem: JointProblem, start: Parameters, fix_covariance: bool, tolerance: float
) -> tuple[Parameters, Status]:
    """Climb until about `tolerance` / 2 of log-likelihood is left to gain."""
    keep = ROWS_PER_PARAMETER * Coordinates(start, fix_covariance).size
    here = problem.evaluate(start, keep)
    if not fix_covariance:
        here = _get_near(problem, here, keep)
    if here.value == -np.inf:
        return start, Status.NOT_CONVERGED

    coordinates = None
    for _ in range(MAX_STEPS):
        if coordinates is None:
            coordinates = Coordinates(here.at, fix_covariance)
            inverse = np.linalg.inv(_information(coordinates, here, problem.n))
            point = np.zeros(coordinates.size)
            slope = coordinates.gradient(point, here.gradient)
        direction = inverse @ slope
        if slope @ direction < tolerance:
            return coordinates.parameters(point + direction), Status.CONVERGED
        # The likelihood is not concave, so every step is checked.
        move = direction / max(1, np.abs(direction).max() / 2)
        for _ in range(20):
            there = problem.evaluate(coordinates.parameters(point + move), keep)
            if there.value >= here.value + 1e-4 * (slope @ move):
                break
            move = move / 3
        else:
            break
        here, point = there, point + move
        if is_singular(here.at.covariance, SINGULAR):
            return here.at, Status.SINGULAR
        if np.abs(point).max() > COORDINATES_RADIUS:
            coordinates = None
        else:
            new_slope = coordinates.gradient(point, here.gradient)
            inverse, slope = _bfgs_update(inverse, move, slope - new_slope), new_slope
    return here.at, Status.NOT_CONVERGED


def _get_near(problem: JointProblem, here: Evaluation, keep: int) -> Evaluation:
    """Try the fit to the uncensored rows, which knows Σ's thin directions, then EM steps."""

    def better(at: Parameters | None) -> Evaluation:
        if at is None or is_singular(at.covariance, SINGULAR):
            return here
        return max(here, problem.evaluate(at, keep), key=lambda each: each.value)

    here = better(problem.uncensored_fit())
    for _ in range(EM_STEPS if here.value > -np.inf else 0):
        here = better(problem.em_step(here))
    return here


def _information(coordinates: Coordinates, here: Evaluation, n: int) -> Array:
    """Estimate the information from the outer products of the rows' scores (BHHH)."""
    total, rows = np.zeros((coordinates.size, coordinates.size)), 0
    for x, scores in here.scores:
        each = coordinates.row_scores(x, scores)
        total += each.T @ each
        rows += len(x)
    # With few rows for each parameter the sum is nearly singular; lean on the uncensored form.
    ridge = 0.1 + min(0.1 * coordinates.size**2 / rows, rows / 2)
    return (total + ridge * np.eye(coordinates.size)) * (n / rows)


def _bfgs_update(inverse: Array, move: Array, change: Array) -> Array:
    curvature = move @ change
    if curvature <= 1e-12:
        return inverse
    image = inverse @ change
    half = np.outer(move, (1 + change @ image / curvature) / 2 * move - image) / curvature
    updated: Array = inverse + half + half.T
    return updated


def is_singular(covariance: Array, tolerance: float) -> bool:
    """Return whether the outputs' correlation matrix has an eigenvalue below the tolerance."""
    # Then lowering its diagonal by that much leaves it with no Cholesky factor.
    lowered = np.array(covariance, float, order="C")
    lowered.flat[:: len(lowered) + 1] *= 1 - tolerance
    factorise(lowered.reshape(*lowered.shape, 1))
    return math.isnan(lowered[-1, -1])
