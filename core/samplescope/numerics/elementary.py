"""exp and log in plain arithmetic. A loop that calls the C library's cannot be vectorised."""

import math

import numpy as np

from samplescope.numerics.compiled.routines import inline

# ln 2 in two parts. The first has so few bits that its multiples are exact.
_LN2_HIGH = round(math.log(2) * 2**32) / 2**32
_LN2_LOW = -4.2009150726810846e-11
_ROUNDER = 1.5 * 2**52  # adding this leaves the nearest whole number in a double's last bits
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_EXP_SERIES = tuple(1 / math.factorial(i) for i in reversed(range(13)))
_ATANH_SERIES = tuple(1 / (2 * i + 1) for i in reversed(range(10)))


@inline("contract")
def polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """Evaluate a polynomial, given its highest power's coefficient first."""
    # Horner's rule on the odd and the even powers apart, so that neither waits for the other.
    square, odd, even = x * x, coefficients[0], coefficients[1]
    for i in range(2, len(coefficients)):
        odd, even = even, odd * square + coefficients[i]
    return odd * x + even


@inline()
def exp(x: float) -> float:
    """Return eˣ for x < 709. Below −708 it is 0."""
    # eˣ = 2ᵏ eʳ, with r small enough for the series. 2ᵏ is written straight into the exponent.
    rounded = x * (1 / math.log(2)) + _ROUNDER
    k = rounded - _ROUNDER
    power = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    value = power * polynomial(_EXP_SERIES, x - k * _LN2_HIGH - k * _LN2_LOW)
    return 0.0 if x < -708 else value


@inline()
def log(x: float) -> float:
    """Return log x for 1e-307 < x < ∞."""
    # x = 2ᵏ m, with m between √½ and √2, and log m = 2 atanh((m − 1) / (m + 1)).
    bits = np.float64(x).view(np.int64)
    k = (bits - _ROOT_HALF_BITS) >> 52
    m = np.int64(bits - (k << 52)).view(np.float64)
    s = (m - 1) / (m + 1)
    value = np.int32(k) * math.log(2) + 2 * s * polynomial(_ATANH_SERIES, s * s)
    return float(value) if x >= 0 else math.nan
