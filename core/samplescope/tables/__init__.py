"""The one reader for every table that a user brings: CSV, TSV, gzip, xlsx or a DataFrame."""

from samplescope.tables.errors import TableError
from samplescope.tables.limits import MAX_BYTES, MAX_LEVELS
from samplescope.tables.reader import read_table
from samplescope.tables.table import Table

__all__ = ["MAX_BYTES", "MAX_LEVELS", "Table", "TableError", "read_table"]
