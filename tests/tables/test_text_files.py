import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from samplescope.tables import ReadOptions, TableError, limits, read_table

CLEAN = "y,x,site\n0,-1.5,coast\n2.25,,Zürich\n1200.5,3,None\n4,0.5,coast\n"
HEADER, *ROWS = CLEAN.splitlines()
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read(text, **options):
    return read_table(text.encode(), ReadOptions(**options))


def lines(*rows):
    return "\n".join(rows) + "\n"


SAME_TABLE = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": lines(*('"' + r.replace(";", '","') + '"' for r in EUROPEAN.split())),
    "sep line": "sep=;\n" + EUROPEAN,
    "comma thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    **{f"{gap!r} thousands": EUROPEAN.replace("1200", f"1{gap}200") for gap in ". \xa0\u202f'’"},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final line end": CLEAN.strip(),
    "title": "Survey of 2024\n\n" + CLEAN,
    "padded title": "Survey,,\nYear,2024,\n,,\n" + CLEAN,
    "title with commas": "Survey, north, spring\n\n" + CLEAN,
    "units": lines(HEADER, "kg,cm,", *ROWS),
    "units in brackets": lines(HEADER, "[kg],[m],-", *ROWS),
    "wording": lines(HEADER, "How much?,How far?,Where was it?", *ROWS),
    "Excel's line breaks": CLEAN.replace("y,", '"y_x000D_\n",', 1),
    "spaces before quotes": lines(*('"' + r.replace(",", '", "') + '"' for r in CLEAN.split())),
    "aligned": lines(*(" ".join(f"{c or 'NA':>8}" for c in r.split(",")) for r in CLEAN.split())),
    "spaces and decimal commas": EUROPEAN.replace(";;", ";.;").replace(";", " "),
    "missing as in Stata": CLEAN.replace(",,", ",.b,"),
    "currency": lines(HEADER, *("$" + row for row in ROWS)).replace("$1200.5", '"$1,200.50"'),
    "full-width digits": CLEAN.replace("2", "２"),
    "blank rows": CLEAN.replace("\n", "\n\n,,\n"),
    "empty last columns": CLEAN.replace("\n", ",,\n"),
    "delimiter after data only": lines(HEADER, *(row + "," for row in ROWS)),
    "stray spaces": CLEAN.replace(",", " ,\xa0"),
    "unicode minus": CLEAN.replace("-", "−"),
    **{f"missing as {na}": CLEAN.replace(",,", f",{na},") for na in ("NA", "n/A", ".", "#N/A")},
    **{f"missing as {na}": CLEAN.replace(",,", f",{na},") for na in ("NaN", "null", "?", "None")},
    "repeated header": lines(HEADER, *ROWS[:2], "\ufeff" + HEADER.upper(), *ROWS[2:]),
    "row names": lines('"",' + HEADER, *(f'"{i}",{row}' for i, row in enumerate(ROWS))),
    "row names, short header": lines(HEADER, *(f"r{i},{row}" for i, row in enumerate(ROWS))),
    "total": CLEAN + "Total,2,\n",
    "total labelled last": CLEAN + "1206.75,2,Total\n",
    "footnotes": CLEAN + "\nSource: a survey, 2024\n* provisional,,\n",
}
ENCODINGS = ["utf-8-sig", "utf-16", "utf-32", "cp1252"]
SAME_BYTES = {
    **{name: text.encode() for name, text in SAME_TABLE.items()},
    **{encoding: CLEAN.encode(encoding) for encoding in ENCODINGS},
    "gzip": gzip.compress(EUROPEAN.encode("utf-16")),
}


@pytest.mark.parametrize("kind", SAME_BYTES)
def test_every_way_of_saving_gives_the_same_table(kind):
    table = read_table(SAME_BYTES[kind])
    assert table.columns == ["y", "x", "site"]
    assert_array_equal(table.numbers("y"), [0, 2.25, 1200.5, 4])
    assert_array_equal(table.numbers("x"), [-1.5, np.nan, 3, 0.5])
    assert list(table.categories("site")) == ["coast", "Zürich", "None", "coast"]


