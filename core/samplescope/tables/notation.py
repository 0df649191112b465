"""Decide whether a column writes its decimals with a point or a comma."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from samplescope.tables import cells
from samplescope.tables.column import Column


@dataclass(frozen=True)
class Notation:
    """What is known about decimal marks apart from the text left in the columns."""

    requested: str | None = None
    delimiter: str | None = None
    proven: frozenset[str] = frozenset()

    @property
    def likeliest(self) -> str:
        """The mark for the fast parser. Cells that do not fit it stay text, to be judged later."""
        if self.requested:
            return self.requested
        if len(self.proven) == 1:
            return min(self.proven)
        return "," if self.delimiter == ";" else "."

    def mark_for(self, column: Column, table: Iterable[Column]) -> str | None:
        """Ask the user, the column, the other columns, then the delimiter. None when ambiguous."""
        if self.requested:
            return self.requested
        if votes := Counter(filter(None, map(cells.proven_mark, column.texts))):
            return votes.most_common(1)[0][0]
        doubtful = [text for text in column.texts if is_ambiguous(text)]
        if not doubtful:
            return "."
        proven = self.proven.union(*(cells.proven_marks(c.texts) for c in table if c.is_numeric))
        if proven:
            return min(proven) if len(proven) == 1 else None
        if self.delimiter == ",":
            return "."
        # Semicolons make "1,234" a decimal, but they are also used with decimal points.
        return self.likeliest if all(self.likeliest in text for text in doubtful) else None


def is_ambiguous(text: str) -> bool:
    with_point, with_comma = (cells.parse_number(text, mark) for mark in cells.DECIMAL_MARKS)
    return with_point is not None and with_comma is not None and with_point != with_comma
