"""Numbers in a study's own units, whose sliders have stops of their own."""

import math
from collections.abc import Sequence
from typing import Any

import param

from samplescope.settings.words import in_percent, written

_LEADS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)


class Scale(param.Number[Any]):
    """A number with the stops of its slider. A percentage is held as a fraction: 30% is 0.3."""

    __slots__ = ("is_percent", "stops", "unset")

    def __init__(
        self,
        default: float | None,
        stops: Sequence[float],
        bounds: tuple[float, float],
        *,
        label: str,
        doc: str,
        is_percent: bool = False,
        unset: str = "",
    ) -> None:
        """`unset` is the word for None, which is allowed only if there is one."""
        self.stops, self.is_percent, self.unset = tuple(stops), is_percent, unset
        ends = min(stops), max(stops)
        super().__init__(
            default, bounds=bounds, softbounds=ends, allow_None=bool(unset), label=label, doc=doc
        )

    def written(self, value: float) -> str:
        """Write a value as it stands in a sentence."""
        return in_percent(value) if self.is_percent else written(value)


class WholeScale(Scale, param.Integer[Any]):
    """A whole number with the stops of its slider."""

    __slots__ = ()


def log_stops(low: float, high: float) -> list[float]:
    """Return ten round numbers to a decade."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    stops = (float(f"{lead}e{power}") for power in powers for lead in _LEADS)
    return [stop for stop in stops if low <= stop <= high]


def even_stops(low: float, high: float, step: float | None) -> list[float]:
    """Return numbers a step apart."""
    step = step or 10 ** math.floor(math.log10((high - low) / 20 or 1))
    return [round(low + i * step, 10) + 0.0 for i in range(int((high - low) / step + 1e-9) + 1)]
