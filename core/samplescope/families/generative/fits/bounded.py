"""Maximise the joint likelihood with κ bounded: EM with a clipping M-step, sped up by SQUAREM."""

import numpy as np

from samplescope.families.generative.covariance import bound_condition
from samplescope.numerics.censored.joint.problem import JointProblem, Parameters
from samplescope.numerics.censored.status import Status

MAX_CYCLES = 100


def maximise_bounded(
    problem: JointProblem, start: Parameters, max_kappa: float, diagonal: bool, tolerance: float
) -> tuple[Parameters, Status]:
    """Climb until a cycle gains less than `tolerance` / 10 of log-likelihood."""

    def feasible(at: Parameters) -> Parameters:
        return Parameters(at.coefficients, bound_condition(at.covariance, max_kappa, diagonal))

    def step(at: Parameters) -> tuple[float, Parameters]:
        here = problem.evaluate(at)
        return here.value, feasible(problem.em_step(here)) if here.value > -np.inf else at

    at = feasible(start)
    previous = -np.inf
    for _ in range(MAX_CYCLES):
        value, first = step(at)
        if value == -np.inf:
            break
        if value - previous < tolerance / 10:
            return first, Status.CONVERGED
        previous = value
        first_value, second = step(first)
        leap_value, landed = step(feasible(_extrapolate(at, first, second)))
        at = landed if leap_value >= first_value else second
    return at, Status.NOT_CONVERGED


def _extrapolate(start: Parameters, first: Parameters, second: Parameters) -> Parameters:
    """Guess where many more EM steps would lead (Varadhan and Roland, 2008)."""
    scale = np.sqrt(np.trace(start.covariance))
    a, b, c = (np.hstack([p.coefficients, p.covariance / scale]) for p in (start, first, second))
    velocity, bend = b - a, c - 2 * b + a
    reach = np.clip(np.linalg.norm(velocity) / (np.linalg.norm(bend) + 1e-300), 1, 30)
    leap = a + 2 * reach * velocity + reach**2 * bend
    columns = start.coefficients.shape[1]
    covariance = leap[:, columns:] * scale
    return Parameters(leap[:, :columns], covariance) if np.trace(covariance) > 0 else second
