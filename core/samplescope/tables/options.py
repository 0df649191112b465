"""What a user can say about how a table is written."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from samplescope.tables import cells
from samplescope.tables.errors import TableError, quoted

SPELLINGS = ("auto", "exact", "merge")

_Some: TypeAlias = str | float | Iterable[str | float]
Cells: TypeAlias = _Some | Mapping[str | None, _Some]
"""Cell contents in any column, or for each named column. The name None means every column."""


@dataclass(frozen=True)
class ReadOptions:
    """`samplescope.fit` describes each of these."""

    decimal: str | None = None
    sheet: str | None = None
    charset: str | None = None
    na_values: Cells | None = None
    not_missing: Cells | None = None
    spellings: str = "auto"

    def __post_init__(self) -> None:
        if self.decimal not in (None, *cells.DECIMAL_MARKS):
            raise TableError(f"decimal must be '.' or ','; got {quoted(str(self.decimal))}.")
        if self.spellings not in SPELLINGS:
            raise TableError(
                f"spellings must be one of {', '.join(SPELLINGS)}; "
                f"got {quoted(str(self.spellings))}."
            )


def by_column(given: Cells | None) -> dict[str | None, list[str]]:
    """Return the listed cells as clean text, under their column's name or under None."""
    if given is None:
        return {}
    lists = given if isinstance(given, Mapping) else {None: given}
    return {name: _as_texts(some) for name, some in lists.items()}


def _as_texts(some: _Some) -> list[str]:
    listed = some if isinstance(some, Iterable) and not isinstance(some, str) else [some]
    return [cells.clean(str(cell)) for cell in listed]


def cells_from_text(text: str) -> Cells:
    """Read a typed list such as "-999, age=99", in which 99 belongs to the column age alone."""
    lists: dict[str | None, list[str]] = {}
    for item in filter(str.strip, text.split(",")):
        name, _, cell = item.rpartition("=")
        lists.setdefault(name.strip() or None, []).append(cell.strip())
    return lists if any(lists) else lists.get(None, [])
