"""The standard normal distribution, accurate far into its tail.

The rational functions are least-squares fits to 120-digit values, at Chebyshev points.
"""

import math

import numpy as np

from samplescope.arrays import Array
from samplescope.numerics.compiled import Vector, inline, kernel, packed, routine
from samplescope.numerics.elementary import exp, log, polynomial

LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)

# Φ(−a) exp(a²/2) for all a ≥ 0, with a relative error below 1e-15.
_TAIL_ABOVE = (
    1.9215121463237457e-06, 4.8965689569439055e-05, 0.0006166188683238353, 0.004945995989732682,
    0.027589758072805944, 0.11048929255575844, 0.3174196813551201, 0.6328058364656629,
    0.8011943338808054, 0.5,
)  # fmt: skip
_TAIL_BELOW = (
    4.816516676022004e-06, 0.00012273878196155486, 0.0015504508066896835, 0.012520512175697355,
    0.0706932689598053, 0.28910787923641607, 0.8617673568650129, 1.8395953984690165,
    2.6807526237128316, 2.4002732285644353, 1.0,
)  # fmt: skip
# r + Φ⁻¹(exp(−r²/2)) in terms of √r − 1, with an error below 1e-11 from the median to r = 10,000.
_QUANTILE_ABOVE = (
    1.7194956257409133e-09, 1.2948778799117052e-06, 0.00017752211974081776, 0.0070799180780828945,
    0.09718559127313202, 0.5123571442595337, 1.3550606495870916, 2.563241209402307,
    3.1873286517694916, 2.7377263174931685, 1.2702880211487075,
)  # fmt: skip
_QUANTILE_BELOW = (
    9.842369074427444e-11, 1.0186205585918265e-07, 1.8063777550741305e-05, 0.0009495437760633472,
    0.018420755999531153, 0.15328982830016877, 0.6584232215347454, 1.7956342241108516,
    3.4378190260602906, 4.773897867277792, 4.687718110853465, 3.063512719848331, 1.0,
)  # fmt: skip


def log_pdf(z: Array) -> Array:
    """Return log φ(z)."""
    return -0.5 * z * z - LOG_ROOT_TWO_PI


def log_cdf_and_slope(z: Array) -> tuple[Array, Array]:
    """Return log Φ(z) and its derivative, φ(z) / Φ(z)."""
    log_cdf, slope = np.empty(z.shape), np.empty(z.shape)
    fill_log_cdf(packed(z).ravel(), log_cdf.ravel(), slope.ravel())
    return log_cdf, slope


def chances(z: Array) -> Array:
    """Return Φ(z)."""
    found = np.empty(z.shape)
    fill_cdf(packed(z).ravel(), found.ravel())
    return found


@kernel
def fill_cdf(z: Vector, found: Vector) -> None:
    """Fill in Φ(z)."""
    for i in range(len(z)):
        found[i] = cdf(z[i])


@kernel
def fill_log_cdf(z: Vector, log_cdf: Vector, slope: Vector) -> None:
    """Fill in log Φ(z) and its derivative."""
    log_cdf_loops(z, log_cdf, slope)


@routine
def log_cdf_loops(z: Vector, log_cdf: Vector, slope: Vector) -> None:
    """Do the work of `fill_log_cdf` for another kernel."""
    # Each long formula has a loop of its own, so that the processor overlaps several numbers.
    for i in range(len(z)):
        slope[i] = exp(-0.5 * z[i] * z[i])
    for i in range(len(z)):
        log_cdf[i], slope[i] = cdf_rest_and_slope(z[i], slope[i])
    for i in range(len(z)):
        log_cdf[i] = log(log_cdf[i]) + cdf_exponent(z[i])


@inline()
def cdf(z: float) -> float:
    """Return Φ(z)."""
    tail = exp(-0.5 * z * z) * _scaled_tail(z)
    return tail if z < 0 else 1 - tail


@inline()
def cdf_exponent(z: float) -> float:
    """Return the exponent in Φ(z) = rest × exp(exponent), which keeps the rest from underflow."""
    return -0.5 * z * z if z < 0 else 0.0


@inline()
def cdf_rest_and_slope(z: float, bell: float) -> tuple[float, float]:
    """Return that rest and φ(z) / Φ(z), given the bell exp(−z²/2)."""
    scaled = _scaled_tail(z)
    rest = scaled if z < 0 else 1 - bell * scaled
    return rest, (1.0 if z < 0 else bell) / (math.sqrt(2 * math.pi) * rest)


@inline()
def lower_quantile(log_chance: float) -> float:
    """Return the z ≤ 0 at which log Φ(z) has this value."""
    r = math.sqrt(-2 * log_chance)
    t = math.sqrt(r) - 1
    return polynomial(_QUANTILE_ABOVE, t) / polynomial(_QUANTILE_BELOW, t) - r


@inline()
def _scaled_tail(z: float) -> float:
    """Return Φ(−|z|) exp(z²/2)."""
    a = 1e30 if abs(z) > 1e30 else abs(z)  # beyond this the polynomials overflow
    return polynomial(_TAIL_ABOVE, a) / polynomial(_TAIL_BELOW, a)