@pytest.mark.parametrize("charset", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("first", ["BMI", "MZ", "µg/L"])
def test_a_short_table_is_not_taken_for_another_format_or_charset(first, charset):
    table = read_table(f"{first},label\n1,Ñ\n2,€3\n".encode(charset))
    assert table.columns == [first, "label"]
    assert list(table.categories("label")) == ["Ñ", "€3"]


@pytest.mark.parametrize("charset", ["utf-16-le", "utf-16-be"])
def test_utf_16_with_no_mark_is_refused_until_it_is_named(charset):
    with pytest.raises(TableError, match="name its character set"):
        read_table(CLEAN.encode(charset))
    table = read_table(CLEAN.encode(charset), ReadOptions(charset=charset))
    assert list(table.categories("site")) == ["coast", "Zürich", "None", "coast"]


@pytest.mark.parametrize("charset", ["cp1251", "koi8-r", "shift_jis", "gbk"])
def test_another_charset_is_never_misread_silently_and_can_be_named(charset):
    data = CLEAN.replace("Zürich", "Москва").encode(charset)
    assert "charset=" in read_table(data).notes[0]
    assert read_table(data, ReadOptions(charset=charset)).categories("site")[1] == "Москва"


@pytest.mark.parametrize(
    ("kind", "note"),
    [
        ("title", "Survey of 2024"),
        ("repeated header", "repeated header in row 4"),
        ("row names", "row names"),
        ("units", "row 2 as units"),
        ("total", "row 6"),
    ],
)
def test_what_was_left_out_is_noted(kind, note):
    (only,) = read_table(SAME_BYTES[kind]).notes
    assert note in only


def test_rows_are_numbered_as_in_a_spreadsheet():
    table = read('Title\n\ny,text\n1,"two\nlines"\n\n2,b\n')
    assert [table["y"].where(0), table["y"].where(1)] == ["row 4", "row 6"]


@pytest.mark.parametrize("last", ["4,total", "4,average", ",hill", "4,"])
def test_a_last_row_of_data_is_kept(last):
    assert len(read(lines("y,kind", "1,total", "2,low", "3,low", last))) == 4


@pytest.mark.parametrize(
    ("text", "decimal", "expected"),
    [
        ('y,x\n"1,234",1\n', None, 1234),
        ("y;x\n1,234;1\n", None, 1.234),
        ("y\tx\n1,234\t0.5\n", None, 1234),
        ("y\tx\n1,234\t0,5\n", None, 1.234),
        ("y;x\n1.234;0,5\n", None, 1234),
        ("y;x\n1.234;0.5\n", None, 1.234),
        ("y\tx\n1,234\t1\n", ",", 1.234),
        ("y\tx\n1,234\t1\n", ".", 1234),
        ("y,x\n1.234,1\n", ",", 1234),
        ("y\n1,5\n2,5\n", None, 1.5),
    ],
)
def test_the_decimal_mark_follows_the_evidence(text, decimal, expected):
    assert read(text, decimal=decimal).numbers("y")[0] == expected


@pytest.mark.parametrize("text", ["y\tx\n1,234\t1\n", "y;x\n1.234;1\n", "y\n1,234\n5,678\n"])
def test_an_ambiguous_number_asks_for_the_decimal_mark(text):
    table = read(text)
    assert table.is_numeric("y")
    with pytest.raises(TableError, match=r"1.234' in row 2.*decimal='\.' or decimal=','"):
        table.numbers("y")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lines(HEADER, ROWS[0], "1,2,a,b", *ROWS), "3 columns, but row 3 has 4"),
        (lines(HEADER, ROWS[0], "1,a", *ROWS), "3 columns, but row 3 has 2"),
        (CLEAN + "1,2", "row 6 has 2"),
        (lines(*ROWS), "no header: row 1"),
        (lines(HEADER), "no data"),
        ("\n \n", "empty"),
        (CLEAN + '1,2,"open\n3,4,b\n', "opens in row 6"),
        ('{"y": [1, 2]}', "JSON"),
    ],
)
def test_a_broken_layout_is_explained(text, message):
    with pytest.raises(TableError, match=message):
        read(text)


def test_surprises_far_down_a_file_are_handled(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_LENGTH", 1000)  # and so, small blocks
    rows = [f"{i}.5,{i},a" for i in range(9000)]
    text = lines(HEADER, *rows, HEADER, '"1,000.5",oops,é', *rows[:300], "Total,1,")
    table = read_table(text.encode("cp1252"))
    assert_array_equal(table.numbers("y"), np.r_[0:9000, 1000, 0:300] + 0.5)
    assert list(table.categories("site").categories) == ["a", "é"]
    with pytest.raises(TableError, match="'oops' in row 9003"):
        table.numbers("x")


def test_a_laboratory_s_limits_and_closing_statistics_are_not_rows():
    rows = "".join(f"S{i},{i}.5\n" for i in range(9))
    table = read_table(f"sample,y\nLOD,0.5\n{rows}Mean,4.5\nSD,2.7\nMax,8.5\n".encode())
    assert_array_equal(table.numbers("y"), np.arange(9) + 0.5)
    assert len(table.notes) == 4
