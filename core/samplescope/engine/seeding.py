"""Randomness has an address, so no row depends on batches, workers or the rest of the grid."""

from enum import IntEnum

import numpy as np

from samplescope.settings.validation import whole_number

MAX_SEED = 2**32 - 1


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
