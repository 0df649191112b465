"""NumPy's default bit generator, PCG XSL RR 128/64 (O'Neill, 2014), for use inside kernels."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from samplescope.numerics.compiled.routines import inline

_MULTIPLIER_HIGH, _MULTIPLIER_LOW = uint64(0x2360ED051FC65DA4), uint64(0x4385DF649FCCF645)
_HALF, _LOW_HALF = uint64(32), uint64(2**32 - 1)


class State(NamedTuple):
    """Two numbers of 128 bits, each in two words."""

    high: uint64
    low: uint64
    increment_high: uint64
    increment_low: uint64


@inline()
def seeded(high: uint64, low: uint64, stream_high: uint64, stream_low: uint64) -> State:
    """Return the state in which `PCG64` starts, given the four words of its seed sequence."""
    one = uint64(1)
    increment_high = (stream_high << one) | (stream_low >> uint64(63))
    increment_low = (stream_low << one) | one
    start = increment_low + low
    state = State(increment_high + high + uint64(start < low), start, increment_high, increment_low)
    return next_word(state)[0]


@inline()
def next_word(state: State) -> tuple[State, uint64]:
    """Return the next state, and 64 random bits."""
    low = state.low * _MULTIPLIER_LOW + state.increment_low
    high = state.high * _MULTIPLIER_LOW + state.low * _MULTIPLIER_HIGH + state.increment_high
    high += _high_word(state.low, _MULTIPLIER_LOW) + uint64(low < state.increment_low)
    mixed, turn = high ^ low, high >> uint64(58)
    word = (mixed >> turn) | (mixed << ((uint64(64) - turn) & uint64(63)))
    return State(high, low, state.increment_high, state.increment_low), word


@inline()
def next_uniform(state: State) -> tuple[State, float]:
    """Return the next state, and a uniform number in [0, 1)."""
    state, word = next_word(state)
    return state, float(np.int64(word >> uint64(11))) * 2.0**-53


@inline()
def _high_word(a: uint64, b: uint64) -> uint64:
    """Return the upper 64 bits of a × b."""
    a_high, a_low, b_high, b_low = a >> _HALF, a & _LOW_HALF, b >> _HALF, b & _LOW_HALF
    middle = a_high * b_low + (a_low * b_low >> _HALF)
    other = a_low * b_high + (middle & _LOW_HALF)
    return a_high * b_high + (middle >> _HALF) + (other >> _HALF)
