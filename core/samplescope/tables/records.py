"""The rows of a file, in one form for text and for spreadsheets."""

from typing import NamedTuple

from samplescope.tables.cells import clean

SEPARATOR = "\x1f"


class Record(NamedTuple):
    """One row. Its cells stay joined, since splitting millions of rows in Python is slow."""

    row: int
    text: str
    native: tuple[object, ...] = ()

    def cells(self) -> list[str]:
        return [clean(cell) for cell in self.text.split(SEPARATOR)]

    def filled(self) -> list[str]:
        return [cell for cell in self.cells() if cell]

    def is_blank(self) -> bool:
        # Python counts the separator as white space.
        return not self.text or self.text.isspace()


def joined(cells: list[str]) -> str:
    text = SEPARATOR.join(cells)
    if text.count(SEPARATOR) >= len(cells):
        text = SEPARATOR.join(cell.replace(SEPARATOR, " ") for cell in cells)
    return text.replace("\n", " ")
