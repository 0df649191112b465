"""Which values of a response are censored, and at what limits."""

import math
from dataclasses import dataclass

import numpy as np

from samplescope.arrays import Array, Indices, Mask
from samplescope.errors import SettingError
from samplescope.experiments.validation import brief
from samplescope.tables import Table, TableError
from samplescope.tables.variable import Variable
from samplescope.vocabulary import option

Limit = float | str
"""A number, infinite if there is no limit, or the name of a column with each row's own."""

SIDES = {-1: "lower", 1: "upper"}
_FLAGS = {
    **dict.fromkeys(["0", "false", "f", "no", "n", "=", "none", "detected", "j"], 0),
    **dict.fromkeys(["-1", "<", "<=", "≤", "left", "below", "u", "uj", "nd", "bdl"], -1),
    **dict.fromkeys([">", ">=", "≥", "right", "above"], 1),
}
_YES = ("1", "true", "t", "yes", "y", "x", "censored")


@dataclass(frozen=True, eq=False)
class Response:
    """A response's values, of which a censored one is its own limit and a missing one is NaN."""

    values: Array
    sides: Indices
    """−1 where the truth is that value or less, 1 where it is that or more, and otherwise 0."""

    limits: dict[int, float]
    """For each side, the limit that a new row is taken to have."""

    notes: list[str]

    @classmethod
    def of(cls, table: Table, name: str, given: dict[int, Limit], flag: str | None) -> "Response":
        """Combine cells such as "<0.05", a column of flags, and the limits given for each side."""
        column = table[name]
        values, sides = column.measurements()
        flagged: set[int] = set()
        if flag is not None:
            only_upper = given[-1] == -math.inf and given[1] != math.inf
            flags = _flags(table[flag], 1 if only_upper else -1)
            values[np.isnan(flags)] = np.nan
            sides = np.where(sides, sides, np.nan_to_num(flags)).astype(np.int8)
            flagged = {side for side in SIDES if (flags == side).any()}

        limits, notes = {}, []
        for side, limit in given.items():
            own = _own_limits(table, limit, side)
            marked = sides == side
            _fill_in_limits(column, values, marked, own, side, isinstance(limit, str))
            if side not in flagged:
                _undo_single_precision(values, own)
                _check(column, np.where(sides, np.nan, values), own, side)
                sides = np.where((sides == 0) & (values == own), side, sides)
            at = np.r_[values[sides == side], own[~np.isnan(own)] if isinstance(limit, str) else []]
            limits[side] = _usual(at, limit, side)
            notes += _notes(name, side, int(marked.sum()), at, limits[side])
        if limits[-1] >= limits[1]:
            raise TableError(
                f"The lower limit of {brief(name)}, {limits[-1]:.10g}, is not below its upper "
                f"limit, {limits[1]:.10g}. Set both limits."
            )
        return cls(values, sides, limits, notes)


def limit_from_text(text: str) -> Limit | None:
    """Read a typed limit: a number, a column's name, or "none" or nothing for no limit."""
    try:
        return None if text.strip().lower() in ("", "none") else float(text.replace("−", "-"))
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
            f"of limits; got {brief(limit)}."
        ) from None
    return table.numbers(name)


def _flags(column: Variable, yes: int) -> Array:
    """Return each row's side, or NaN where it is unknown."""
    flags = column.categories()
    levels = [str(level).casefold() for level in flags.categories]
    meanings = _FLAGS | dict.fromkeys(_YES, 1 if "-1" in levels else yes)
    for code, level in enumerate(levels):
        if level not in meanings:
            row = column.where(int((flags.codes == code).argmax()))
            raise TableError(
                f"Column {brief(column.name)} has {brief(flags.categories[code])} in {row}, which "
                "does not say whether the row is censored. Write 1 or < for a row at or below its "
                "value, > for one at or above it, and 0 for a measured one."
            )
    # Laboratories leave a measured row's flag empty; beside a 0, an empty flag is unknown.
    empty = np.nan if {"0", "false", "no"} & set(levels) else 0
    return np.take(np.array([*(meanings[level] for level in levels), empty], float), flags.codes)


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
            f"Column {brief(column.name)} is censored in {column.where(int(unknown.argmax()))}, "
            f"but does not say at what limit. Use {option(SIDES[side])} with the detection limit "
            f"(the nearest measured value is {edge:.10g}) or with a column of limits, or write "
            f"the limit in the cell, as in {'<' if side < 0 else '>'}{edge:.10g}."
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
        raise TableError(
            f"Column {brief(column.name)} reaches {values[row]:.10g} ({column.where(row)}), "
            f"{'below' if side < 0 else 'above'} the {SIDES[side]} limit {limits[row]:.10g}. Set "
            f"the {SIDES[side]} limit, or correct the value. If it means missing, use "
            f"{option('na_values', [f'{values[row]:.10g}'])}."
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
            f"{marked:,} rows of {brief(name)} are marked as censored: the truth is "
            f"{'below' if side < 0 else 'above'} their limit."
        )
    if (limits != usual).any():
        notes.append(
            f"The {SIDES[side]} limit of {brief(name)} differs by row, from {limits.min():.10g} to "
            f"{limits.max():.10g}, and the fit uses each row's own. Predictions, marginal effects "
            f"and plans assume {usual:.10g} for all; {option(SIDES[side])} chooses another of them."
        )
    return notes


def warnings(name: str, values: Array, sides: Indices, limits: dict[int, float]) -> list[str]:
    """Point out piles of ties that are not treated as censored, and limits that no row is at."""
    notes = []
    if len(np.unique(values)) == 2 and len(values) > 4:
        notes.append(f"Warning: {brief(name)} takes only two values. A probit model would suit it.")
    elif len(exact := values[sides == 0]):
        for value, count in _piles(exact, values.min(), values.max(), len(values)):
            tie = f"Warning: {count:,} rows of {brief(name)} tie at"
            if value in (values.min(), values.max()):
                end, side = ("minimum", "lower") if value == values.min() else ("maximum", "upper")
                tie, remedy = f"{tie} its {end},", f"set the {side} limit to it"
            else:
                remedy = (
                    f"write those cells as <{value:.10g}, or flag them and use {option('censored')}"
                )
            notes.append(
                f"{tie} {value:.10g}, and are not treated as censored. "
                f"If that is a limit, {remedy}."
            )
    if not sides.any() and any(map(math.isfinite, limits.values())):
        notes.append(f"No row of {brief(name)} is at a limit, so nothing in it is censored.")
    return notes


def _piles(exact: Array, least: float, most: float, rows: int) -> list[tuple[float, int]]:
    """Return the values with far more ties than those beside them, and their ties."""
    distinct, ties = np.unique(exact, return_counts=True)
    if len(distinct) < 3:
        return []
    padded = np.pad(ties, 1)
    beside = np.maximum(padded[:-2], padded[2:])
    at_an_end = np.isin(distinct, (least, most))
    enough = np.where(at_an_end, max(4, 0.01 * rows), max(6, 0.03 * rows))
    piled = np.flatnonzero((ties >= enough) & (ties >= np.where(at_an_end, 3, 4) * beside))
    largest = piled[np.argsort(-ties[piled], kind="stable")[:3]]
    return [(float(distinct[i]), int(ties[i])) for i in largest]
