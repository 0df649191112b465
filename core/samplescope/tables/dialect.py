"""Find the delimiter of a text table and split its lines into records."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from samplescope.tables import cells
from samplescope.tables.errors import TableError
from samplescope.tables.records import SEPARATOR, Record, joined

# A tie goes to the earlier one, because commas also occur inside numbers and names.
_DELIMITERS = "\t;|,"
_SNIFFED_LINES = 200
_DECLARATION = re.compile(r'"?sep=([^"\w])"?[,;\t ]*', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_MARKUP = re.compile(r'\s*(<[?!]|<html|<table|\{\s*("|$)|\[\s*(\{|\[|$)|%PDF)', re.IGNORECASE)


def split_records(lines: Iterator[str]) -> tuple[str | None, Iterator[Record]]:
    """Return the delimiter, which is None for a single column, and the records."""
    start = list(islice(lines, _SNIFFED_LINES))
    if start and start[0] and _MARKUP.match(start[0]):
        raise TableError("The file holds HTML, XML, JSON or PDF. Save the table as CSV or xlsx.")
    delimiter: str | None
    if start and (declared := _DECLARATION.fullmatch(start[0])):
        delimiter, start[0] = declared[1], ""
    else:
        delimiter = _sniff(start)
    return delimiter, _records(chain(start, lines), delimiter or SEPARATOR)


def _sniff(start: list[str]) -> str | None:
    lines = [line for line in _QUOTED.sub("_", "\n".join(start)).split("\n") if line.strip()]

    def agreement(delimiter: str) -> int:
        widths = Counter(line.count(delimiter) for line in lines if delimiter in line)
        return max(widths.values(), default=0)

    best = max(_DELIMITERS, key=agreement)
    divided = [line for line in lines if best in line]
    if not divided or (best not in lines[-1] and 4 * len(divided) < len(lines)):
        return None
    is_one_column_of_numbers = (
        best == ","
        and best not in lines[0]
        and all(cells.is_numeral(cells.clean(line)) for line in divided)
    )
    return None if is_one_column_of_numbers else best


def _records(lines: Iterator[str], delimiter: str) -> Iterator[Record]:
    for row, line in enumerate(lines, start=1):
        if '"' not in line and SEPARATOR not in line:
            yield Record(row, line.replace(delimiter, SEPARATOR))
            continue
        # The reader draws further lines only while a quote is open.
        continued = chain([line], _continuation(lines, row))
        try:
            fields = next(csv.reader(continued, delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise _open_quote(row) from error
        yield Record(row, joined(fields))


def _continuation(lines: Iterator[str], row: int) -> Iterator[str]:
    for line in lines:
        yield " " + line
    raise _open_quote(row)


def _open_quote(row: int) -> TableError:
    return TableError(f'A quote (") opens in row {row} and is not closed. Close or remove it.')
