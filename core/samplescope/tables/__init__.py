"""The one reader for every table that a user brings, as a file or as a DataFrame."""

from samplescope.tables.errors import TableError
from samplescope.tables.limits import MAX_BYTES, MAX_LEVELS
from samplescope.tables.options import Cells, ReadOptions
from samplescope.tables.reader import read_table
from samplescope.tables.table import Table

__all__ = ["MAX_BYTES", "MAX_LEVELS", "Cells", "ReadOptions", "Table", "TableError", "read_table"]
