"""Read one sheet of an xlsx workbook. Formulas give their saved results and are never run."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from samplescope.tables import cells, limits
from samplescope.tables.assembly import assemble
from samplescope.tables.body import Body
from samplescope.tables.errors import TableError, listed, quoted
from samplescope.tables.notation import Notation
from samplescope.tables.records import Record, joined
from samplescope.tables.table import Table


def read_workbook(stream: IO[bytes], decimal: str | None, sheet: str | None) -> Table:
    # Imported here because it is slow to load and most tables are text.
    import openpyxl

    with warnings.catch_warnings():
        # Its warnings concern styles and extensions, which play no part here.
        warnings.filterwarnings("ignore", module="openpyxl")
        with _damage_reported():
            _check_archive(stream)
            workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        sheets = {worksheet.title: worksheet for worksheet in workbook.worksheets}
        title = _default_sheet(sheets) if sheet is None else _named_sheet(list(sheets), sheet)
        notes = []
        if others := [other for other in sheets if other != title]:
            notes.append(f"Read sheet {quoted(title)}; the workbook also has {listed(others)}.")
        body = Body(_records(sheets[title]), aligned=True)
        width = len(body.header.names)
        return assemble(body, lambda block: _split(block, width), Notation(decimal), notes)


@contextmanager
def _damage_reported() -> Iterator[None]:
    """openpyxl has no error of its own: damage can surface as nearly any exception."""
    try:
        yield
    except TableError:
        raise
    except Exception as error:
        raise _damaged() from error


def _damaged() -> TableError:
    return TableError("The workbook is damaged or incomplete. Save it again as xlsx or CSV.")


def _check_archive(stream: IO[bytes]) -> None:
    with zipfile.ZipFile(stream) as archive:
        limits.check_bytes(sum(member.file_size for member in archive.infolist()))
        if not any(name.endswith("workbook.xml") for name in archive.namelist()):
            raise TableError(
                "The file is a zip archive but not an xlsx workbook. "
                "Unpack it, or save the table as xlsx or CSV."
            )
        # Unpacking stops at the declared size, so a member that is really larger fails its CRC.
        if archive.testzip() is not None:
            raise _damaged()


def _named_sheet(titles: list[str], wanted: str) -> str:
    for title in titles:
        if cells.folded(title) == cells.folded(wanted):
            return title
    raise TableError(f"The workbook has no sheet {quoted(wanted)}. Choose from {listed(titles)}.")


def _default_sheet(sheets: dict[str, Any]) -> str:
    """The first visible sheet that looks like a table, which passes over a cover page."""
    if not sheets:
        raise _damaged()
    visible = [title for title, sheet in sheets.items() if sheet.sheet_state == "visible"]
    for least_cells in (2, 1):
        for title in visible:
            rows = (record for record in _records(sheets[title]) if not record.is_blank())
            full = (record for record in rows if len(record.filled()) >= least_cells)
            if next(full, None) and next(full, None):
                return title
    return next(iter(visible or sheets))


def _records(worksheet: Any) -> Iterator[Record]:
    # Many programs write a wrong extent, which would cut the data short.
    worksheet.reset_dimensions()
    with _damage_reported():
        for row, values in enumerate(worksheet.iter_rows(values_only=True), start=1):
            limits.check_rows(row)
            native = tuple(map(_without_midnight, values))
            yield Record(row, joined(["" if v is None else str(v) for v in native]), native)


def _without_midnight(value: object) -> object:
    return value.date() if isinstance(value, datetime) and value.time() == time() else value


def _split(block: list[Record], width: int) -> NDArray[Any]:
    columns = np.full((width, len(block)), None, dtype=object)
    for i, record in enumerate(block):
        values = record.native[:width]
        columns[: len(values), i] = values
    return columns
