"""What a chart is made of. Plots, images and the page all draw this one description."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

# Okabe and Ito's colour-blind-safe hues, the blue lightened to show on dark and light alike.
BLUE = "#1683cf"
ORANGE = "#e69f00"
GREEN = "#009e73"
PURPLE = "#cc79a7"
VERMILION = "#d55e00"
SKY = "#56b4e9"
VIOLET = "#8a6fe0"
GREY = "#858c96"
SERIES = (BLUE, PURPLE, VERMILION, SKY, GREEN, ORANGE, VIOLET)

Dash = Literal["solid", "dashed", "dotted", "dashdot"]
Marker = Literal["circle", "square", "triangle", "diamond", "inverted_triangle", "x", "star"]
MARKERS: tuple[Marker, ...] = ("circle", "square", "triangle", "inverted_triangle", "star")


_LOG_LEADS = ((1,), (1, 2, 5), (1, 1.5, 2, 3, 4, 5, 6, 8))


@dataclass(frozen=True)
class Axis:
    """An axis with a fixed range, so that it stays still while results arrive."""

    label: str
    low: float
    high: float
    log: bool = False
    ticks: Mapping[float, str] | None = None
    """The only ticks to show. Empty hides the axis; None leaves them to the renderer."""

    upright_labels: bool = False
    name: str = ""
    """The column that it shows, such as "n" or "tv", which names its HoloViews dimension."""

    @property
    def numbered_ticks(self) -> Mapping[float, str] | None:
        """Its own ticks, or else round numbers if it is logarithmic."""
        return log_ticks(self) if self.log and self.ticks is None else self.ticks

    def at(self, share: float) -> float:
        """Return the value that lies a share of the way along the axis."""
        if self.log:
            return float(self.low * (self.high / self.low) ** share)
        return self.low + share * (self.high - self.low)

    def drawable(self, values: ArrayLike) -> np.ndarray:
        """Move values that a renderer cannot place (0 on a log axis, ∞) just out of view."""
        return np.asarray(values, dtype=float).clip(self.at(-3), self.at(4))


@dataclass(frozen=True, eq=False)
class Mark:
    """Something drawn at x and y. A label puts it in the legend."""

    x: ArrayLike
    y: ArrayLike
    color: str = BLUE
    label: str = ""
    alpha: float = 1.0


@dataclass(frozen=True, eq=False)
class Line(Mark):
    """A line through the points, broken at NaN."""

    dash: Dash = "solid"
    width: float = 2.0


@dataclass(frozen=True, eq=False)
class Area(Mark):
    """A filled polygon."""


@dataclass(frozen=True, eq=False)
class Dots(Mark):
    """A marker at each point, with optional plain text to show on hover."""

    marker: Marker = "circle"
    size: float = 7.0
    hover: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Tiles(Mark):
    """Unit squares centred on the points, each as opaque as its shade in [0, 1]."""

    HALF_SIDE: ClassVar[float] = 0.48  # which leaves a gap between neighbours
    shade: ArrayLike = ()
    hover: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Text(Mark):
    """Plain text in the page's ink at each point, moved by an offset in pixels (right, up)."""

    text: Sequence[str] = ()
    align: Literal["left", "center", "right"] = "center"
    offset: tuple[float, float] = (0, 0)


MarkT = TypeVar("MarkT", bound=Mark)


@dataclass(frozen=True, eq=False)
class Chart:
    """Marks on two axes, and the same numbers as a table."""

    x: Axis
    y: Axis
    marks: Sequence[Mark] = ()
    title: str = ""
    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    unfinished: str = ""
    """What the run behind it had left undone, for a file to say. Empty if nothing."""

    @property
    def grid(self) -> bool:
        """Whether grid lines help: on a heat map they only cross the tiles."""
        return not self.of_kind(Tiles)

    def of_kind(self, kind: type[MarkT]) -> list[MarkT]:
        """Return the marks of one kind, in order."""
        return [mark for mark in self.marks if isinstance(mark, kind)]

    def place(self, mark: Mark) -> tuple[np.ndarray, np.ndarray]:
        """Return a mark's coordinates, ready to draw."""
        return self.x.drawable(mark.x), self.y.drawable(mark.y)


def band(
    x: ArrayLike, low: ArrayLike, high: ArrayLike, color: str, alpha: float, label: str = ""
) -> Area:
    """Return the area between two curves, where both are known."""
    xs, lows, highs = np.broadcast_arrays(*(np.asarray(v, dtype=float) for v in (x, low, high)))
    known = ~(np.isnan(lows) | np.isnan(highs))
    xs, lows, highs = xs[known], lows[known], highs[known]
    return Area(np.append(xs, xs[::-1]), np.append(lows, highs[::-1]), color, label, alpha)


def axis_over(
    label: str, values: Iterable[ArrayLike], log: bool = False, pad: float = 0.05, name: str = ""
) -> Axis:
    """Return an axis that covers the finite values, with a margin."""
    flat = np.concatenate([np.empty(0), *(np.ravel(np.asarray(v, dtype=float)) for v in values)])
    flat = flat[np.isfinite(flat) & ((flat > 0) | (not log))]
    low, high = (float(flat.min()), float(flat.max())) if len(flat) else (1.0, 1.0)
    if low == high:
        low, high = (low / 2, high * 2) if log else (low - 1, high + 1)
    tight = Axis(label, low, high, log)
    return Axis(label, tight.at(-pad), tight.at(1 + pad), log, name=name)


def without_tex(text: str) -> str:
    """Break the delimiters that Bokeh takes for TeX, with an invisible word joiner."""
    return re.sub(r"\$(?=\$)|\\(?=[\[(])", "\\g<0>\u2060", text)


def log_ticks(axis: Axis) -> dict[float, str]:
    """Return at least three round ticks for a log axis, written in full wherever that is short."""
    decades = np.log10(axis.high / axis.low)
    first, last = int(np.floor(np.log10(axis.low))), int(np.ceil(np.log10(axis.high)))
    powers = range(first, last + 1, 1 + int(decades // 8))
    for leads in _LOG_LEADS[0 if decades >= 3 else 1 :]:
        values = [float(f"{lead}e{power}") for power in powers for lead in leads]
        if len(values := [value for value in values if axis.low <= value <= axis.high]) >= 3:
            break
    else:  # so short a log axis is nearly a linear one
        values = _even_ticks(axis.low, axis.high)
    return {v: f"{v:,.10g}" if 1e-4 <= v <= 1e6 else _scientific(v) for v in values}


def _even_ticks(low: float, high: float) -> list[float]:
    most = (high - low) / 3
    power = 10.0 ** np.floor(np.log10(most))
    step = max(lead * power for lead in (1, 2, 5) if lead * power <= most * (1 + 1e-9))
    return [float(f"{i * step:.12g}") for i in range(math.ceil(low / step), int(high / step) + 1)]


def _scientific(value: float) -> str:
    return np.format_float_scientific(value, precision=10, trim="-")
