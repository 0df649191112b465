"""Randomness has an address, so no row depends on batches, workers or the rest of the grid."""

import functools
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.random import PCG64, Generator, SeedSequence
from numpy.random.bit_generator import ISpawnableSeedSequence
from numpy.typing import DTypeLike, NDArray

from samplescope.settings.validation import whole_number

MAX_SEED = 2**32 - 1
RUN = 256
WORD = 2**32


class Purpose(IntEnum):
    """The first part of an address. Saved results depend on these numbers."""

    DATA = 0
    FIT = 1
    SCORE = 2
    TRUTH = 3
    THEORY = 4
    DISPLAY = 5


def checked_seed(seed: object) -> int:
    """Return a seed as an int, or raise a `SettingError` that states its range."""
    return whole_number("seed", seed, 0, MAX_SEED)


def rng_at(seed: int, purpose: Purpose, *address: int) -> np.random.Generator:
    """Return the generator at an address, such as `(Purpose.DATA, n, trial)`."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(purpose, *address)))


def seed_at(seed: int, variant: int) -> int:
    """Return the seed of a numbered variant of a study, whose trials must be independent."""
    return int(rng_at(seed, Purpose.TRUTH, variant).integers(MAX_SEED))


def _multipliers(first: int, ratio: int, steps: range) -> NDArray[np.uint32]:
    return np.array([first * pow(ratio, step, WORD) % WORD for step in steps], np.uint32)


# The seed, the purpose and n have used up the first 24 steps.
_INTO_POOL = _multipliers(0x43B0D7E5, 0x931E8875, range(24, 29))
_OUT_OF_POOL = _multipliers(0x8B51F9DD, 0x58F38DED, range(9))


def trial_rng(seed: int, purpose: Purpose, n: int, trial: int) -> Generator:
    """Return `rng_at(seed, purpose, n, trial)`, in a tenth of the time."""
    if not (0 <= trial < WORD and n < WORD and seed < WORD):
        return rng_at(seed, purpose, n, trial)
    state = _states(seed, purpose, n, trial // RUN)[trial % RUN]
    return Generator(PCG64(_Hashed(seed, (purpose, n, trial), state)))


def trial_states(seed: int, purpose: Purpose, n: int, trials: Sequence[int]) -> NDArray[np.uint64]:
    """Return the four words that seed each trial's `trial_rng`, for a kernel that runs many."""
    states = [_states(seed, purpose, n, each // RUN)[each % RUN] for each in trials]
    return np.array(states, np.uint64).reshape(-1, 4)


@functools.lru_cache(maxsize=128)
def _states(seed: int, purpose: Purpose, n: int, run: int) -> NDArray[np.uint64]:
    """Return the four words that seed PCG64, for each trial of a run."""
    trials = np.arange(run * RUN, (run + 1) * RUN).astype(np.uint32)[:, None]
    pool = SeedSequence(seed, spawn_key=(purpose, n)).pool
    pool = _fold(0xCA01F9DD * pool - 0x4973F715 * _hash(trials, _INTO_POOL))
    halves = _hash(np.hstack([pool, pool]), _OUT_OF_POOL)
    return halves.astype("<u4").view("<u8").astype(np.uint64)


def _hash(words: NDArray[Any], multipliers: NDArray[np.uint32]) -> NDArray[Any]:
    return _fold((words ^ multipliers[:-1]) * multipliers[1:])


def _fold(words: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(words ^ (words >> 16))


class _Hashed(ISpawnableSeedSequence):
    """A seed sequence with PCG64's state ready. For anything else it builds NumPy's own."""

    def __init__(self, seed: int, address: tuple[int, ...], state: NDArray[np.uint64]) -> None:
        self._seed, self._address, self._state = seed, address, state

    @functools.cached_property
    def _whole(self) -> SeedSequence:
        return SeedSequence(self._seed, spawn_key=self._address)

    def generate_state(self, n_words: int, dtype: DTypeLike = np.uint32) -> Any:
        if n_words == 4 and dtype is np.uint64:
            return self._state.copy()
        return self._whole.generate_state(n_words, dtype)  # type: ignore[arg-type]

    def spawn(self, n_children: int) -> list[Any]:
        return self._whole.spawn(n_children)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole, name)

    def __reduce__(self) -> Any:
        return self._whole.__reduce__()
