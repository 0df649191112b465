"""Read one sheet of an xlsx, xls or ods workbook. Formulas are never run."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from samplescope.settings.vocabulary import option
from samplescope.tables import cells, limits
from samplescope.tables.column import column_of_cells
from samplescope.tables.errors import OptionError, TableError, damage_reported, listed, quoted
from samplescope.tables.formats.body import Body
from samplescope.tables.formats.grid import Grid
from samplescope.tables.notation import Notation
from samplescope.tables.options import ReadOptions
from samplescope.tables.table import Table

_MAIN_PART = re.compile(r"workbook\.(xml|bin)$|^content\.xml$")
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*><(?!/c)')
_ODS_PART = re.compile(rb'<table:table(-row|-cell|)(?=[ />])(?=(?:[^>]*?repeated="(\d+)")?)([^>]*)')


def read_workbook(data: bytes, options: ReadOptions, check: limits.SizeCheck) -> Table:
    with damage_reported("workbook"):
        has_doubtful_formulas = data.startswith(b"PK") and _inspect_archive(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        titles = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        title = _first_table(book) if options.sheet is None else _named(titles, options.sheet)
        values = _values(book.get_sheet_by_name(title), check)
        notes = _empty_uncalculated(values, data, title) if has_doubtful_formulas else []
    others = [other for other in titles if other != title]
    choice = f"The workbook also has {listed(others)}; choose with {option('sheet')}."
    if others:
        notes.append(f"Read sheet {quoted(title)}. {choice}")
    text = [pa.chunked_array([list(map(str, column))], pa.string()) for column in values.T]
    try:
        body = Body(Grid(text, np.full(len(values), len(text)), aligned=True), check)
        columns = [column_of_cells(values[body.positions, j]) for j in body.columns]
        notation = Notation.of((column.texts for column in columns), options.decimal)
        return body.table(columns, notation, options, notes, [title, *others])
    except TableError as error:
        if not others:
            raise
        raise _sheet_error(f"Sheet {quoted(title)}: {error} {choice}", [title, *others]) from None


def _sheet_error(message: str, titles: list[str]) -> OptionError:
    error = OptionError(message)
    error.sheets = titles
    return error


def _inspect_archive(data: bytes) -> bool:
    """Refuse what is too large to load. Return whether a formula may lack its result."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_bytes(sum(member.file_size for member in archive.infolist()))
        if not any(map(_MAIN_PART.search, archive.namelist())):
            raise TableError(
                "The file is a zip archive but not a workbook. Unpack it, or save it as xlsx."
            )
        has_formulas = awaits_calculation = False
        for content in (archive.read(name) for name in archive.namelist() if name.endswith(".xml")):
            limits.check_sheet(_filled_cells(content))
            has_formulas |= b"</f>" in content
            awaits_calculation |= b"fullCalcOnLoad" in content or b"</f></c>" in content
        return has_formulas and awaits_calculation


def _filled_cells(content: bytes) -> Iterator[tuple[int, int]]:
    """Yield the row and column of each cell with a value, in a part of an xlsx or ods file."""
    yield from ((int(cell[2]), _column_number(cell[1])) for cell in _FILLED_CELL.finditer(content))
    row = column = 0
    for kind, repeats, attributes in (part.groups(b"1") for part in _ODS_PART.finditer(content)):
        if kind == b"-cell":
            column += int(repeats)
            if b"value-type" in attributes:
                yield row, column
        else:
            row, column = row + int(repeats) if kind else 0, 0


def _column_number(letters: bytes) -> int:
    return 26 * _column_number(letters[:-1]) + letters[-1] - 64 if letters else 0


def _named(titles: list[str], wanted: str) -> str:
    for title in titles:
        if cells.folded(title) == cells.folded(str(wanted)):
            return title
    raise _sheet_error(
        f"The workbook has no sheet {quoted(str(wanted))}. Choose from {listed(titles)}.", titles
    )


def _first_table(book: CalamineWorkbook) -> str:
    """Return the first visible sheet that looks like a table, which passes over a cover page."""
    sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
    for least_cells in (2, 1):
        for title in visible:
            rows = book.get_sheet_by_name(title).to_python(nrows=200)
            if sum(len(row) - row.count("") >= least_cells for row in rows) > 1:
                return title
    return (visible or book.sheet_names)[0]


def _values(sheet: Any, check: limits.SizeCheck) -> NDArray[Any]:
    """Return a sheet's cells from A1 on. A label merged down some rows is given to each."""
    check(sheet.height - Body.MOST_OTHER_ROWS, sheet.width)
    values = np.array(sheet.to_python(skip_empty_area=False), dtype=object, ndmin=2)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        values[top : bottom + 1, left : left + 1] = values[top : top + 1, left : left + 1]
    return np.asarray(np.frompyfunc(_as_shown, 1, 1)(values))


def _as_shown(value: object) -> object:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)
    return value.date() if isinstance(value, datetime) and value.time() == time() else value


def _empty_uncalculated(values: NDArray[Any], data: bytes, title: str) -> list[str]:
    """Programs save a formula with no result, or with 0, which would pass for a censored value."""
    import openpyxl  # slow, but calamine does not show formulas

    with warnings.catch_warnings(action="ignore"):  # about styles, which play no part here
        sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True)[title]
        sheet.reset_dimensions()
        formulas = [cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]
    results = [values[c.row - 1 : c.row, c.column - 1 : c.column] for c in formulas]
    if any(result.any() for result in results):  # then a 0 has been calculated too
        formulas = [c for c, result in zip(formulas, results, strict=True) if (result == "").all()]
    else:
        for result in results:
            result[:] = ""
    if not formulas:
        return []
    return [
        f"Warning: formulas that were never calculated count as missing ({len(formulas):,}, from "
        f"{formulas[0].coordinate} on). Open the workbook in a spreadsheet, and save it again."
    ]
