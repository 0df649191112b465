"""The compiled parts of a censored normal model, beside its fit."""

import math

import numpy as np

from samplescope.families.regression.models.glm_kernels import REDUNDANT
from samplescope.numerics.censored.likelihood import BLOCK, censored_curvature
from samplescope.numerics.compiled import Matrix, Vector, kernel, routine
from samplescope.numerics.elementary import exp
from samplescope.numerics.linear import cholesky, dot, invert, total, weighted_gram
from samplescope.numerics.normal import LOG_ROOT_TWO_PI, cdf, log_cdf_loops

FARTHEST = 30.0  # in standard deviations, beyond which a limit makes no difference
NEWTON_STEPS, SECANT_STEPS = 3, 8


@kernel
def fill_variance(
    x: Matrix, y: Vector, sides: Vector, weights: Vector, sigma: float, variance: Matrix
) -> bool:
    """Fill in the variance of a censored fit's weights. Return whether it is finite.

    It is the inverse information in (w/σ, 1/σ), with the fitted x·w taken off y. Then w/σ is 0,
    so that its variance is that of w, but for a factor σ².
    """
    n, k = x.shape
    columns, curvatures = np.empty((k + 1, n)), np.empty(n)
    z, slopes, exact = np.empty(n), np.empty(n), 0
    for i in range(n):
        for j in range(k):
            columns[j, i] = x[i, j]
        columns[k, i] = (y[i] - dot(weights, x[i])) / sigma
        z[i] = columns[k, i] * (1.0 - 2 * (sides[i] > 0))
    log_cdf_loops(z, curvatures, slopes)
    for i in range(n):
        curvatures[i] = 1.0 if sides[i] == 0 else censored_curvature(z[i], slopes[i])
        exact += sides[i] == 0
    information, factor = np.empty((k + 1, k + 1)), np.empty((k + 1, k + 1))
    weighted_gram(columns, curvatures, 1.0, np.empty(BLOCK), information)
    information[k, k] += exact
    finite = cholesky(information, k + 1, factor, REDUNDANT)
    invert(factor, sigma * sigma, variance)
    return finite


@kernel
def unbiased_shifts(insides: Matrix, ratios: Vector) -> Vector:
    """Return how far to move each row's mean, so that a fit with one σ finds the unmoved means.

    `insides` is how far each mean lies above its lower limit, and below its upper one, and
    `ratios` is each row's own σ. All are in units of the pilot's σ. The shifts make each mean's
    expected score 0, at the σ whose own expected score is then 0 too.
    """
    shifts, log_sigma = np.empty(len(ratios)), 0.0
    score = _shift_for(insides, ratios, 1.0, shifts)
    step = score / 2
    for _ in range(SECANT_STEPS):
        if not abs(step) > 1e-3:
            break
        step = min(max(step, -0.3), 0.3)
        log_sigma, before = log_sigma + step, score
        score = _shift_for(insides, ratios, math.exp(log_sigma), shifts)
        step *= score / (before - score)
    return shifts * math.exp(log_sigma)


@routine
def _shift_for(insides: Matrix, ratios: Vector, sigma: float, shifts: Vector) -> float:
    """Fill in the shifts in units of a fit's σ. Return log σ's expected score, per exact row."""
    n, ends, ratios = len(ratios), insides / -sigma, ratios / sigma
    hazards, scores, slopes = np.empty((2, n)), np.empty(n), np.empty(n)
    exact, squares = np.empty(n), np.empty(n)
    log_cdf_loops(ends.ravel(), np.empty(2 * n), hazards.ravel())
    for i in range(n):  # a row that is probably censored starts by staying as probably so
        shifts[i] = (1 - ratios[i]) * (max(ends[0, i], 0.0) - max(ends[1, i], 0.0))
    for _ in range(NEWTON_STEPS):
        for i in range(n):
            scores[i], slopes[i], exact[i] = shifts[i], 1.0, 1.0
            squares[i] = shifts[i] ** 2 + ratios[i] ** 2
        for limit in range(2):
            side, end, hazard = 2.0 * limit - 1, ends[limit], hazards[limit]
            for i in range(n if insides[limit].min() < FARTHEST else 0):
                shift, ratio = side * shifts[i], ratios[i]
                z = (shift + end[i]) / ratio
                beyond, density = cdf(z), exp(-0.5 * z * z - LOG_ROOT_TWO_PI)
                scores[i] += side * (beyond * (hazard[i] - shift) - ratio * density)
                slopes[i] += density / ratio * (hazard[i] + end[i]) - beyond
                squares[i] -= beyond * (hazard[i] * end[i] + shift**2 + ratio**2)
                squares[i] -= ratio * density * (shift - end[i])
                exact[i] -= beyond
        for i in range(n):
            shifts[i] -= min(max(scores[i] / (slopes[i] + 1e-6), -ratios[i]), ratios[i])
    return total(squares) / (total(exact) + 1e-9) - 1
