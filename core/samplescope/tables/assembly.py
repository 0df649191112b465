"""Make a table from the body of a file."""

from array import array
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from samplescope.tables.body import Body
from samplescope.tables.column import Column, ColumnBuilder
from samplescope.tables.errors import TableError, listed
from samplescope.tables.notation import Notation
from samplescope.tables.records import Record
from samplescope.tables.table import Table

_NAMES_ABOVE_ROW_NAMES = ("", "Unnamed: 0")


def assemble(
    body: Body,
    split: Callable[[list[Record]], Iterable[NDArray[Any]]],
    notation: Notation,
    notes: list[str],
) -> Table:
    """`split` turns a block of rows into one array for each column."""
    builders = [ColumnBuilder() for _ in body.header.names]
    rows = array("q")
    for block in body.blocks():
        rows.extend(record.row for record in block)
        for builder, part in zip(builders, split(block), strict=True):
            builder.extend(part)
    notes = notes + body.notes
    columns: list[tuple[str, Column]] = []
    for j, (name, builder) in enumerate(zip(body.header.names, builders, strict=True)):
        column = builder.finish()
        if not name and column.is_empty:
            continue
        if j == 0 and name in _NAMES_ABOVE_ROW_NAMES and column.could_name_rows:
            notes.append("Dropped the first column, which has no name and holds row names.")
            continue
        if not name:
            name = f"column {j + 1}"
            notes.append(f"A column has no name and is now {name!r}.")
        columns.append((name, column))
    if not columns:
        raise TableError("The table has no named column. Add a first row of column names.")
    if empty := [name for name, column in columns if column.is_empty]:
        notes.append(f"There are no values in {listed(empty)}.")
    return Table(columns, pd.Index(np.frombuffer(rows, dtype=np.int64)), notation, notes)
