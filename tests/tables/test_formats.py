import contextlib
import csv
import datetime
import gzip
import io
import tracemalloc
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


def ods(rows):
    return zipped("content.xml", f'<table:table table:name="S">{rows}</table:table>')


def test_a_stray_far_cell_in_an_ods_file_is_refused_too():
    filled = '<table:table-cell office:value-type="float" office:value="1"/>'
    blank = '<table:table-cell table:number-columns-repeated="999"/>'
    gap = f'<table:table-row table:number-rows-repeated="29999">{blank}</table:table-row>'
    with pytest.raises(TableError, match=r"row 30,000 and column 1,000.*stray cell"):
        read_table(ods(f"{gap}<table:table-row>{blank}{filled}</table:table-row>{gap}"))


def test_a_lack_of_memory_is_not_called_damage(monkeypatch):
    def exhausted(*_, **__):
        raise MemoryError

    monkeypatch.setattr(pyreadstat, "read_sav", exhausted)
    with pytest.raises(TableError, match="not enough memory"):
        read_table(b"$FL2" + CSV)


def test_a_parquet_file_s_named_index_is_a_column():
    frame = pd.DataFrame({"subject": [7, 8, 9], "y": [1.5, 2, 3]})
    assert_array_equal(
        read_table(frame.set_index("subject").to_parquet()).numbers("subject"), [7, 8, 9]
    )
    assert (
        read_table(frame.set_index(["y", "subject"]).assign(x=1).to_parquet()).numbers("y")[0]
        == 1.5
    )
    assert read_table(frame.iloc[[2, 0, 1]].to_parquet()).columns == ["subject", "y"]


def test_a_parquet_file_loads_only_the_columns_that_are_used():
    frame = pd.DataFrame(np.ones((20_000, 200))).add_prefix("x")
    data = frame.to_parquet()
    tracemalloc.start()
    total = read_table(data).numbers("x7").sum()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == 20_000
    assert peak < frame.memory_usage().sum() / 10


def test_a_duration_is_seconds_however_it_is_saved():
    seconds = [1405, 59.5, 90_061]
    spans = [datetime.timedelta(seconds=each) for each in seconds]
    sheet = workbook(Data=[["t", "x"], *([span, 1] for span in spans)])
    text = b"t,x\n0:23:25,1\n00:00:59.5,1\n25:01:01,1\n"
    for source in (sheet, text, pd.DataFrame({"t": spans})):
        column = read_table(source)["t"]
        assert_array_equal(column.numbers(), seconds)
        assert "read as seconds" in column.notes(as_levels=False)[0]


def test_stata_s_missing_code_is_no_level():
    table = read_table(b"ill,x\nyes,1\nno,2\n.a,3\nyes,4\n")
    assert list(table.categories("ill").categories) == ["no", "yes"]


def test_spss_s_measurement_levels_and_non_answers_are_heeded(tmp_path):
    codes = [1.0, 2, 3, 9]
    frame = pd.DataFrame(dict.fromkeys(["scale", "nominal", "trust", "party", "bare"], codes))
    labels = {
        "scale": {1: "low", 2: "middle", 3: "high", 9: "top"},
        "nominal": {1: "a", 2: "b", 3: "c"},
        "trust": {1: "none", 9: "Don\u2019t know"},
        "party": {1: "red", 2: "blue", 3: "green", 9: "Refused / no answer"},
    }
    measures = {"scale": "scale", "nominal": "nominal", "trust": "scale", "bare": "nominal"}
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, variable_measure=measures)
    table = read_table(path)
    assert list(filter(table.is_numeric, table.columns)) == ["scale", "trust"]
    assert list(table.categories("nominal")) == ["a", "b", "c", "9"]
    assert_array_equal(table.numbers("trust"), [1, 2, 3, np.nan])
    assert list(table.categories("party").categories) == ["red", "blue", "green"]
    kept = read_table(path, ReadOptions(not_missing=["Refused / no answer"]))
    assert len(kept.categories("party").categories) == 4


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
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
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


@pytest.mark.parametrize(
    "label", ["Don't know/Refused", "DK/NA", "8. NOT SURE (VOL.)", "Weiß nicht"]
)
@pytest.mark.parametrize("measure", ["ordinal", "scale"])
def test_a_non_answer_is_no_point_of_a_rating(label, measure, tmp_path):
    frame = pd.DataFrame({"rating": [1.0, 2, 3, 4, 5, 8], "tumour": [1.0, 2, 3, 1, 2, 3]})
    labels = {
        "rating": {1: "bad", 5: "good", 8: label},
        "tumour": {1: "full", 2: "part", 3: "No response"},
    }
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(
        frame, path, variable_value_labels=labels, variable_measure={"rating": measure}
    )
    assert_array_equal(read_table(path).numbers("rating"), [1, 2, 3, 4, 5, np.nan])
    assert "No response" in read_table(path).categories("tumour").categories


def test_a_frame_s_index_is_data_if_it_does_more_than_name_the_rows():
    frame = pd.DataFrame({"subject": [1, 1, 2], "week": [1, 2, 3], "y": 0.5})
    assert read_table(frame.set_index(["subject", "week"])).columns == ["subject", "week", "y"]
    assert read_table(frame.set_index("subject")).columns == ["subject", "week", "y"]
    assert read_table(frame.set_index("week")).columns == ["subject", "y"]
    assert read_table(pd.concat([frame, frame])).columns == ["subject", "week", "y"]
