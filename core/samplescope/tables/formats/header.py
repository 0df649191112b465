"""Find the row of column names, and any rows of wording under it."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import median_high

from samplescope.tables import cells
from samplescope.tables.errors import TableError, listed
from samplescope.tables.formats.grid import Record

_ROWS_SEARCHED = 100
_DATA_ROWS_THAT_END_THE_SEARCH = 3
_UNIT = re.compile(r"\(.+\)|\[.+\]|-")
_LIMITS = re.compile(r"(u?l?lo[dqr]|mdl|pql|(detection|reporting) limits?)( ?\(.*\))?:?", re.I)
_MOST_ROWS_OF_WORDING = 4


@dataclass(frozen=True)
class Header:
    position: int
    """Its place in the sample: the records before it are titles."""
    names: list[str]
    numeric: frozenset[int]
    """The columns that hold mostly numbers in the sample."""


def find_header(sample: list[Record], *, aligned: bool) -> Header:
    """`aligned` says that cells cannot slip into another column, as in a spreadsheet."""
    if not sample:
        raise TableError("The file is empty. It needs a row of column names and rows of data.")
    rows = [record.cells for record in sample[: 2 * _ROWS_SEARCHED]]
    body = rows[len(rows) // 2 :]
    numeric = _numeric_columns(body)
    typical = median_high(sum(map(bool, row)) for row in body)
    short_width = None if aligned else _width_without_row_names(body)

    def names_at(i: int) -> list[str]:
        return ["", *rows[i]] if len(rows[i]) == short_width else rows[i]

    def merit(i: int) -> tuple[int, int, bool]:
        names = names_at(i)
        stands_apart = i + 1 < len(sample) and sample[i + 1].row > sample[i].row + 1
        is_title = names[0].startswith("#") or (stands_apart and _is_prose(sample[i]))
        words = sum(cells.is_word(name) for j, name in enumerate(names) if j in numeric)
        return words, sum(map(bool, names[1:])), not is_title

    searched = range(_search_depth(rows, numeric))
    candidates = [i for i in searched if _is_full(names_at(i), typical)] or [0]
    position = max(candidates, key=merit) if numeric else candidates[0]
    names = names_at(position)
    if numeric and not merit(position)[0] and any(map(cells.is_numeral, names)):
        first = sample[candidates[0]]
        raise TableError(
            f"The table has no header: row {first.row} holds data ({listed(first.filled, 4)}) "
            "where column names are needed. Add a first row that names each column with a word."
        )
    if aligned:
        names = names + [""] * (max(map(cells.extent, rows[position:])) - len(names))
    return Header(position, names, numeric)


def rows_of_wording(below: list[Record], numeric: frozenset[int]) -> list[Record]:
    """Return the rows right under the header that hold units, limits or a survey's questions."""
    count = 0
    for i, record in enumerate(below[: min(_MOST_ROWS_OF_WORDING, len(below) - 1)]):
        if all(cell.startswith('{"ImportId"') for cell in record.filled):  # from Qualtrics
            return below[: i + 1]
        if count == i and _is_wording(record, below[i + 1 :], numeric):
            count += 1
    return below[:count]


def _is_wording(record: Record, later: list[Record], numeric: frozenset[int]) -> bool:
    filled = {j: cell for j, cell in enumerate(record.cells) if cell}
    if _LIMITS.fullmatch(label := record.cells[0]):
        return all(other.cells[0] != label for other in later)
    if any(map(cells.is_numeral, filled.values())):
        return False
    if numeric and all(_UNIT.fullmatch(cell) for cell in filled.values()):
        return True
    seen = {j: [cell for other in later for cell in other.cells[j : j + 1]] for j in filled}
    new = {j for j, cell in filled.items() if cells.is_word(cell) and cell not in seen[j]}
    # One new word may be a typing error or a rare answer; a new phrase in each column is not.
    repetitive = {j for j in filled if 4 * len(set(seen[j])) <= len(seen[j])}
    phrases = sum(" " in cell or cell.endswith("?") for cell in filled.values())
    if len(numeric) > 1:
        return new >= numeric
    telling = numeric | repetitive
    return new == filled.keys() >= telling and bool(telling) and phrases >= max(2, len(new) / 2)


def _numeric_columns(rows: list[list[str]]) -> frozenset[int]:
    balance: Counter[int] = Counter()
    for row in rows:
        for j, cell in enumerate(row):
            if not cells.is_placeholder(cell):
                balance[j] += 1 if cells.is_numeral(cell) else -1
    return frozenset(j for j, lead in balance.items() if lead > 0)


def _width_without_row_names(body: list[list[str]]) -> int | None:
    """R writes no cell above its row names, which leaves the header one cell short."""
    width = median_high(map(len, body))
    firsts = [row[0] for row in body]
    are_names = len(set(firsts)) == len(firsts) and not any(map(cells.proven_mark, firsts))
    ends_in_data = any(cells.extent(row) == width for row in body)
    return width - 1 if width > 2 and are_names and ends_in_data else None


def _search_depth(rows: list[list[str]], numeric: frozenset[int]) -> int:
    run = 0
    for i, row in enumerate(rows[:_ROWS_SEARCHED]):
        under_numbers = [cell for j, cell in enumerate(row) if j in numeric]
        is_data = bool(numeric) and sum(map(cells.is_numeral, under_numbers)) == len(numeric)
        run = run + 1 if is_data else 0
        if run == _DATA_ROWS_THAT_END_THE_SEARCH:
            return i
    return min(len(rows), _ROWS_SEARCHED)


def _is_full(names: list[str], typical: int) -> bool:
    over_row_names = not names[0]
    return 2 * (sum(map(bool, names)) + over_row_names) > typical


def _is_prose(record: Record) -> bool:
    return " " in "".join(record.as_written) or len(record.filled) == 1
