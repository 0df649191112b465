"""Find n with no simulation, for a study whose chance of success can be worked out."""

import bisect
import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

from scipy.special import ndtr, ndtri

from samplescope.engine.calculable import Calculable
from samplescope.engine.target import Target
from samplescope.planning.effects import is_hopeless

TOOTH = 1.5  # the most that a tooth departs from the smooth curve, in grains
FEWEST_SCANNED, MOST_SCANNED, SCANNED_PER_GRAIN = 16, 400, 6000

Chance = Callable[[int], float]


class UnknownChanceError(Exception):
    """A chance that a calculation needs is not known exactly."""


@dataclass(frozen=True)
class Calculated:
    """What calculation gives. A size is None where the target is not reached."""

    textbook_n: int | None
    is_exact: bool = False
    n: int | None = None
    """The size from which the target holds for good."""

    first_n: int | None = None
    """The first size that reaches it, which is smaller if the chance is saw-toothed."""

    chance: float = math.nan


def known(chance: float) -> float:
    """Return an exact chance, or abandon the calculation that needs it."""
    if math.isnan(chance):
        raise UnknownChanceError
    return chance


def first_to_reach(chance: Chance, rate: float, largest: int) -> int | None:
    """Return the least whole number at which a rising chance reaches a rate, if one does."""
    low, high = 0, 1
    while not chance(high) >= rate:
        if high == largest:
            return None
        low, high = high, min(2 * high, largest)
    return _between(chance, rate, low, high)


def calculate(study: Calculable, target: Target, max_n: int) -> Calculated:
    """Solve for n, exactly if that can be done."""
    step, rate = study.sampling_unit.multiple_of, target.success_rate
    aim, largest = (target.metric, target.threshold), max_n // step

    @functools.cache
    def exact(steps: int) -> float:
        return known(study.exact_chance(steps * step, *aim))

    textbook = first_to_reach(lambda m: study.textbook_chance(m * step, *aim), rate, largest)
    textbook_n = textbook and textbook * step
    if target.is_power and is_hopeless(study):
        return Calculated(None, is_exact=True)
    try:
        first = stable = first_to_reach(exact, rate, largest)
        if first and target.is_power and (grain := study.grain(first * step)):
            first, stable = _among_teeth(exact, rate, largest, grain)
        if first is None or stable is None:
            return Calculated(textbook_n, is_exact=True)
        return Calculated(textbook_n, True, stable * step, first * step, exact(stable))
    except UnknownChanceError:
        return Calculated(textbook_n)


def _among_teeth(
    chance: Chance, rate: float, largest: int, grain: float
) -> tuple[int | None, int | None]:
    """Return the first size that reaches the rate, and the first after the last that does not."""
    tooth = TOOTH * min(grain, 1)
    low, high = (
        first_to_reach(chance, ndtr(ndtri(rate) + side * tooth), largest) or largest
        for side in (-1, 1)
    )
    # Finer teeth are dearer to work out, and matter less.
    most = min(max(SCANNED_PER_GRAIN * grain, FEWEST_SCANNED), MOST_SCANNED)
    sizes = [low - 1, *range(low, high, math.ceil((high - low + 1) / most)), high]
    met = [size >= low and chance(size) >= rate for size in sizes]
    if not met[-1]:
        return None, None
    first, stable = met.index(True), len(met) - met[::-1].index(False)
    return (
        _between(chance, rate, sizes[first - 1], sizes[first]),
        _between(chance, rate, sizes[stable - 1], sizes[stable]),
    )


def _between(chance: Chance, rate: float, missed: int, met: int) -> int:
    return bisect.bisect_left(range(met), True, missed + 1, key=lambda m: chance(m) >= rate)
