"""Which values of a response are censored, and at what limits."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from samplescope.arrays import Array, Indices, Mask
from samplescope.errors import SettingError
from samplescope.families.regression.models.base import Model
from samplescope.families.regression.pilot.reading.flags import read_flags
from samplescope.families.regression.pilot.reading.limits import lower_limits, piled_ends, piles
from samplescope.settings.validation import short_repr
from samplescope.settings.vocabulary import option
from samplescope.tables import Table, TableError
from samplescope.tables.variable import Variable

Limit = float | str
"""A number, infinite if there is no limit, or the name of a column with each row's own."""

AUTO = "auto"
SIDES = {-1: "lower", 1: "upper"}


class Limits(NamedTuple):
    """What a user says of one response's censoring."""

    lower: Limit = AUTO
    upper: Limit = AUTO
    flag: str | None = None

    @property
    def are_set(self) -> bool:
        """Whether only a model with limits can take them."""
        return (
            bool(self.flag)
            or self.lower not in (AUTO, 0, -math.inf)
            or self.upper not in (AUTO, math.inf)
        )

    def found_in(self, column: Variable, is_chosen: bool, responses: int) -> "Limits":
        """Settle those that are automatic: a pile at an end, or 0 where Tobit was asked for."""
        values, sides = column.readable()
        known = values[np.isfinite(values)]
        ends = {} if self.flag else piled_ends(known)
        ends = {side: at for side, at in ends.items() if not (sides == side).any()}
        from_0 = (is_chosen or self != Limits()) and known.min(initial=0) >= 0 and sides.min() >= 0
        lower = ends.get(-1, 0.0 if from_0 else -math.inf)
        upper = ends.get(1, math.inf) if responses == 1 else math.inf
        return self._replace(
            lower=lower if self.lower == AUTO else self.lower,
            upper=upper if self.upper == AUTO else self.upper,
        )


@dataclass(frozen=True, eq=False)
class Response:
    """A response's values, of which a censored one is its own limit and a missing one is NaN."""

    values: Array
    sides: Indices
    """−1 where the truth is that value or less, 1 where it is that or more, and otherwise 0."""

    limits: dict[int, float]
    """For each side, the limit that a prediction takes a row to have."""

    own_limits: dict[int, Array]
    """Each row's limit, for a side on which they differ."""

    notes: list[str]
    yes: str = ""
    """What counts as a yes, where that needs saying."""

    @property
    def has_upper(self) -> bool:
        return self.limits[1] < math.inf

    @classmethod
    def uncensored(cls, values: Array) -> "Response":
        """Return a response that has no limits."""
        return cls(values, np.zeros(len(values), np.int8), {-1: -math.inf, 1: math.inf}, {}, [])

    @classmethod
    def of(cls, table: Table, name: str, stated_limits: Limits) -> "Response":
        """Combine cells such as "<0.05", a column of flags, and the limits given for each side."""
        column, (lower, upper, flag) = table[name], stated_limits
        given = {-1: lower, 1: upper}
        values, sides = column.measurements()
        own = {side: _own_limits(table, limit, side) for side, limit in given.items()}
        flags: Array = np.zeros(len(values))
        notes: list[str] = []
        if flag is not None:
            only_upper = given[-1] == -math.inf and given[1] != math.inf
            flags, notes = read_flags(table[flag], values, 1 if only_upper else -1)
            flags[(flags < 0) & (values >= own[1])] = 1
            values[np.isnan(flags)] = np.nan
            sides = np.where(sides, sides, np.nan_to_num(flags)).astype(np.int8)

        limits, by_rows = {}, {}
        for side, limit in given.items():
            marked, by_row = sides == side, isinstance(limit, str)
            stated = values[marked & ~np.isnan(values)]
            _undo_single_precision(values, own[side])
            notes += _replace_stand_ins(name, values, flags == side, own[side], side, by_row)
            _fill_in_limits(column, values, marked, own[side], side, by_row)
            # Then the given limit only chooses, from the rows' own, the one for a new row.
            chooses = not by_row and limit in stated and len(np.unique(stated)) > 1
            if not (chooses or (flags == side).any()):
                _check(column, np.where(sides, np.nan, values), own[side], side)
                sides = np.where((sides == 0) & (values == own[side]), side, sides)
            at = np.r_[values[sides == side], own[side][~np.isnan(own[side])] if by_row else []]
            limits[side] = _usual(at, limit, side)
            beyond = side * (values - limits[side])
            if by_row or np.where(sides == side, np.abs(beyond) > 0, beyond >= 0).any():
                known = own[side] if by_row else np.full(len(values), np.nan)
                by_rows[side] = -side * lower_limits(-side * values, sides == side, -side * known)
            notes += _notes(name, side, int(marked.sum()), at, limits[side])
        if limits[-1] >= limits[1]:
            raise TableError(
                f"The lower limit of {short_repr(name)}, {limits[-1]:.10g}, is not below its upper "
                f"limit, {limits[1]:.10g}. Set both limits."
            )
        return cls(values, sides, limits, by_rows, notes)


def limit_from_text(text: str) -> Limit | None:
    """Read a typed limit: a number, a column's name, "none", or nothing for an automatic one."""
    if text.strip().lower() in ("", AUTO):
        return AUTO
    try:
        return None if text.strip().lower() == "none" else float(text.replace("−", "-"))
    except ValueError:
        return text.strip()


def _own_limits(table: Table, limit: Limit, side: int) -> Array:
    if not isinstance(limit, str):
        return np.full(len(table), limit)
    try:
        name = table.resolve(limit)
    except TableError:
        raise SettingError(
            f"The {SIDES[side]} limit must be a number such as 2.5, none, or the name of a column "
            f"of limits; got {short_repr(limit)}."
        ) from None
    return table.numbers(name)


