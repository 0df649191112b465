"""Read CSV, TSV and columns lined up with spaces."""

import csv
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from samplescope.decoding import decode
from samplescope.settings.vocabulary import option
from samplescope.tables import cells, limits
from samplescope.tables.column import column_of_text, sample_of
from samplescope.tables.errors import OptionError, TableError, quoted
from samplescope.tables.formats.body import Body
from samplescope.tables.formats.grid import Grid
from samplescope.tables.notation import Notation
from samplescope.tables.options import ReadOptions
from samplescope.tables.table import Table

# A tie goes to the earlier one, because commas also occur inside numbers and names.
_DELIMITERS = "\t;|,"
_SNIFFED_LINES = 200
_DECLARATION = re.compile(rb'"?sep=([^"\w\x80-\xff])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_NOT_A_TABLE = re.compile(
    r'\A[ \t]*(<[?!]|<html|<table|\{\s*"|\[\s*[{\[]|%PDF)|[\x00-\x08\x0e-\x19]', re.IGNORECASE
)


def read_delimited(data: bytes, options: ReadOptions, check: limits.SizeCheck) -> Table:
    table = _read(data, options, check)
    pa.default_memory_pool().release_unused()  # or the cells' text stays resident through the fit
    return table


def _read(data: bytes, options: ReadOptions, check: limits.SizeCheck) -> Table:
    data, notes = _as_utf8(data, options.charset)
    data = data.rstrip(b"\x1a")  # DOS ends a file with Ctrl-Z
    declared = _DECLARATION.match(data)
    data = data[declared.end() :] if declared else data
    lines = _first_lines(data)
    delimiter = declared[1].decode() if declared else _delimiter(lines)
    grid = _split(data, delimiter or "\x1f", _usual_width(lines, delimiter), check)
    del data
    body = Body(grid, check)
    samples = [sample_of(body.column(j)) for j in body.columns]
    notation = Notation.of(samples, options.decimal, delimiter)
    texts = map(body.column, body.columns)
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        columns = list(threads.map(partial(column_of_text, notation=notation), texts, samples))
    return body.table(columns, notation, options, notes)


def size_at_least(start: bytes) -> tuple[int, int]:
    """Return the rows and columns of a table, as far as the start of its file shows them."""
    text = decode(start)[0].encode()
    lines = _first_lines(text)
    rows = sum(map(bool, re.sub(rb'"[^"]*"', b"_", text).splitlines()))
    return rows - Body.MOST_OTHER_ROWS, _usual_width(lines, _delimiter(lines))


def _as_utf8(data: bytes, charset: str | None) -> tuple[bytes, list[str]]:
    if not charset and data.isascii():
        return data, []  # which saves two copies of a large file
    remedy = f"name its character set, as in {option('charset', 'shift_jis')}"
    try:
        text, found = (data.decode(charset), "") if charset else decode(data)
    except (LookupError, UnicodeError):
        raise OptionError(
            f"The file is not {quoted(str(charset))} text. Please {remedy}."
        ) from None
    notes = []
    if not (charset or found.startswith("utf")) and (word := re.search(r"[^\0-\x7f]+\w*", text)):
        notes = [f"The file was read as {found}. If {quoted(word[0])} looks wrong, {remedy}."]
    # Files joined end to end keep their byte order marks.
    return text.replace("\ufeff", "").encode(), notes


def _first_lines(data: bytes) -> list[str]:
    """Return some filled lines, with each quoted cell made a plain word."""
    start = data[: 2 * limits.MAX_LINE_LENGTH].decode(errors="replace")
    if _NOT_A_TABLE.search(start[:65_536]) or b"\0" in data:
        raise TableError(
            "The file holds binary data, HTML, XML, JSON or PDF. Save the table as CSV or xlsx. "
            f"If it is text, name its character set, as in {option('charset', 'utf-16-le')}."
        )
    lines = re.split(r"[\r\n]+", re.sub(r'"[^"]*"', "_", start), maxsplit=_SNIFFED_LINES)
    return [line for line in lines[:_SNIFFED_LINES] if line.strip()]


