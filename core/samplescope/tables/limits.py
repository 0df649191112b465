"""How large a table may be."""

from collections.abc import Callable, Iterable

from samplescope.tables.errors import TableError

MAX_BYTES = 1_000_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 2_000
MAX_FILE_CELLS = 500_000_000  # as many as MAX_BYTES of text can hold
MAX_SHEET_CELLS = 50_000_000
MAX_SPARSE_CELLS = 5_000_000  # of a sheet in which under 1% are filled
MAX_LINE_LENGTH = 1_000_000
MAX_LEVELS = 200
FIRST_BYTES = 50_000_000  # of a gzip file, which are measured before the rest is unpacked

SizeCheck = Callable[[int, int], None]
"""Takes the rows read so far and the columns, and raises if they are too many."""


def check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise TableError(
            f"The file holds more than the limit of {MAX_BYTES:,} bytes (counted unpacked). "
            "Keep only the columns and rows that you need."
        )


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise TableError(f"The table has more than the limit of {MAX_ROWS:,} rows. Use a sample.")
    if columns > MAX_COLUMNS:
        raise TableError(
            f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}. "
            "Keep only the columns that you need."
        )


def check_cells(rows: int, columns: int, most: int) -> None:
    if rows * columns > most:
        raise TableError(
            f"The table reaches row {rows:,} and column {columns:,}, past the limit of {most:,} "
            "cells for its kind. Delete any stray cell, and keep only the columns and rows that "
            "you need."
        )


def check_sheet(filled: Iterable[tuple[int, int]]) -> None:
    """A sheet is loaded as a full rectangle, which one stray far cell can make enormous."""
    rows = columns = count = 0
    for row, column in filled:
        rows, columns, count = max(rows, row), max(columns, column), count + 1
    is_sparse = 100 * count < rows * columns
    check_cells(rows, columns, MAX_SPARSE_CELLS if is_sparse else MAX_SHEET_CELLS)
