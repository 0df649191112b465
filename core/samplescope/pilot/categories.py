"""Turn a table's columns into categories, and say what was done with the awkward ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from samplescope.arrays import Indices
from samplescope.experiments.validation import brief
from samplescope.networks.study import MAX_NODES
from samplescope.tables import MAX_LEVELS, Table, TableError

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


def categories(
    table: Table, columns: Sequence[str] | None, bins: int | None, missing: str
) -> Categories:
    """Return the usable columns. `missing` is "drop" (the row) or "state" (one more category)."""
    names = list(dict.fromkeys(map(table.resolve, table.columns if columns is None else columns)))
    if len(names) > MAX_NODES:
        raise TableError(
            f"A skeleton takes at most {MAX_NODES} columns; got {len(names):,}. Choose some."
        )
    notes, kept = list(table.notes), {}
    for name in names:
        column, note = _column(table, name, bins)
        notes += [note] if note else []
        if column is not None:
            kept[name] = column
    if len(kept) < 2:
        raise TableError(
            " ".join([f"A skeleton needs two categorical columns; found {len(kept)}.", *notes])
        )

    codes = np.column_stack([column.codes for column in kept.values()]).astype(np.intp)
    labels = [[*map(str, column.categories), MISSING] for column in kept.values()]
    gaps = codes < 0
    if gaps.any():
        where = ", ".join(
            brief(name) for name, some in zip(kept, gaps.sum(axis=0), strict=True) if some
        )
        if missing == "drop":
            codes = codes[~gaps.any(axis=1)]
            notes.append(
                f"Dropped {len(table) - len(codes):,} rows with empty cells, in {where}. "
                "To keep them, treat missing cells as a state (missing='state')."
            )
        else:
            notes.append(f"Empty cells count as a state of their own, in {where}.")
    if len(codes) < 2:
        raise TableError(
            " ".join([f"A skeleton needs two complete rows; found {len(codes)}.", *notes])
        )

    states = []
    for j, name in enumerate(kept):
        seen, codes[:, j] = np.unique(codes[:, j] % len(labels[j]), return_inverse=True)
        states.append([labels[j][code] for code in seen])
        if len(seen) == 1:
            notes.append(f"Column {brief(name)} is constant, so it has no edges.")
    return Categories(list(kept), states, codes, notes)


def _column(table: Table, name: str, bins: int | None) -> tuple["pd.Categorical | None", str]:
    column, about = table.categories(name), f"Column {brief(name)}"
    levels, filled = len(column.categories), int((column.codes >= 0).sum())
    if levels == 0:
        return None, f"{about} is empty, and was left out."
    nearly_unique = levels > MAX_FRACTIONAL_LEVELS and levels >= 0.95 * filled
    identifier = f"{about} looks like an ID ({levels:,} different values), and was left out."
    if not table.is_numeric(name):
        if nearly_unique:
            return None, identifier
        if levels > MAX_LEVELS:
            return (
                None,
                f"{about} has {levels:,} levels, over the limit of {MAX_LEVELS}, and was left out.",
            )
        return column, ""

    values = table.numbers(name)
    known = values[~np.isnan(values)]
    whole = bool((known % 1 == 0).all())
    if whole and nearly_unique and (np.ptp(known) < 2 * filled or (np.diff(known) > 0).all()):
        return None, identifier
    if levels <= (MAX_WHOLE_LEVELS if whole else MAX_FRACTIONAL_LEVELS):
        return column, ""
    if bins is None:
        return None, (
            f"{about} is real-valued ({levels:,} different values), and was left out. "
            "To use it, cut it into bins (such as bins=3)."
        )
    cuts = np.unique(np.quantile(known, np.arange(1, bins) / bins, method="lower"))
    binned = pd.cut(values, [-np.inf, *cuts, np.inf])
    return binned, f"{about} was cut into bins at {', '.join(f'{cut:.4g}' for cut in cuts)}."
