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
    free = slice(-1 if fix_sigma else None)
    value, gradient, information = likelihood.evaluate(theta)
    for _ in range(MAX_STEPS):
        step = np.zeros_like(theta)
        step[free] = _solve(information[free, free], gradient[free])
        decrement = float(gradient @ step)
        if decrement < FINAL_DECREMENT:
            return theta + step, True
        size = 1.0 if theta[-1] + step[-1] > 0 else -0.9 * theta[-1] / step[-1]
        while (trial := likelihood.evaluate(theta + size * step))[0] < value + 1e-4 * size * decrement:
            size /= 2
            if size < 1e-12:
                return theta, False
        theta = theta + size * step
        value, gradient, information = trial
    return theta, False


def _solve(information: Array, gradient: Array) -> Array:
    _, step, failed = dposv(information, gradient)
    return np.linalg.lstsq(information, gradient)[0] if failed else np.asarray(step)
