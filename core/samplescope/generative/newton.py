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
        if (decrement := float(gradient @ step)) < FINAL_DECREMENT:
            return theta + step, True
        size = 1.0 if theta[-1] + step[-1] > 0 else -0.9 * theta[-1] / step[-1]
        while (trial := likelihood.evaluate(theta + size * step))[
            0
        ] < value + 1e-4 * size * decrement:
            size /= 2
            if size < 1e-12:
                return theta, False
        theta = theta + size * step
        value, gradient, curvature = trial
        # This near the top the information hardly moves, and it is the costly part.
        step = _solve(information, gradient, fix_sigma)
        if gradient @ step < FINAL_DECREMENT and decrement < 1e-3 * likelihood.exact_rows:
            return theta + step, True
    return theta, False


def _solve(information: Array, gradient: Array, fix_sigma: bool) -> Array:
    step = np.zeros(len(gradient))
    if free := len(gradient) - fix_sigma:
        system = information[:free, :free], gradient[:free]
        _, solution, failed = dposv(*system)
        step[:free] = np.linalg.lstsq(*system)[0] if failed else solution
    return step
