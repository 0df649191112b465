"""A table that has been read, whose columns are interpreted when they are asked for."""

import copy
import difflib
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from samplescope.arrays import Array, Indices
from samplescope.settings.vocabulary import option
from samplescope.tables import cells
from samplescope.tables.column import NO_TEXT, Column
from samplescope.tables.errors import OptionError, TableError, listed, quoted
from samplescope.tables.notation import Notation
from samplescope.tables.options import Cells, ReadOptions, by_column
from samplescope.tables.variable import Variable


class Table:
    """Named columns of equal length. A bad column raises only when it is used."""

    def __init__(
        self,
        columns: Sequence[tuple[str, Column | Callable[[], Column]]],
        row_labels: "pd.Index[Any]",
        notation: Notation,
        options: ReadOptions,
        notes: Iterable[str] = (),
        sheets: Sequence[str] = (),
    ) -> None:
        if not (len(row_labels) and columns):
            raise TableError(
                f"The table has {len(row_labels)} rows and {len(columns)} columns. "
                "Give one with data."
            )
        self.notes = list(notes)
        """What the reader did that a user should know."""
        names = self._distinct([name for name, _ in columns])
        self._columns = {name: column for name, (_, column) in zip(names, columns, strict=True)}
        self.row_labels = row_labels
        """What the table's owner calls each row: its number in the file, or a frame's index."""
        self._notation = notation
        self._na_values = self._per_column("na_values", options.na_values)
        self._not_missing = self._per_column("not_missing", options.not_missing)
        self._variables: dict[str, Variable] = {}
        self.options = options
        self.sheets = list(sheets)
        """A workbook's sheets, starting with the one that was read."""

    def __getitem__(self, name: str) -> Variable:
        if (name := self.resolve(name)) not in self._variables:
            self._variables[name] = Variable(
                name,
                column if isinstance(column := self._columns[name], Column) else column(),
                self._notation,
                self.row_labels,
                self._na_values[name],
                self._not_missing[name],
                self.options.spellings,
            )
        return self._variables[name]

    @property
    def columns(self) -> list[str]:
        return list(self._columns)

    def __len__(self) -> int:
        return len(self.row_labels)

    def __repr__(self) -> str:
        return f"<Table of {len(self):,} rows: {listed(self.columns)}>"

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
        fault = f"The table has no column {quoted(tidy)}.{hint}"
        # The notes may hold the cause: another sheet or character set, or a skipped line.
        raise TableError(" ".join([fault, f"Its columns are {listed(self.columns)}.", *self.notes]))

    def has(self, name: str) -> bool:
        """Whether `resolve` finds a column."""
        try:
            return bool(self.resolve(name))
        except TableError:
            return False

    def with_numbers(self, name: str, values: Array, sides: Indices | None = None) -> "Table":
        """Return the table with a column that is computed, in which only NaN means missing.

        A side of −1 makes a value "<" that, or "ND" if it is NaN, and one of 1 makes it ">".
        """
        column = Column.of_numbers(values)
        if sides is not None:
            bounds = zip(sides[sides != 0], values[sides != 0].tolist(), strict=True)
            texts = ["ND" if math.isnan(v) else f"{'<' if s < 0 else '>'}{v!r}" for s, v in bounds]
            codes = np.where(sides, (sides != 0).cumsum() - 1, NO_TEXT)
            column = Column.of_texts(texts, codes, np.where(sides, np.nan, values))
        table = copy.copy(self)
        table._columns = self._columns | {name: replace(column, mark=".", is_computed=True)}
        table._variables = {n: each for n, each in self._variables.items() if n != name}
        table._na_values = self._na_values | {name: []}
        table._not_missing = self._not_missing | {name: []}
        return table

    def is_numeric(self, name: str) -> bool:
        return self[name].is_numeric

    def numbers(self, name: str) -> Array:
        return self[name].numbers()

    def categories(self, name: str) -> pd.Categorical:
        return self[name].categories()

    def gaps(self, counts: Mapping[str, int]) -> str:
        """Say in a sentence what the missing cells held, given how many each column has."""
        held = [f"{quoted(n)} ({self[n].gaps(count)})" for n, count in counts.items() if count]
        return f"Missing cells: {', '.join(held)}."

    def _per_column(self, keyword: str, given: Cells | None) -> dict[str, list[str]]:
        lists = by_column(given)
        everywhere = lists.pop(None, [])
        try:
            own = {self.resolve(str(name)): some for name, some in lists.items()}
        except TableError as error:
            raise OptionError(f"{error} Correct {option(keyword)}.") from None
        return {name: everywhere + own.get(name, []) for name in self._columns}

    def _distinct(self, names: list[str]) -> list[str]:
        """Number every copy of a repeated name, so that none is picked by accident."""
        taken, result = set(names), list(names)
        for name, count in Counter(names).items():
            if count > 1:
                numbered = (f"{name} ({k})" for k in range(1, count + len(taken) + 1))
                copies = [each for each in numbered if each not in taken][:count]
                for each in copies:
                    result[result.index(name)] = each
                self.notes.append(f"{count} columns share a name and are now {listed(copies)}.")
        return result
