"""Declare the kinds of settings that designs have, each with its range and its slider."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import param

from samplescope.arrays import Array
from samplescope.settings.numbers import Numbers
from samplescope.settings.scales import Scale, even_stops, log_stops
from samplescope.settings.words import joined, written

HUGE, TINY = 1e12, 1e-9
MOST_LEVELS = 24
_SIZES = log_stops(0.01, 1000)
_SHARES = (0.001, 0.002, 0.005, *even_stops(0.01, 0.99, 0.01), 0.995, 0.999)
_RATIOS = (*even_stops(0.1, 2, 0.05), 2.25, 2.5, 3, 4, 5)


def signed(default: float, label: str, doc: str) -> Scale:
    """Declare a difference, in the outcome's own units."""
    stops = [*(-size for size in _SIZES), 0, *_SIZES]
    return Scale(default, stops, (-HUGE, HUGE), label=label, doc=doc)


def positive(
    default: float | None, label: str, doc: str, least: float = TINY, unset: str = ""
) -> Scale:
    """Declare a spread, a rate or a length of time."""
    stops = _SIZES if least else [0, *_SIZES]
    return Scale(default, stops, (least, HUGE), label=label, doc=doc, unset=unset)


def share(default: float, label: str, doc: str, least: float = 1e-6) -> Scale:
    """Declare a proportion."""
    stops = _SHARES if least else (0, *_SHARES)
    return Scale(default, stops, (least, 1 - 1e-6), label=label, doc=doc, is_percent=True)


def ratio(default: float, label: str, doc: str) -> Scale:
    """Declare a ratio of the treated group's to the control group's."""
    return Scale(default, _RATIOS, (0.001, 1000), label=label, doc=doc)


def correlation(default: float, label: str, doc: str, lowest: float = -0.95) -> Scale:
    """Declare a correlation."""
    return Scale(default, even_stops(lowest, 0.95, 0.05), (-0.9999, 0.9999), label=label, doc=doc)


def sd(doc: str = "The standard deviation of the outcome within a group.") -> Scale:
    """Declare the outcome's spread."""
    return positive(10, "SD", doc)


def baseline_correlation() -> Scale:
    """Declare the adjustment for a baseline."""
    doc = "If the analysis adjusts for a baseline (ANCOVA), its correlation with the outcome."
    return correlation(0, "Baseline correlation", doc, lowest=0)


def baseline_in_words(correlation: float) -> str:
    """Return what that adds to a sentence about the outcome."""
    return f", and a correlation of {written(correlation)} with its baseline" if correlation else ""


def choice(label: str, doc: str, options: Mapping[str, str]) -> "param.Selector[str]":
    """Declare a choice between values, given with their labels. The first is the default."""
    return param.Selector(
        objects={text: key for key, text in options.items()}, label=label, doc=doc
    )


def margins(kind: str = "difference") -> tuple[Scale, Scale]:
    """Declare the non-inferiority and equivalence margins of a difference, share or ratio."""
    stops = {"difference": _SIZES, "share": _SHARES[:33], "ratio": _RATIOS[8:18] + _RATIOS[19:39]}
    bounds = {"difference": (TINY, HUGE), "share": (1e-6, 1), "ratio": (0.001, 1000)}[kind]
    worse = "Show that the treatment is less than this much worse, by a one-sided test at α."
    alike = "Show that the effect lies within this much of none, by two one-sided tests at α."
    if kind == "ratio":
        worse = "The ratio to rule out, by a one-sided test at α: above 1 if events are bad."
        alike = (
            "Show that the ratio lies between this and its inverse, by two one-sided tests at α."
        )
    usual: dict[str, Any] = {"is_percent": kind == "share", "unset": "none"}
    return (
        Scale(None, stops[kind], bounds, label="Non-inferiority margin", doc=worse, **usual),
        Scale(None, stops[kind], bounds, label="Equivalence margin", doc=alike, **usual),
    )


class Values(Numbers):
    """A number for each group, category or visit; with two axes, a table of them."""

    __slots__ = ("unset",)

    def __init__(self, default: str | None, label: str, doc: str, axes: int = 1) -> None:
        self.unset = "" if default else "None"  # type: ignore[misc]
        super().__init__(*[""] * axes, label=label, doc=doc)
        self.default = default

    def refine(self, array: Array) -> Array:
        if min(array.shape) < 2 or array.size > MOST_LEVELS * array.ndim**2:
            rule = "two rows and two columns, and" if array.ndim > 1 else "two and"
            most = MOST_LEVELS * array.ndim**2
            raise self.refusal(f"have at least {rule} at most {most} numbers", array.tolist())
        if np.abs(array).max() > HUGE:
            raise self.refusal(f"lie within ± {HUGE:g}", array.tolist())
        return array

    def sizes(self, value: Any) -> dict[str, int]:
        return {}


class Shares(Values):
    """Proportions, or percentages, of which each row adds up to the whole."""

    __slots__ = ()

    def refine(self, array: Array) -> Array:
        totals = super().refine(array).sum(-1, keepdims=True)
        is_whole = np.isclose(totals, 1, rtol=0.021) | np.isclose(totals, 100, rtol=0.021)
        if (array < 0).any() or not is_whole.all():
            each = " in each row" if array.ndim > 1 else ""
            raise self.refusal(f"be at least 0 and add up to 1, or to 100%{each}", array.tolist())
        return np.where(np.isclose(totals, 1, rtol=1e-12, atol=0), array, array / totals)


def listed(values: Array, is_percent: bool = False) -> str:
    """Write a list or a table of numbers for a sentence."""
    values = values * 100 if is_percent else values
    values = np.round(values, 12 - int(np.log10(np.abs(values).max() or 1)))  # no rounding dust
    digits = (
        3 + max(int(np.log10(np.abs(values).max() / np.ptp(values))), 0) if np.ptp(values) else 3
    )
    unit = "%" if is_percent else ""
    rows = [[f"{written(each, digits)}{unit}" for each in row] for row in np.atleast_2d(values)]
    return (
        joined(rows[0]) if len(rows) == 1 else " against ".join(f"({', '.join(r)})" for r in rows)
    )