def _delimiter(lines: list[str]) -> str | None:
    """Return what divides most lines alike, or None if there is a single column."""

    def agreement(delimiter: str) -> int:
        widths = Counter(line.count(delimiter) for line in lines if delimiter in line)
        return max(widths.values(), default=0)

    best = max(_DELIMITERS, key=agreement)
    divided = [line for line in lines if best in line]
    is_common = divided and (best in lines[-1] or 4 * len(divided) >= len(lines))
    is_in_numbers = best == "," and not any(re.search(r"(?<!\d),|,(?!\d)", line) for line in lines)
    if is_common and not (is_in_numbers and best not in lines[0]):
        return best
    width = _usual_width(lines, " ")
    alike = [line for line in lines if len(line.split()) == width]
    if width > 1 and 3 * len(alike) >= 2 * len(lines) and not cells.is_numeral(alike[0].strip()):
        return " "
    return best if is_common and not all(map(cells.is_numeral, map(str.strip, divided))) else None


def _usual_width(lines: list[str], delimiter: str | None) -> int:
    if not lines or delimiter is None:
        return 1
    widths = Counter(len(line.split(None if delimiter == " " else delimiter)) for line in lines)
    return widths.most_common(1)[0][0]


def _split(data: bytes, delimiter: str, width: int, check: limits.SizeCheck) -> Grid:
    check(0, width)
    mark, has_quotes = delimiter.encode(), b'"' in data
    if delimiter == " " or (has_quotes and mark + b' "' in data):
        data = re.sub(rb'("[^"]*")|(?<![^\r\n%b]) +' % re.escape(mark), rb"\1", data)
    uneven: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    schema = pa.schema((str(j), pa.string()) for j in range(width))
    batches, rows = [], 0
    try:
        for batch in arrow_csv.open_csv(
            pa.BufferReader(data or b"\n"),
            arrow_csv.ReadOptions(
                use_threads=False, block_size=4 * limits.MAX_LINE_LENGTH, column_names=schema.names
            ),
            arrow_csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=schema, check_utf8=False),
        ):
            batches.append(batch)
            rows += len(batch)
            check(rows + len(uneven) - Body.MOST_OTHER_ROWS, width)
        others = dict(zip(uneven, csv.reader(uneven.values(), delimiter=delimiter), strict=True))
    except (pa.ArrowInvalid, csv.Error) as error:
        raise TableError(
            f"A row is longer than the limit of {limits.MAX_LINE_LENGTH:,} characters, or a "
            'quote (") is not closed. Save the table with one row on each line.'
        ) from error
    grid = _in_order(pa.Table.from_batches(batches, schema), others, check)
    last = grid.record(len(grid.lengths) - 1)
    if re.search(r"[\r\n]", last.as_written[-1]) and not data[-200:].rstrip().endswith(b'"'):
        raise TableError(f'A quote (") opens in row {last.row} and is not closed. Close it.')
    return grid


def _in_order(even: pa.Table, others: dict[int, list[str]], check: limits.SizeCheck) -> Grid:
    """Put the rows with another number of cells back among the rest."""
    lengths = np.full(len(even) + len(others), even.num_columns)
    if not others:
        return Grid(even.columns, lengths, aligned=False)
    lengths[list(others)] = [len(row) for row in others.values()]
    width = max(even.num_columns, *map(cells.extent, others.values()))
    check(0, width)
    order = np.argsort(np.r_[np.flatnonzero(lengths == even.num_columns), list(others)])
    empty = pa.chunked_array([pa.repeat("", len(even))])
    columns = []
    for j, column in enumerate([*even.columns, *[empty] * (width - even.num_columns)]):
        more = pa.array(["".join(row[j : j + 1]) for row in others.values()])
        columns.append(pa.chunked_array([*column.chunks, more]).take(order))
    return Grid(columns, lengths, aligned=False)
