"""Damped Newton ascent of any concave log-likelihood."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from samplescope.numerics.compiled.routines import routine
from samplescope.numerics.compiled.signatures import Matrix, Vector
from samplescope.numerics.linear import cholesky, solve

Data = TypeVar("Data")

MAX_STEPS = 100
# The decrement is twice the log-likelihood still to gain, and the last full step squares it.
FINAL_DECREMENT = 1e-5
RIDGE = 1e-13


@routine
def maximise(
    evaluate: Callable[[Data, Vector, Vector], float],
    hessian: Callable[[Data, Vector, Matrix], None],
    longest_step: Callable[[Vector, Vector], float],
    data: Data,
    theta: Vector,
    free: int,
    near: float,
) -> bool:
    """Move the first `free` entries of θ uphill. Return whether they reach the maximum.

    The model is its data and three routines:

    - `evaluate(data, θ, gradient)` returns the log-likelihood and fills in its gradient;
    - `hessian(data, θ, matrix)` fills in the lower triangle of minus the Hessian, and is always
      called at the θ last evaluated;
    - `longest_step(θ, step)` is how much of a step, at most 1, keeps θ valid.

    Once the decrement is below `near`, the Hessian is taken to have all but stopped changing.
    """
    size = len(theta)
    gradient, step, moved = np.empty(size), np.empty(size), np.empty(size)
    information, factor = np.empty((size, size)), np.empty((size, size))
    value, decrement = evaluate(data, theta, gradient), np.inf
    for _ in range(MAX_STEPS):
        # The Hessian is the costly part, so first see whether the last one can finish the job.
        if not (decrement < near and _newton_step(factor, free, gradient, step) < FINAL_DECREMENT):
            hessian(data, theta, information)
            if not cholesky(information, free, factor, 0.0):
                _add_ridge(information, free)
                cholesky(information, free, factor, 0.0)
        decrement = _newton_step(factor, free, gradient, step)
        if decrement < FINAL_DECREMENT:
            _move(theta, 1.0, step, theta)
            return True
        length = longest_step(theta, step)
        while True:
            _move(theta, length, step, moved)
            reached = evaluate(data, moved, gradient)
            if reached >= value + 1e-4 * length * decrement:
                break
            length /= 2
            if not length >= 1e-12:
                return False
        _move(theta, length, step, theta)
        value = reached
    return False


@routine
def whole_step(theta: Vector, step: Vector) -> float:
    """Return 1, as the `longest_step` of a model in which every θ is valid."""
    return 1.0


@routine
def _newton_step(factor: Matrix, free: int, gradient: Vector, step: Vector) -> float:
    """Fill in the step, and return its decrement."""
    solve(factor, free, gradient, step)
    decrement = 0.0
    for i in range(len(step)):
        if i < free:
            decrement += gradient[i] * step[i]
        else:
            step[i] = 0.0
    return decrement


@routine
def _add_ridge(information: Matrix, free: int) -> None:
    """Where the likelihood is flat to within rounding, choose the shortest of the best steps."""
    trace = 0.0
    for i in range(free):
        trace += information[i, i]
    for i in range(free):
        information[i, i] += RIDGE * trace


@routine
def _move(start: Vector, length: float, step: Vector, end: Vector) -> None:
    for i in range(len(start)):
        end[i] = start[i] + length * step[i]
