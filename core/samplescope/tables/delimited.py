"""Read CSV and TSV."""

import csv
import io
from collections.abc import Iterator
from typing import IO, Any

import pandas as pd
from numpy.typing import NDArray

from samplescope.tables import cells
from samplescope.tables.assembly import assemble
from samplescope.tables.body import Body
from samplescope.tables.decoding import read_lines
from samplescope.tables.dialect import split_records
from samplescope.tables.notation import Notation
from samplescope.tables.records import SEPARATOR, Record
from samplescope.tables.table import Table

_MISSING_SPELLINGS = [*cells.MISSING, *map(str.upper, cells.MISSING), "NaN"]
# Before 3.1, pandas gets the last digit of some floats wrong unless it is told not to.
_PANDAS_VERSION = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT_FLOATS: dict[str, Any] = (
    {"float_precision": "round_trip"} if _PANDAS_VERSION < (3, 1) else {}
)


def read_delimited(stream: IO[bytes], decimal: str | None) -> Table:
    delimiter, records = split_records(read_lines(stream))
    body = Body(records, aligned=False)
    width = len(body.header.names)
    sampled = [(j, cell) for record in body.sample for j, cell in enumerate(record.cells()[:width])]
    proven = cells.proven_marks(cell for j, cell in sampled if j in body.header.numeric)
    notation = Notation(decimal, delimiter, proven)
    # The parser would turn a label such as "007" into 7 in any block that happens to lack words.
    verbatim = {
        j
        for j, cell in sampled
        if cells.is_long_identifier(cell) or (j not in body.header.numeric and cells.is_word(cell))
    }
    if len(proven) > 1 and not decimal:
        # With both marks in use, each column has to show its own.
        verbatim.update(range(width))

    def split(block: list[Record]) -> Iterator[NDArray[Any]]:
        frame = pd.read_csv(
            io.BytesIO("".join(f"{record.text}\n" for record in block).encode()),
            sep=SEPARATOR,
            names=range(width),
            dtype=dict.fromkeys(verbatim, object),
            decimal=notation.likeliest,
            na_values=_MISSING_SPELLINGS,
            keep_default_na=False,
            quoting=csv.QUOTE_NONE,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            **_EXACT_FLOATS,
        )
        return (frame[j].to_numpy() for j in range(width))

    return assemble(body, split, notation, [])
