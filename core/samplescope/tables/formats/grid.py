"""The cells of a text file or a sheet, before it is known which of them are the table."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from samplescope.arrays import Indices
from samplescope.tables.cells import clean
from samplescope.tables.errors import quoted

_BLANK = " \t\r\n\xa0\u2009\u200b\u202f\u3000"


@dataclass(frozen=True)
class Record:
    """One row, numbered from 1 as a spreadsheet would show it."""

    row: int
    as_written: list[str]

    @cached_property
    def cells(self) -> list[str]:
        return [clean(cell) for cell in self.as_written]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def quotation(self) -> str:
        return quoted(" | ".join(self.filled))


@dataclass(frozen=True, eq=False)
class Grid:
    """Columns of text. Short rows are padded with empty cells."""

    columns: Sequence[pa.ChunkedArray]
    lengths: Indices
    """How many cells each row had in the file."""

    aligned: bool
    """Whether, as in a spreadsheet, a cell cannot slip into another column."""

    def record(self, position: int) -> Record:
        length = self.lengths[position]
        written = [column[position].as_py() for column in self.columns[:length]]
        return Record(int(position) + 1, written + [""] * (length - len(written)))

    def matching(self, wanted: Sequence[str], among: Indices, first: int = 0) -> Indices:
        """Return the positions of the rows that read `wanted` from a column on, in any case."""
        padded = [*wanted, *[""] * len(self.columns)]
        for column, text in zip(self.columns[first:], padded, strict=False):
            if len(among):
                same = pc.equal(_folded(column.take(among)), _folded(text))
                among = among[np.asarray(same)]
        return among


def _folded(text: pa.ChunkedArray | str) -> pa.ChunkedArray | pa.Scalar:
    return pc.utf8_lower(pc.utf8_trim(text, _BLANK))
