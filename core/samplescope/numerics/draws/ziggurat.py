"""`Generator.standard_normal`, to the last bit, but several times as fast.

NumPy calls its bit generator through a pointer and branches on each random sign. This is the same
ziggurat (Marsaglia and Tsang, 2000) on the same generator's state, with neither cost.
"""

import functools
import math

import numpy as np
from numpy import uint64
from numpy.random import PCG64, SFC64, Generator

from samplescope.arrays import Array
from samplescope.numerics.compiled.kernels import kernel
from samplescope.numerics.compiled.routines import routine
from samplescope.numerics.compiled.signatures import Matrix, Vector, Word
from samplescope.numerics.draws.pcg64 import State, next_uniform, next_word

FEWEST = 800  # for fewer draws, fetching and storing the state costs more than is saved
LAYERS = 256
STEPS = 2.0**52  # across a layer
TAIL = 3.654152885361009  # where the bottom layer's tail begins


def standard_normal(rng: Generator, rows: int, columns: int) -> Array:
    """Return `rng.standard_normal((rows, columns))`, and leave `rng` as that would."""
    if rows * columns >= FEWEST and type(rng.bit_generator) is PCG64 and agrees_with_numpy():
        return _draw(rng.bit_generator, rows, columns)
    return rng.standard_normal((rows, columns))


@functools.cache
def agrees_with_numpy() -> bool:
    """Check the draws, since a later NumPy is free to change its method."""
    ours, theirs = _draw(PCG64(0), 30_000, 1), Generator(PCG64(0)).standard_normal((30_000, 1))
    return np.array_equal(ours, theirs)


def _draw(bits: PCG64, rows: int, columns: int) -> Array:
    draws, whole = np.empty((rows, columns)), bits.state
    state = whole["state"]
    words = *divmod(state["state"], 2**64), *divmod(state["inc"], 2**64)
    high, low = fill_normal(draws.ravel(), layer_table(), *words)
    state["state"] = high << 64 | low
    bits.state = whole
    return draws


@functools.cache
def layer_table() -> Array:
    """Return each layer's step, its steps that lie wholly under the bell, and the bell's height."""
    # NumPy does not publish its table, but a draw one step into a layer is that layer's step.
    bits, steps = SFC64(0), np.empty(LAYERS)
    rng, chosen = Generator(bits), bits.state
    for layer in range(LAYERS):
        chosen["state"]["state"][:] = 1 << 9 | layer, 0, 0, 0  # SFC64 returns their sum next
        bits.state = chosen
        steps[layer] = rng.standard_normal()
    inside = np.floor(np.roll(steps, 1) / steps * STEPS)
    heights = np.array([math.exp(-0.5 * edge * edge) for edge in steps * STEPS])
    inside[1], heights[0] = 0, 1  # layer 1 is the top one, and layer 0 the bottom
    return np.array([steps, inside, heights])


@kernel
def fill_normal(
    draws: Vector, layers: Matrix, high: Word, low: Word, increment_high: Word, increment_low: Word
) -> tuple[int, int]:
    """Fill in draws from a state of PCG64, and return the two words of it that change."""
    state = State(uint64(high), uint64(low), uint64(increment_high), uint64(increment_low))
    state = next_normals(state, layers, draws)
    return state.high, state.low  # type: ignore[return-value]


@routine
def next_normals(state: State, layers: Matrix, draws: Vector) -> State:
    """Fill in draws, and return the next state."""
    steps, inside, heights = layers[0], layers[1], layers[2]
    for i in range(len(draws)):
        while True:
            state, word = next_word(state)
            layer = word & uint64(LAYERS - 1)
            across = np.int64((word >> uint64(9)) & uint64(2**52 - 1))
            x, sign = across * steps[layer], word >> uint64(8)
            if across < inside[layer]:
                break
            if layer == 0:
                while True:
                    state, u = next_uniform(state)
                    state, v = next_uniform(state)
                    x = -(1 / TAIL) * math.log1p(-u)
                    if -2 * math.log1p(-v) > x * x:
                        break
                x, sign = TAIL + x, word >> uint64(17)
                break
            state, u = next_uniform(state)
            height = (heights[layer - uint64(1)] - heights[layer]) * u + heights[layer]
            if height < math.exp(-0.5 * x * x):
                break
        draws[i] = uint64(np.float64(x).view(uint64) | (sign << uint64(63))).view(np.float64)
    return state
