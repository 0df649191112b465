"""The maximum-likelihood dispersion α of negative binomial counts whose means are given."""

import math

import numpy as np

from samplescope.numerics.compiled import Matrix, Vector, kernel, routine
from samplescope.numerics.elementary import log
from samplescope.numerics.linear import dot, total

SUMMED = 40  # a count's first steps are summed one by one, and the rest by Stirling's series
NEGLIGIBLE = 1e-5  # the share by which the variance may exceed the mean, and pass for Poisson
MAX_STEPS = 100


@kernel
def fit_dispersion(y: Vector, mean: Vector, start: float) -> float:
    """Return α, in a variance of μ + αμ². It is 0 unless the counts vary more than Poisson ones."""
    excess, above = 0.0, np.zeros(SUMMED)
    for i in range(len(y)):
        excess += (y[i] - mean[i]) ** 2 - y[i]
        if y[i] > 0:
            above[int(min(y[i], SUMMED)) - 1] += 1
    if excess <= NEGLIGIBLE * total(mean):
        return 0.0
    for j in range(SUMMED - 2, -1, -1):
        above[j] += above[j + 1]

    # Newton's method in the log of θ = 1/α, which halves its bracket when a step would leave it.
    log_size = -math.log(start if start > 0 else excess / dot(mean, mean))
    low, high, scratch = -math.inf, math.inf, np.empty((2, len(y)))
    for _ in range(MAX_STEPS):
        size = math.exp(log_size)
        slope, curvature = _derivatives(y, mean, above, size, scratch)
        low, high = (log_size, high) if slope > 0 else (low, log_size)
        bend = -(slope + size * curvature)
        step = slope / bend if abs(slope) < bend else math.copysign(1.0, slope)
        if abs(step) < 1e-4 or high - low < 1e-4:
            return math.exp(-log_size - step * (abs(step) < 1e-4))
        log_size = log_size + step if low < log_size + step < high else (low + high) / 2
    return 0.0


@routine
def _derivatives(
    y: Vector, mean: Vector, above: Vector, size: float, scratch: Matrix
) -> tuple[float, float]:
    """Return the log-likelihood's two derivatives in θ. `above[j]` counts exceed j."""
    slopes, curvatures = scratch[0], scratch[1]
    for i in range(len(y)):
        share = 1 / (size + mean[i])
        slopes[i] = log(size * share) + (mean[i] - y[i]) * share
        curvatures[i] = (mean[i] / size + (y[i] - mean[i]) * share) * share
    slope, curvature = total(slopes), total(curvatures)
    for j in range(SUMMED):
        slope += above[j] / (size + j)
        curvature -= above[j] / (size + j) ** 2
    near = 1 / (size + SUMMED - 0.5)
    for i in range(len(y) if above[-1] else 0):
        if y[i] > SUMMED:
            far = 1 / (size + y[i] - 0.5)
            slope += math.log1p((y[i] - SUMMED) * near) + (far**2 - near**2) / 24
            curvature += far - near
    return slope, curvature
