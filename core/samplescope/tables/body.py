"""Separate the rows of data from the titles, repeated headers and footers around them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from samplescope.tables import cells, limits
from samplescope.tables.errors import TableError, quoted
from samplescope.tables.header import find_header
from samplescope.tables.records import SEPARATOR, Record

_SAMPLE_ROWS = 200
_FOOTER_ROWS = 30
_BLOCK_CHARACTERS = 4_000_000
_BLOCK_ROWS = 50_000
_TOTAL = re.compile(r"((grand |sub-?)?totals?|totale|totaal|sum|summe|gesamt)( ?\(.*\))?:?")
_STATISTIC = re.compile(r"(mean|average|median|count|min|max|sd|std)\.?:?")
_UNIT = re.compile(r"\(.+\)|\[.+\]|-")
_FOOTNOTE = re.compile(r"[*†©`]|# |(notes?|sources?) ?:|\(?\d+ (rows?|records?)\b")


class Body:
    """The data under a header. `notes` is complete once `blocks` has been exhausted."""

    def __init__(self, records: Iterable[Record], *, aligned: bool) -> None:
        self._aligned = aligned
        self._rest = _without_blanks(records)
        start = list(islice(self._rest, _SAMPLE_ROWS))
        self.header = find_header(start, aligned=aligned)
        self.sample = start[self.header.position + 1 :]
        self._heading = start[: self.header.position + 1]
        self.notes: list[str] = []
        if self.header.position:
            self.notes.append(
                f"Skipped the lines above the column names in row {self._heading[-1].row}, "
                f"starting with {_quotation(start[0])}."
            )
        if len(self.sample) > 1 and self._is_units(self.sample[0]):
            units = self.sample.pop(0)
            self.notes.append(f"Dropped row {units.row} as units: {_quotation(units)}.")

    def blocks(self) -> Iterator[list[Record]]:
        """Yield the rows of data, each as wide as the header, a few megabytes at a time."""
        pending: list[Record] = []
        characters = rows = 0
        for record in self._without_repeated_headings():
            pending.append(record)
            characters += len(record.text)
            rows += 1
            is_full = characters > _BLOCK_CHARACTERS or len(pending) > _BLOCK_ROWS
            if is_full and len(pending) > _FOOTER_ROWS:
                limits.check_rows(rows - _FOOTER_ROWS)
                yield self._fitted(pending[:-_FOOTER_ROWS])
                pending, characters = pending[-_FOOTER_ROWS:], 0
        data = self._without_footer(pending)
        rows -= len(pending) - len(data)
        limits.check_rows(rows)
        if not rows:
            raise TableError(
                f"The file has no data below its column names, {_quotation(self._heading[-1])}. "
                "Check that it is the right file and was saved in full."
            )
        if data:
            yield self._fitted(data)

    def _is_units(self, record: Record) -> bool:
        filled = {j: cell for j, cell in enumerate(record.cells()) if cell}
        if not self.header.numeric or any(map(cells.is_numeral, filled.values())):
            return False
        if all(_UNIT.fullmatch(cell) for cell in filled.values()):
            return True
        # One word among numbers may be a typing error; a word in each such column is not.
        words = {j for j, cell in filled.items() if cells.is_word(cell)}
        gaps = any(map(cells.is_gap_among_numbers, filled.values()))
        return len(words) > 1 and words == self.header.numeric and not gaps

    def _without_repeated_headings(self) -> Iterator[Record]:
        # In a lone column of words, a value may well equal the column's name.
        can_tell = len(self.header.names) > 1 or self.header.numeric
        headings = {cells.folded(record.text) for record in self._heading if can_tell}
        initials = {heading[:1] for heading in headings}
        repeats = []
        for record in chain(self.sample, self._rest):
            initial = record.text.lstrip()[:1].casefold()[:1]
            if initial in initials and cells.folded(record.text) in headings:
                repeats.append(record.row)
            else:
                yield record
        if repeats:
            others = f" and {len(repeats) - 1:,} more" if len(repeats) > 1 else ""
            self.notes.append(f"Dropped a repeated header in row {repeats[0]}{others}.")

    def _without_footer(self, last: list[Record]) -> list[Record]:
        end = len(last)
        while end > max(len(last) - _FOOTER_ROWS, 1) and self._is_footer(last, end - 1):
            end -= 1
        self.notes += [
            f"Dropped row {record.row} as a total or footnote: {_quotation(record)}."
            for record in last[end:]
        ]
        return last[:end]

    def _is_footer(self, last: list[Record], i: int) -> bool:
        row = [cell.casefold() for cell in last[i].cells()]
        others = chain(self.sample, last[-_SAMPLE_ROWS:])
        above = (record.cells() for record in others if record.row < last[i].row)
        filled = [j for j, cell in enumerate(row) if cell]
        if not filled:
            return True
        j = next((j for j in filled if _TOTAL.fullmatch(row[j])), filled[0])
        label = row[j]
        if any(label == cell.casefold() for other in above for cell in other[j : j + 1]):
            return False
        among_numbers = j in self.header.numeric
        stands_apart = last[i].row > last[i - 1].row + 1
        if _TOTAL.fullmatch(label):
            return True
        if _STATISTIC.fullmatch(label) and (among_numbers or stands_apart):
            return True
        if not cells.is_word(label) or cells.is_gap_among_numbers(label):
            return False
        if _FOOTNOTE.match(label) and not any(map(cells.is_numeral, row)):
            return True
        width = len(self.header.names)
        if len(row) < width and not self._aligned:
            return stands_apart or (" " in label and not any(map(cells.is_numeral, row)))
        is_alone = len(filled) == 1 and width > 1
        return is_alone and (stands_apart or label.count(" ") >= (1 if among_numbers else 3))

    def _fitted(self, block: list[Record]) -> list[Record]:
        if self._aligned:
            return block
        gaps = len(self.header.names) - 1
        return [r if r.text.count(SEPARATOR) == gaps else self._refitted(r) for r in block]

    def _refitted(self, record: Record) -> Record:
        """Add or remove empty cells at the end, provided that no value can have slipped."""
        row, names = record.cells(), self.header.names
        if any(row[len(names) :]) or any(names[len(row) :]):
            raise TableError(
                f"The table has {len(names)} columns, but row {record.row} has {len(row)}: "
                f"{_quotation(record)}. Give each row one cell per column, even if it is empty, "
                "and put quotes around values that contain the delimiter."
            )
        return Record(record.row, SEPARATOR.join((row + [""] * len(names))[: len(names)]))


def _without_blanks(records: Iterable[Record]) -> Iterator[Record]:
    blanks = 0
    for record in records:
        if record.is_blank():
            blanks += 1
            limits.check_rows(blanks)
        else:
            yield record


def _quotation(record: Record) -> str:
    return quoted(" | ".join(record.filled()))
