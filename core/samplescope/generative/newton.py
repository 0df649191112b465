"""Damped Newton ascent of the censored likelihood."""

import numpy as np
from scipy.linalg.lapack import dposv

from samplescope.arrays import Array
from samplescope.generative.likelihood import CensoredLikelihood

MAX_STEPS = 100
# The decrement is twice the log-likelihood still to gain, and the last full step squares it.
FINAL_DECREMENT = 1e-5


def maximise(likelihood: CensoredLikelihood, theta: Array, fix_sigma: bool) -> tuple[Array, bool]:
    """Climb from `theta`. Return where it ends, and whether that is the maximum."""
    value, gradient, curvature = likelihood.evaluate(theta)
    for _ in range(MAX_STEPS):
        information = likelihood.information(theta, curvature)
        step = _solve(information, gradient, fix_sigma)
        if (decrement := float(gradient.dot(step))) < FINAL_DECREMENT:
            return theta + step, True
        size = 1.0 if theta[-1] + step[-1] > 0 else -0.9 * theta[-1] / step[-1]
        while True:
            moved = theta + size * step
            reached, gradient, curvature = likelihood.evaluate(moved)
            if not reached < value + 1e-4 * size * decrement:
                break
            size /= 2
            if size < 1e-12:
                return theta, False
        theta, value = moved, reached
        # This near the top the information hardly moves, and it is the costly part.
        if decrement < 1e-3 * likelihood.exact_rows:
            step = _solve(information, gradient, fix_sigma)
            if gradient.dot(step) < FINAL_DECREMENT:
                return theta + step, True
    return theta, False


def _solve(information: Array, gradient: Array, fix_sigma: bool) -> Array:
    if fix_sigma:
        padded = np.zeros(len(gradient))
        if len(gradient) > 1:
            padded[:-1] = _solve(information[:-1, :-1], gradient[:-1], fix_sigma=False)
        return padded
    _, step, failed = dposv(information, gradient)
    return np.linalg.lstsq(information, gradient)[0] if failed else np.asarray(step)
