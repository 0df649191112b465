import contextlib
import csv
import datetime
import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from samplescope.tables import ReadOptions, TableError, limits, read_table
from support import REFERENCE

CSV = b"y,x,site\n" + b"1.5,2,coast\n" * 50


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def zipped(name, content):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return saved.getvalue()


XLSX = workbook(
    Cover=[["Read me"]],
    Data=[
        ["Survey"],
        [],
        [None, "y", "day"],
        [None, 1.234, datetime.date(2024, 1, 2)],
        [None, "2,5", "#N/A"],
        [None, "=1+1", datetime.date(2024, 1, 3)],
        [None, 4],
        ["Total", 7.734],
    ],
    More=[["z"], [7]],
)


def test_a_workbook_is_read_by_content_from_its_first_table(tmp_path):
    (path := tmp_path / "misnamed.csv").write_bytes(XLSX)
    table = read_table(path)
    assert table.columns == ["y", "day"]
    assert_array_equal(table.numbers("y"), [1.234, 2.5, np.nan, 4])
    assert list(table.categories("day").categories) == ["2024-01-02", "2024-01-03"]
    assert table["y"].where(0) == "row 4"
    assert "sheet 'Data'" in " ".join(table.notes)


def test_a_sheet_can_be_chosen():
    assert read_table(XLSX, ReadOptions(sheet="more")).numbers("z")[0] == 7
    with pytest.raises(TableError, match="'Cover', 'Data', 'More'"):
        read_table(XLSX, ReadOptions(sheet="Less"))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (gzip.compress(CSV)[:-9], "gzip file is damaged"),
        (XLSX[:-100], "workbook is damaged"),
        (zipped("data.csv", CSV), "not a workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "damaged, incomplete or locked"),
        (bytes(range(256)), "binary"),
        (b"PAR1\x15" + CSV, "Parquet file is damaged"),
        (b"<stata_dta>" + CSV, "Stata file is damaged"),
        (b"$FL2" + CSV, "SPSS file is damaged"),
        ("no/such/file.csv", "Cannot read .no.such.file.csv"),
        (".", "Cannot read"),
        ("a\0b", "not a valid path"),
        ([1, 2], "got list"),
        (pd.DataFrame(), "0 rows"),
    ],
    ids=range(13),
)
def test_what_is_not_a_table_is_explained(source, message):
    with pytest.raises(TableError, match=message):
        read_table(source)


@pytest.mark.parametrize(
    ("limit", "value", "source"),
    [
        ("MAX_BYTES", 500, CSV),
        ("MAX_BYTES", 500, gzip.compress(CSV)),
        ("MAX_BYTES", 500, zipped("xl/workbook.xml", CSV)),
        ("MAX_ROWS", 49, CSV),
        ("MAX_ROWS", 3, XLSX),
        ("MAX_COLUMNS", 2, CSV),
        ("MAX_COLUMNS", 1, pd.DataFrame({"a": [1], "b": [2]})),
        ("MAX_LINE_LENGTH", 2, CSV),
        ("MAX_SHEET_CELLS", 20, XLSX),
        ("MAX_FILE_CELLS", 3, pd.DataFrame({"a": [1, 2], "b": [2, 3]}).to_parquet()),
    ],
    ids=range(10),
)
def test_limits(monkeypatch, limit, value, source):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(TableError, match=f"limit (of|is) {value}"):
        read_table(source)


def test_a_caller_s_limit_stops_the_reading_early(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_LENGTH", 1000)  # and so, small blocks
    seen = []

    def check(rows, columns):
        seen.append(rows)
        if rows * columns > 3000:
            raise TableError("Enough.")

    with pytest.raises(TableError, match="Enough"):
        read_table(CSV + b"1.5,2,coast\n" * 100_000, check_size=check)
    assert max(seen) < 1500


def test_a_gzip_file_is_refused_before_its_end_is_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "FIRST_BYTES", 10_000)
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    with pytest.raises(TableError, match="limit of 100 rows"):
        read_table(gzip.compress(CSV + b"1.5,2,coast\n" * 100_000)[:-9])  # its end is damaged


def test_a_stray_far_cell_is_refused_before_the_sheet_is_loaded():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "y", 1
    book.save(saved := io.BytesIO())
    with pytest.raises(TableError, match="row 1,048,576 and column 16,384"):
        read_table(saved.getvalue())


SURVEY = pd.DataFrame({"y": [0.5, np.nan, 2.0], "sex": [2, 1, 2], "age": [30, 99, 41]})
VALUE_LABELS = {"sex": {1: "male", 2: "female"}, "age": {99: "refused"}}


@pytest.mark.parametrize("kind", ["dta", "sav", "parquet", "xls", "ods"])
def test_other_formats(kind, tmp_path):
    path = tmp_path / "survey"
    if kind == "parquet":
        sex = pd.Categorical(["female", "male", "female"], ["male", "female"])
        SURVEY.assign(sex=sex).to_parquet(path)
    elif kind in ("dta", "sav"):
        getattr(pyreadstat, f"write_{kind}")(SURVEY, path, variable_value_labels=VALUE_LABELS)
    else:
        path = REFERENCE / "tables" / f"survey.{kind}"
    table = read_table(path, ReadOptions(na_values={"age": 99}))
    assert_array_equal(table.numbers("y"), SURVEY["y"])
    assert_array_equal(table.numbers("age"), [30, np.nan, 41])
    assert list(table.categories("sex")) == ["female", "male", "female"]


LABELS = st.sampled_from(["coast", "Zürich", 'say "hi"', "a, b", "c;d", "None", None])
NUMBERS = st.none() | st.floats(allow_nan=False, allow_infinity=False)


@given(
    rows=st.lists(st.tuples(NUMBERS, LABELS), min_size=1, max_size=12),
    dialect=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", ",,"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    pack=st.sampled_from([bytes, gzip.compress]),
)
def test_text_reads_back_unchanged(rows, dialect, encoding, line_end, pack):
    delimiter, mark = dialect
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator=line_end)
    writer.writerow(["x", "label", "half"])
    for x, label in rows:
        writer.writerow([x if x is None else repr(x).replace(".", mark), label, f"0{mark}5"])
    assert_holds(read_table(pack(text.getvalue().encode(encoding))), rows)


@given(st.lists(st.tuples(st.none() | st.integers(-9999, 9999), LABELS), min_size=1, max_size=8))
def test_a_workbook_reads_back_unchanged(eighths):
    rows = [(x and x / 8, label) for x, label in eighths]
    saved = workbook(Data=[["x", "label", "half"], *([*row, 0.5] for row in rows)])
    assert_holds(read_table(saved), rows)


def assert_holds(table, rows):
    numbers, labels = zip(*rows, strict=True)
    assert_array_equal(table.numbers("x"), np.array(numbers, dtype=float))
    assert tuple(None if pd.isna(level) else level for level in table.categories("label")) == labels


@pytest.mark.parametrize(
    "intact",
    [CSV[:70], CSV[:70].decode().encode("utf-16"), gzip.compress(CSV, mtime=0), XLSX],
    ids=["csv", "utf-16", "gzip", "xlsx"],
)
@given(start=st.floats(0, 1), lost=st.integers(0, 40), junk=st.binary(max_size=6))
def test_damage_raises_only_table_errors(intact, start, lost, junk):
    at = int(start * len(intact))
    with contextlib.suppress(TableError):
        table = read_table(intact[:at] + junk + intact[at + lost :])
        for name in table.columns:
            assert len(table.categories(name)) == len(table)
        for name in filter(table.is_numeric, table.columns):
            assert not np.isinf(table.numbers(name)).any()
