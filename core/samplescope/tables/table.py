"""A table that has been read, whose columns are interpreted when they are asked for."""

import difflib
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from samplescope.tables import cells
from samplescope.tables.column import NO_TEXT, Column
from samplescope.tables.errors import TableError, listed, quoted
from samplescope.tables.levels import categorize
from samplescope.tables.notation import Notation, is_ambiguous


class Table:
    """Named columns of equal length. A bad column raises only when it is used."""

    def __init__(
        self,
        columns: Sequence[tuple[str, Column]],
        row_labels: "pd.Index[Any]",
        notation: Notation,
        notes: Iterable[str] = (),
    ) -> None:
        self._notes = list(notes)
        names = self._distinct([name for name, _ in columns])
        self._columns = {name: column for name, (_, column) in zip(names, columns, strict=True)}
        self._row_labels = row_labels
        self._notation = notation

    @property
    def columns(self) -> list[str]:
        return list(self._columns)

    @property
    def notes(self) -> list[str]:
        """What the reader did that a user should know."""
        return list(self._notes)

    def __len__(self) -> int:
        return len(self._row_labels)

    def __repr__(self) -> str:
        return f"<Table of {len(self):,} rows: {listed(self.columns)}>"

    def where(self, i: int) -> str:
        """Name data position `i` as its owner sees it."""
        return f"row {self._row_labels[[i]].tolist()[0]}"

    def resolve(self, name: str) -> str:
        """The column meant by `name`, forgiving letter case and stray spaces."""
        if name in self._columns:
            return name
        if (tidy := cells.clean(str(name))) in self._columns:
            return tidy
        wanted = tidy.casefold()
        matches = [column for column in self._columns if column.casefold() == wanted]
        if len(matches) == 1:
            return matches[0]
        matches = matches or [c for c in self._columns if c.casefold().startswith(f"{wanted} (")]
        if len(matches) > 1:
            raise TableError(f"{quoted(tidy)} could mean any of {listed(matches)}. Name one.")
        by_fold = {column.casefold(): column for column in self._columns}
        close = matches or [by_fold[c] for c in difflib.get_close_matches(wanted, by_fold)]
        hint = f" Did you mean {listed(close)}?" if close else ""
        raise TableError(
            f"The table has no column {quoted(tidy)}.{hint} Its columns are {listed(self.columns)}."
        )

    def is_numeric(self, name: str) -> bool:
        """Whether the column is meant as numbers, even if `numbers` will object to a few cells."""
        return self._columns[self.resolve(name)].is_numeric

    def numbers(self, name: str) -> NDArray[np.float64]:
        """A new array of the column's values, with NaN where one is missing."""
        name = self.resolve(name)
        column = self._columns[name]
        mark = self._notation.mark_for(column, self._columns.values())
        text_values = _text_values(column, mark)
        unreadable = np.array([*(value is None for value in text_values), False])[column.codes]
        if unreadable.any():
            first = int(unreadable.argmax())
            text = column.texts[column.codes[first]]
            raise self._cell_error(name, first, text, _remedy(text, mark))
        parsed = np.array([*text_values, math.nan], dtype=np.float64)
        values = np.where(column.codes == NO_TEXT, column.values, parsed[column.codes])
        if (infinite := np.isinf(values)).any():
            first = int(infinite.argmax())
            remedy = "but a finite number is needed. Correct the cell or leave it empty."
            raise self._cell_error(name, first, str(values[first]), remedy)
        return values

    def categories(self, name: str) -> pd.Categorical:
        """The column as text levels in order, with NaN where a value is missing."""
        column = self._columns[self.resolve(name)]
        if not column.is_numeric:
            return categorize(column, [None] * len(column.texts))
        mark = self._notation.mark_for(column, self._columns.values())
        return categorize(column, _text_values(column, mark))

    def _cell_error(self, name: str, i: int, text: str, remedy: str) -> TableError:
        return TableError(f"Column {quoted(name)} has {quoted(text)} in {self.where(i)}, {remedy}")

    def _distinct(self, names: list[str]) -> list[str]:
        """Number every copy of a repeated name, so that none is picked by accident."""
        taken, result = set(names), list(names)
        for name, count in Counter(names).items():
            if count > 1:
                numbered = (f"{name} ({k})" for k in range(1, count + len(taken) + 1))
                copies = [copy for copy in numbered if copy not in taken][:count]
                for copy in copies:
                    result[result.index(name)] = copy
                self._notes.append(f"{count} columns share a name and are now {listed(copies)}.")
        return result


def _text_values(column: Column, mark: str | None) -> list[float | None]:
    if column.is_boolean:
        return [float(text.casefold() == "true") for text in column.texts]
    return [_text_value(text, mark) for text in column.texts]


def _text_value(text: str, mark: str | None) -> float | None:
    if cells.is_gap_among_numbers(text):
        return math.nan
    if mark is None:
        return None if is_ambiguous(text) else cells.parse_number(text, ".")
    return cells.parse_number(text, mark)


def _remedy(text: str, mark: str | None) -> str:
    options = "decimal='.' or decimal=',' (--decimal on the command line)"
    if is_ambiguous(text):
        readings = " or ".join(f"{cells.parse_number(text, m):.12g}" for m in cells.DECIMAL_MARKS)
        return f"which could be {readings}. Say which mark is the decimal one: {options}."
    if cells.proven_mark(text):
        return f"but its decimal mark is taken to be {mark!r}. Correct the cell, or set {options}."
    return "but a plain number is needed. Correct the cell, or leave it empty if it is missing."