def _replace_stand_ins(
    name: str, values: Array, flagged: Mask, limits: Array, side: int, by_row: bool
) -> list[str]:
    """Put the given limit in flagged rows that hold 0 or half of it, as laboratories write."""
    if not by_row and (values == limits)[flagged].any():
        return []
    beyond = flagged & (side * values > side * limits) & (by_row | (limits != 0))
    if not beyond.any():
        return []
    note = (
        f"{beyond.sum():,} flagged rows of {short_repr(name)} hold a value such as "
        f"{values[beyond][0]:.10g}, beyond the {SIDES[side]} limit. "
        "They count as censored at that limit."
    )
    values[beyond] = limits[beyond]
    return [note]


def _fill_in_limits(
    column: Variable, values: Array, marked: Mask, limits: Array, side: int, by_row: bool
) -> None:
    """Put the limit in place of each "ND"."""
    bare = marked & np.isnan(values)
    # 0 is the default, and no instrument's limit.
    unknown = bare & (~np.isfinite(limits) | ((limits == 0) & (not by_row)))
    if unknown.any():
        measured = values[~marked & ~np.isnan(values)]
        edge = side * np.max(side * measured) if len(measured) else math.nan
        raise TableError(
            f"Column {short_repr(column.name)} is censored in "
            f"{column.where(int(unknown.argmax()))}, but does not say at what limit. Use "
            f"{option(SIDES[side])} with the detection limit (the nearest measured value is "
            f"{edge:.10g}) or with a column of limits, or write the limit in the cell, as in "
            f"{'<' if side < 0 else '>'}{edge:.10g}."
        )
    values[bare] = limits[bare]


def _undo_single_precision(values: Array, limits: Array) -> None:
    """A 0.05 that has been stored in 32 bits comes back as 0.0500000007."""
    with np.errstate(over="ignore"):
        single = values.astype(np.float32)
        if np.allclose(values, single, rtol=6e-9, atol=0, equal_nan=True):
            np.copyto(values, limits, where=single == limits.astype(np.float32))


def _check(column: Variable, values: Array, limits: Array, side: int) -> None:
    beyond = np.nan_to_num(side * (values - limits))
    if beyond[row := int(beyond.argmax())] > 0:
        value, limit = f"{values[row]:.10g}", f"{limits[row]:.10g}"
        raise TableError(
            f"Column {short_repr(column.name)} reaches {value} ({column.where(row)}), "
            f"{'below' if side < 0 else 'above'} the {SIDES[side]} limit {limit}. Set the "
            f"{SIDES[side]} limit, on the scale of {column.name}, or correct the value. Write a "
            f"censored one as {'<' if side < 0 else '>'}{limit}. If it means missing, use "
            f"{option('na_values', [value])}. If the response has no limit, use "
            f"{option('model', 'linear')}."
        )


def _usual(limits: Array, given: Limit, side: int) -> float:
    """Return the given limit if it is one of the rows', and otherwise their commonest."""
    if not isinstance(given, str) and (given in limits or not len(limits)):
        return given
    distinct, counts = np.unique(side * limits, return_counts=True)
    return float(side * distinct[counts.argmax()]) if len(limits) else side * math.inf


def _notes(name: str, side: int, marked: int, limits: Array, usual: float) -> list[str]:
    notes = []
    if marked:
        notes.append(
            f"{marked:,} rows of {short_repr(name)} are marked as censored: the truth is "
            f"{'below' if side < 0 else 'above'} their limit."
        )
    if (limits != usual).any():
        notes.append(
            f"The {SIDES[side]} limit of {short_repr(name)} differs by row, from "
            f"{limits.min():.10g} to {limits.max():.10g}, and the fit and plans use each row's "
            f"own. Predictions and marginal effects assume {usual:.10g} for all; "
            f"{option(SIDES[side])} chooses another of them."
        )
    return notes


def warnings(
    name: str, values: Array, sides: Indices, limits: dict[int, float], model: type[Model]
) -> list[str]:
    """Point out piles of ties that are not treated as censored, and limits that no row is at."""
    notes = []
    if len(exact := values[sides == 0]):
        for value, count in Counter(piles(exact)).most_common(3):
            tie = f"Warning: {count:,} rows of {short_repr(name)} tie at"
            if value in (values.min(), values.max()):
                end, side = ("minimum", "lower") if value == values.min() else ("maximum", "upper")
                tie, remedy = f"{tie} its {end},", f"set the {side} limit to it"
            else:
                remedy = (
                    f"write those cells as <{value:.10g}, or flag them and use {option('censored')}"
                )
            if not model.takes_limits:
                remedy = f"use {option('model', 'tobit')} and {remedy}"
            notes.append(
                f"{tie} {value:.10g}, and are not treated as censored. "
                f"If that is a limit, {remedy}."
            )
    if limits[-1] in values[sides < 0] and _stands_apart(limits[-1], values[sides == 0]):
        notes.append(
            f"Warning: no row of {short_repr(name)} lies between its limit, {limits[-1]:.10g}, and "
            f"{values[sides == 0].min():.10g}. If {limits[-1]:.10g} stands for a non-detect, write "
            "< and the detection limit in its place."
        )
    if not sides.any() and any(map(math.isfinite, limits.values())):
        notes.append(f"No row of {short_repr(name)} is at a limit, so nothing in it is censored.")
    return notes


def _stands_apart(limit: float, exact: Array) -> bool:
    """Whether the gap above a lower limit is one that the model gives 1 time in 60,000."""
    lowest = np.unique(exact)[:11]
    return len(lowest) == 11 and bool(lowest[0] - limit > 2 * np.ptp(lowest))
