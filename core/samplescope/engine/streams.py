"""Notice when NumPy draws other numbers from the same seed, as a new version is free to."""

import functools
import zlib

import numpy as np

from samplescope.engine.seeding import Purpose, rng_at

DRAWS = 2000  # enough to reach the rarer branches of a rejection sampler


@functools.cache
def stream_fingerprint() -> str:
    """Return a digest of each kind of draw that the built-in studies make.

    Saved files hold it, so the draws listed here change only with the format's version.
    """
    rng = rng_at(0, Purpose.DATA, 1, 0)
    draws = [
        rng.random(DRAWS),
        rng.uniform(-1, 1, DRAWS),
        rng.integers(7, size=DRAWS),
        rng.integers(2**63, size=DRAWS),
        rng.permutation(DRAWS),
        rng.standard_normal(DRAWS),
        rng.standard_cauchy(DRAWS),
        rng.laplace(size=DRAWS),
        rng.dirichlet(np.ones(4), DRAWS).ravel(),
    ]
    # Single precision hides the last bits, in which processors differ.
    return f"{zlib.crc32(np.concatenate(draws).astype('<f4').tobytes()):08x}"
