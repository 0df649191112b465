"""How large a table may be."""

from samplescope.tables.errors import TableError

MAX_BYTES = 1_000_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 2_000
MAX_LINE_LENGTH = 1_000_000
MAX_LEVELS = 200


def check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise TableError(
            f"The file holds more than the limit of {MAX_BYTES:,} bytes (counted unpacked). "
            "Keep only the columns and rows that you need."
        )


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise TableError(f"The table has more than the limit of {MAX_ROWS:,} rows. Use a sample.")


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise TableError(
            f"The table has {count:,} columns; the limit is {MAX_COLUMNS:,}. "
            "Keep only the columns that you need."
        )
