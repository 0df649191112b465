"""Turn a table's columns into categories, and say what was done with the awkward ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from samplescope.arrays import Array, Indices
from samplescope.families.networks.study import MAX_NODES
from samplescope.settings.validation import short_repr
from samplescope.settings.vocabulary import option
from samplescope.tables import MAX_LEVELS, Table, TableError
from samplescope.tables.variable import Variable

MAX_WHOLE_LEVELS = 20
MAX_FRACTIONAL_LEVELS = 10
MISSING = "(missing)"


@dataclass(frozen=True, eq=False)
class Categories:
    """Rows of state numbers, with the names of the columns and of their states."""

    names: list[str]
    states: list[list[str]]
    codes: Indices
    notes: list[str]
    row_labels: "pd.Index[Any]"


def check_width(columns: int) -> None:
    """Refuse more columns than a skeleton takes."""
    if columns > MAX_NODES:
        raise TableError(
            f"A skeleton takes at most {MAX_NODES} columns. Choose some with {option('columns')}."
        )


def categories(
    table: Table, columns: Sequence[str] | None, bins: int | None, missing: str
) -> Categories:
    """Return the usable columns. `missing` is "drop" (the row) or "state" (one more category)."""
    names = list(dict.fromkeys(map(table.resolve, table.columns if columns is None else columns)))
    check_width(len(names))
    notes, kept = list(table.notes), {}
    for name in names:
        column, note = _column(table[name], bins)
        notes += [note] if note else []
        if column is not None:
            kept[name] = column
            notes += table[name].notes(as_levels=not note)
    if len(kept) < 2:
        raise TableError(
            " ".join([f"A skeleton needs two categorical columns; found {len(kept)}.", *notes])
        )

    codes = np.column_stack([column.codes for column in kept.values()]).astype(np.intp)
    labels = [[*map(str, column.categories), MISSING] for column in kept.values()]
    gaps, row_labels = codes < 0, table.row_labels
    if gaps.any():
        held = table.gaps(dict(zip(kept, gaps.sum(axis=0).tolist(), strict=True)))
        if missing == "drop":
            complete = np.flatnonzero(~gaps.any(axis=1))
            codes, row_labels = codes[complete], row_labels[complete]
            notes.append(
                f"Dropped {len(table) - len(codes):,} rows. {held} "
                f"To keep those rows, use {option('missing', 'state')}."
            )
        else:
            notes.append(f"{held} They count as a state of their own.")
    if len(codes) < 2:
        raise TableError(
            " ".join([f"A skeleton needs two complete rows; found {len(codes)}.", *notes])
        )

    states = []
    for j, name in enumerate(kept):
        seen, codes[:, j] = np.unique(codes[:, j] % len(labels[j]), return_inverse=True)
        states.append([labels[j][code] for code in seen])
        if len(seen) == 1:
            notes.append(f"Column {short_repr(name)} is constant, so it has no edges.")
    return Categories(list(kept), states, codes, notes, row_labels)


def is_identifier(variable: Variable) -> bool:
    """Return whether a column names its rows: nearly all labels, or a count, differ."""
    if not variable.is_numeric:
        column = variable.categories()
        return _nearly_unique(len(column.categories), int((column.codes >= 0).sum()))
    known = (values := variable.readable()[0])[np.isfinite(values)]
    if (known % 1 != 0).any() or not _nearly_unique(len(np.unique(known)), len(known)):
        return False
    return bool(np.ptp(known) < 2 * len(known) or (np.diff(known) > 0).all())


def _nearly_unique(levels: int, rows: int) -> bool:
    return levels > MAX_FRACTIONAL_LEVELS and levels >= 0.95 * rows


def _column(variable: Variable, bins: int | None) -> tuple["pd.Categorical | None", str]:
    column, about = variable.categories(), f"Column {short_repr(variable.name)}"
    levels = len(column.categories)
    if levels == 0:
        return None, f"{about} is empty, and was left out."
    if levels <= MAX_FRACTIONAL_LEVELS:
        return column, ""
    if is_identifier(variable):
        return None, f"{about} looks like an ID ({levels:,} different values), and was left out."
    if not variable.is_numeric:
        too_many = (
            f"{about} has {levels:,} levels, over the limit of {MAX_LEVELS}, and was left out."
        )
        return (column, "") if levels <= MAX_LEVELS else (None, too_many)

    values, sides = variable.measurements()
    if levels <= MAX_WHOLE_LEVELS and not np.nan_to_num(values % 1).any():
        return column, ""
    if bins is None:
        return None, (
            f"{about} is real-valued ({levels:,} different values), and was left out. "
            f"To cut it into bins, use {option('bins', 3)}."
        )
    values = np.where(sides, sides * np.finfo(float).max, values)  # a censored value is at an end
    cuts = _cuts(values[~np.isnan(values)], bins)
    shown = ", ".join(f"{cut:.4g}" if abs(cut) < 1e308 else "its limit" for cut in cuts)
    return pd.cut(values, [-np.inf, *cuts, np.inf]), f"{about} was cut into bins at {shown}."


def _cuts(values: Array, bins: int) -> Array:
    """Return the top of each bin but the last. Rows tied at the maximum get a bin of their own."""
    cuts = np.quantile(values, np.arange(1, bins) / bins, method="lower")
    return np.unique(np.minimum(cuts, values[values < values.max()].max()))
