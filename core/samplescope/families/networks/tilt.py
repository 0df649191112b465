"""The compiled loop of the KL adversary."""

import math

from samplescope.engine.compiled import Vector, kernel
from samplescope.engine.compiled.elementary import exp
from samplescope.engine.compiled.linear import dot, total


@kernel
def tilt(shares: Vector, shortfall: Vector, sharpness: float, weights: Vector) -> float:
    """Fill in weights in proportion to share × exp(sharpness × shortfall), for shortfalls ≤ 0.

    Returns their KL divergence from the shares.
    """
    for i in range(len(weights)):
        weights[i] = shares[i] * exp(sharpness * shortfall[i])
    whole = total(weights)
    for i in range(len(weights)):
        weights[i] /= whole
    return sharpness * dot(weights, shortfall) - math.log(whole)
