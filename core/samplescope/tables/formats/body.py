"""Separate the rows of data from the titles, repeated headers and footers around them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from samplescope.tables import cells, limits
from samplescope.tables.column import Column
from samplescope.tables.errors import TableError, listed
from samplescope.tables.formats.grid import Grid, Record
from samplescope.tables.formats.header import find_header, rows_of_wording
from samplescope.tables.notation import Notation
from samplescope.tables.options import ReadOptions
from samplescope.tables.table import Table

_SAMPLE_ROWS = 200
_FOOTER_ROWS = 30
_NAMES_ABOVE_ROW_NAMES = ("", "Unnamed: 0")
_TOTAL = re.compile(r"((grand |sub-?)?totals?|totale|totaal|sum|summe|gesamt)( ?\(.*\))?:?")
_STATISTIC = re.compile(r"(mean|average|median|count|min(imum)?|max(imum)?|sd|sem?|std|stdev)\.?:?")
_FOOTNOTE = re.compile(r"[*†©`]|# |(notes?|sources?) ?:|\(?\d+ (rows?|records?)\b")


class Body:
    """Where in a grid the data are: `positions` for the rows, and `columns`."""

    MOST_OTHER_ROWS = _SAMPLE_ROWS + _FOOTER_ROWS
    """Allowed for titles and footers, while a size limit is checked before they are known."""

    def __init__(self, grid: Grid, check: limits.SizeCheck) -> None:
        self._grid = grid
        self._notes: list[str] = []
        everything = np.arange(len(grid.lengths))
        filled = np.delete(everything, grid.matching([], everything))
        start = [grid.record(i) for i in filled[:_SAMPLE_ROWS]]
        self._header = header = find_header(start, aligned=grid.aligned)
        first = header.position + 1
        if header.position:
            self._notes.append(
                f"Skipped the lines above the column names in row {start[first - 1].row}, "
                f"starting with {start[0].quotation()}."
            )
        for record in rows_of_wording(start[first:], header.numeric):
            self._notes.append(
                f"Dropped row {record.row} as units, limits or wording: {record.quotation()}."
            )
            first += 1
        self._sample = start[first:]
        self.positions = filled[first:]
        self.columns = range(min(len(header.names), len(grid.columns)))
        self._drop_repeats(start[:first])
        if not len(self.positions):
            raise TableError(
                f"The file has no data below its column names, "
                f"{start[header.position].quotation()}. "
                "Check that it is the right file and was saved in full."
            )
        self._drop_footer()
        check(len(self.positions), len(self.columns))
        if not grid.aligned:
            self._check_lengths()

    def column(self, j: int) -> pa.ChunkedArray:
        """Return a column's data cells, uncopied if no row between them is left out."""
        text, first, count = self._grid.columns[j], self.positions[0], len(self.positions)
        is_whole = self.positions[-1] == first + count - 1
        return text.slice(first, count) if is_whole else text.take(self.positions)

    def table(
        self,
        columns: Sequence[Column],
        notation: Notation,
        options: ReadOptions,
        notes: list[str],
        sheets: Sequence[str] = (),
    ) -> Table:
        """Name the columns, and leave out those that are no part of the data."""
        notes, named = notes + self._notes, []
        for j, (name, column) in enumerate(zip(self._header.names, columns, strict=False)):
            if not name and column.is_empty:
                continue
            if j == 0 and name in _NAMES_ABOVE_ROW_NAMES and column.could_name_rows:
                notes.append("Dropped the first column, which has no name and holds row names.")
                continue
            if not name:
                name = f"column {j + 1}"
                notes.append(f"A column has no name and is now {name!r}.")
            named.append((name, column))
        if not named:
            raise TableError("The table has no named column. Add a first row of column names.")
        if empty := [name for name, column in named if column.is_empty]:
            notes.append(f"There are no values in {listed(empty)}.")
        return Table(named, pd.Index(self.positions + 1), notation, options, notes, sheets)

    def _drop_repeats(self, heading: list[Record]) -> None:
        # In a lone column of words, a value may well equal the column's name.
        if len(self._header.names) == 1 and not self._header.numeric:
            return
        found = [self._grid.matching(record.as_written, self.positions) for record in heading]
        if len(repeats := np.unique(np.concatenate(found))):
            others = f" and {len(repeats) - 1:,} more" if len(repeats) > 1 else ""
            self._notes.append(f"Dropped a repeated header in row {repeats[0] + 1}{others}.")
            self.positions = np.setdiff1d(self.positions, repeats, assume_unique=True)

    def _drop_footer(self) -> None:
        last = [self._grid.record(i) for i in self.positions[-2 * _FOOTER_ROWS :]]
        end = len(last)
        while end > max(len(last) - _FOOTER_ROWS, 1) and self._is_footer(last, end - 1):
            end -= 1
        self._notes += [
            f"Dropped row {record.row} as a total or footnote: {record.quotation()}."
            for record in last[end:]
        ]
        self.positions = self.positions[: len(self.positions) - len(last[end:])]

    def _is_footer(self, last: list[Record], i: int) -> bool:
        row = [cell.casefold() for cell in last[i].cells]
        above = (record.cells for record in self._sample + last if record.row < last[i].row)
        filled = [j for j, cell in enumerate(row) if cell]
        if not filled:
            return True
        j = next((j for j in filled if _TOTAL.fullmatch(row[j])), filled[0])
        label = row[j]
        if any(label == cell.casefold() for other in above for cell in other[j : j + 1]):
            return False
        among_numbers = j in self._header.numeric
        stands_apart = last[i].row > last[i - 1].row + 1
        if _TOTAL.fullmatch(label):
            return True
        # Alone, such a word may be a level or a name.
        closing = {cell.casefold() for record in last[-8:] for cell in record.cells[j : j + 1]}
        are_several = sum(bool(_STATISTIC.fullmatch(cell)) for cell in closing) > 1
        if _STATISTIC.fullmatch(label) and (
            among_numbers or stands_apart or are_several or label == "mean"
        ):
            return True
        if not cells.is_word(label):
            return False
        if _FOOTNOTE.match(label) and not any(map(cells.is_numeral, row)):
            return True
        width = len(self._header.names)
        if len(row) < width and not self._grid.aligned:
            return stands_apart or (" " in label and not any(map(cells.is_numeral, row)))
        is_alone = len(filled) == 1 and width > 1
        return is_alone and (stands_apart or label.count(" ") >= (1 if among_numbers else 3))

    def _check_lengths(self) -> None:
        """A row may lack or add empty cells at its end. Otherwise a value may have slipped."""
        grid, names = self._grid, self._header.names
        lengths = grid.lengths[self.positions]
        long = self.positions[lengths > len(names)]
        overfull = np.setdiff1d(long, grid.matching([], long, first=len(names)))
        if len(bad := np.union1d(self.positions[lengths < cells.extent(names)], overfull)):
            record = grid.record(bad[0])
            raise TableError(
                f"The table has {len(names)} columns, but row {record.row} has "
                f"{len(record.cells)}: {record.quotation()}. Give each row one cell per column, "
                "even if it is empty, and put quotes around values that contain the delimiter."
            )
