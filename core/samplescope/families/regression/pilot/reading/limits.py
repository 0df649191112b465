"""Find the limits that a table does not state: at a pile of ties, and those of measured rows."""

import numpy as np

from samplescope.arrays import Array, Mask
from samplescope.engine.seeding import Purpose, rng_at


def piles(values: Array) -> dict[float, int]:
    """Return the values with far more ties than those beside them, and their ties."""
    distinct, ties = np.unique(values, return_counts=True)
    padded, at_an_end = np.pad(ties, 1), np.isin(np.arange(len(ties)), (0, len(ties) - 1))
    beside = np.maximum(padded[:-2], padded[2:])
    enough = np.where(at_an_end, max(4, 0.01 * len(values)), max(6, 0.03 * len(values)))
    piled = (ties >= enough) & (ties >= np.where(at_an_end, 3, 4) * beside) & (len(ties) > 2)
    if len(ties) and distinct[0] == 0:  # the usual floor needs less proof
        piled[0] = ties[0] >= max(2, 2 * beside[0])
    return dict(zip(distinct[piled].tolist(), ties[piled].tolist(), strict=True))


def piled_ends(values: Array) -> dict[int, float]:
    """Return the floor, under −1, and the ceiling, under 1, if plainly there is a pile at them."""
    found = piles(values)
    ends = {-1: values.min(initial=np.inf), 1: values.max(initial=-np.inf)}
    return {s: float(at) for s, at in ends.items() if at in found and (s < 0 or at > ends[-1])}


def lower_limits(values: Array, censored: Mask, stated: Array) -> Array:
    """Return each row's lower limit. `stated` is what a measured row is known to have, or NaN.

    A measured row only shows that its limit is below its value. Its limit is drawn from those
    of the censored rows, by Kaplan and Meier's estimate of how common each is.
    """
    levels, counts = np.unique(-values[censored & ~np.isnan(values)], return_counts=True)
    levels = -levels  # the highest first
    below = np.searchsorted(np.sort(values), levels)
    hazards = np.cumsum([0, *-np.log1p(-(counts / (counts + below)).clip(None, 1 - 1e-15))])
    passed = hazards[np.searchsorted(-levels, -np.nan_to_num(values), side="right")]
    reached = passed + rng_at(0, Purpose.TRUTH).exponential(size=len(values))
    drawn = np.append(levels, -np.inf)[(np.searchsorted(hazards, reached) - 1).clip(0)]
    return np.where(censored, values, np.where(stated < values, stated, drawn))
