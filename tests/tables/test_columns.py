import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from samplescope.tables import ReadOptions, TableError, read_table


def column_of(*cells, **options):
    rows = ["v,id,half", *(f'"{c}",{i},0.5' for i, c in enumerate(cells))]
    return read_table("\n".join(rows).encode(), ReadOptions(**options))


def test_names_forgive_case_and_spaces_unless_that_is_ambiguous():
    table = read_table(b"Body Mass,age,AGE\n1,2,3\n")
    assert table.resolve(" body  mass") == "Body Mass"
    assert table.numbers("AGE")[0] == 3
    with pytest.raises(TableError, match="'age', 'AGE'"):
        table.resolve("Age")
    with pytest.raises(TableError, match="Did you mean 'Body Mass'"):
        table.resolve("bodymas")


def test_a_duplicated_name_is_never_picked_silently():
    table = read_table(b"x,y,x\n1,2,3\n")
    assert table.columns == ["x (1)", "y", "x (2)"]
    assert table.numbers("x (2)")[0] == 3
    with pytest.raises(TableError, match="could mean"):
        table.numbers("x")


@pytest.mark.parametrize("bad", ["oops", "inf", "12%", "<5", "(5", "=1+1"])
def test_a_bad_cell_is_named_and_blocks_only_its_column(bad):
    table = column_of(1, 2, bad, 4)
    assert table.is_numeric("v")
    assert_array_equal(table.numbers("id"), range(4))
    with pytest.raises(TableError) as error:
        table.numbers("v")
    assert f"'{bad}' in row 4" in str(error.value)


@pytest.mark.parametrize(
    ("cells", "numeric", "levels", "codes"),
    [
        (["10", "1.0", "NA", "2.5", "1"], True, ["1", "2.5", "10"], [2, 0, -1, 1, 0]),
        (
            ["Hill", " hill", "hill ", "Bay", "none"],
            False,
            ["Bay", "hill", "none"],
            [1, 1, 1, 0, 2],
        ),
        (["1", "2", "3+", "2"], True, ["1", "2", "3+"], [0, 1, 2, 1]),
        (["007", "7", "a", "b"], False, ["007", "7", "a", "b"], [0, 1, 2, 3]),
        (["Na", "K", "NA"], False, ["K", "Na"], [1, 0, -1]),
        (["117", "0117", "9"], True, ["9", "0117", "117"], [2, 1, 0]),
        (["2.10", "2.1", "2.9"], True, ["2.1", "2.10", "2.9"], [1, 0, 2]),
        (["1,3", "2", "NA", "1"], False, ["1", "1,3", "2"], [1, 2, -1, 0]),
        (["aa", "Aa", "AA"], False, ["AA", "Aa", "aa"], [2, 1, 0]),
        (["NA", "EU", ""], False, ["EU", "NA"], [1, 0, -1]),
        (["+", "-", "NA"], False, ["+", "-"], [0, 1, -1]),
        (["1", ".a", "0", ".Z"], True, ["0", "1"], [1, -1, 0, -1]),
        (["TRUE", "false", ""], True, ["0", "1"], [1, 0, -1]),
        (["9" * 18, "9" * 17 + "8"], True, ["9" * 17 + "8", "9" * 18], [1, 0]),
    ],
)
def test_levels(cells, numeric, levels, codes):
    table = column_of(*cells)
    assert table.is_numeric("v") is numeric
    assert list(table.categories("v").categories) == levels
    assert list(table.categories("v").codes) == codes


@pytest.mark.parametrize(
    ("cells", "options", "levels", "note"),
    [
        (["No", "no", "no"], {}, ["no"], "('No', 'no') count as one level"),
        (["No", "no", "no"], {"spellings": "exact"}, ["No", "no"], None),
        (["07", "7"], {}, ["07", "7"], "use spellings='merge'"),
        (["07", "7"], {"spellings": "merge"}, ["7"], None),
        (["NA", "DE"], {}, ["DE"], "use not_missing=['NA']"),
        (["NA", "DE"], {"not_missing": "NA"}, ["DE", "NA"], None),
        (["NA", "EU"], {}, ["EU", "NA"], "use na_values=['NA']"),
        (["refused", "yes"], {"na_values": ["Refused"]}, ["yes"], None),
        (["9.0", "1"], {"na_values": {"V": [9]}}, ["1"], None),
        (["9.0", "1"], {"na_values": {"id": [9]}}, ["1", "9"], None),
    ],
)
def test_a_doubtful_level_is_noted_and_the_user_can_decide(cells, options, levels, note):
    column = column_of(*cells, **options)["v"]
    assert list(column.categories().categories) == levels
    assert [note in each for each in column.notes(as_levels=True)] == [True] * bool(note)


def test_a_label_keeps_its_zeros_far_down_a_long_file():
    assert list(column_of(*[117] * 5000, "0117").categories("v").categories) == ["0117", "117"]


@pytest.mark.parametrize(
    ("values", "warned"),
    [
        ([*range(10, 30), -999], ["-999"]),
        ([1, 2, 3, 4, 5] * 4 + [98, 99, 99], ["98", "99"]),
        ([1, 2, 3, 4, 5, 9] * 3, ["9"]),
        ([*range(18, 75), 99, 99, 99], ["99"]),
        ([*range(100)] * 3, []),
        ([-1, 0, 1] * 5, []),
        ([0, 0, 1, 2, 3, 9], []),
    ],
)
def test_far_out_codes_are_refused_as_numbers_and_warned_of_as_levels(values, warned):
    column = column_of(*values)["v"]
    assert [note.split()[3] for note in column.notes(as_levels=True)] == warned
    if warned:
        with pytest.raises(
            TableError, match=f"has '{warned[0]}' in row .*na_values=.*not_missing="
        ):
            column.numbers()
    assert_array_equal(column_of(*values, not_missing=warned).numbers("v"), values)


def test_what_was_missing_is_named():
    table = column_of(1, 2, 3, "", ".a", ".a", -9, na_values=[-9])
    assert table.gaps({"v": 4, "id": 0}) == "Missing cells: 'v' (1 empty, 1 '-9', 2 '.a')."


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$1,200.50", "($5.00)", "-$3", "$ -", "0"], [1200.5, -5, -3, 0, 0]),
        (["1.200,5 €", "3 €"], [1200.5, 3]),
        (["36%", "−2.5 %", "NA"], [36, -2.5, np.nan]),
    ],
)
def test_a_sign_throughout_a_column_is_left_off(cells, numbers):
    assert_array_equal(column_of(*cells).numbers("v"), numbers)


@pytest.mark.parametrize("negative", ["(0.5)", "0.5-"])
def test_an_accountant_s_negative_is_read_unless_others_have_a_minus(negative):
    column = column_of(1, negative, 3)["v"]
    assert_array_equal(column.numbers(), [1, -0.5, 3])
    assert "read as negative" in column.notes(as_levels=False)[0]
    with pytest.raises(TableError, match="row 3"):
        column_of(-1, negative, 3).numbers("v")


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("odd", [[], ["NA", " 7 ", "−2"]])
def test_long_columns_are_read_to_the_last_digit(mark, odd):
    values = np.random.default_rng(0).standard_normal(2000) * 10.0 ** np.arange(-10, 10).repeat(100)
    cells = [*(repr(value).replace(".", mark) for value in values.tolist()), *odd]
    assert_array_equal(column_of(*cells).numbers("v"), [*values, *[np.nan, 7, -2][: len(odd)]])


def test_a_dataframe_is_cleaned_like_a_file_and_left_alone():
    frame = pd.DataFrame(
        {
            0: [True, False, True],
            "text": [" 1,5", "N/A", "−2"],
            "count": pd.array([1, None, 3], dtype="Int64"),
            "grade": pd.Categorical([3, 1, None], categories=[3, 2, 1]),
            "day": pd.to_datetime(["2024-01-02", None, "2024-01-01"]),
            "lists": [[1], None, [2]],
        },
        index=["a", "b", "c"],
    )
    before = frame.copy()
    table = read_table(frame)
    assert_array_equal(table.numbers("0"), [1, 0, 1])
    assert_array_equal(table.numbers("text"), [1.5, np.nan, -2])
    assert_array_equal(table.numbers("count"), [1, np.nan, 3])
    assert not any(map(table.is_numeric, ["grade", "day", "lists"]))
    assert list(table.categories("grade").categories) == ["3", "1"]
    assert list(table.categories("day").codes) == [1, -1, 0]
    assert table["text"].where(1) == "row b"
    pd.testing.assert_frame_equal(frame, before)


def test_a_table_shares_no_memory_and_survives_pickling():
    frame = pd.DataFrame({"y": [1.0, 2.0]})
    table = read_table(frame)
    frame.loc[0, "y"] = 9
    table.numbers("y")[1] = 9
    assert read_table(table) is table
    assert_array_equal(pickle.loads(pickle.dumps(table)).numbers("y"), [1, 2])


def test_a_level_typed_with_a_full_stop_or_wide_letters_is_the_same_level():
    levels = read_table("a,b\ntown,1\ntown,2\nTown.,3\nｔｏｗｎ,4\ncity,5\n".encode()).categories(
        "a"
    )
    assert list(levels) == ["town"] * 4 + ["city"]


def test_a_missing_code_is_known_after_32_bits():
    frame = pd.DataFrame({"v": np.float32([1.5, 2.5, 2, 3, -99.9])})
    assert "has -99.9 in 1 row" in read_table(frame)["v"].notes(as_levels=True)[0]
    for source in (frame, frame.astype(float).to_csv().encode()):
        found = read_table(source, ReadOptions(na_values=[-99.9])).numbers("v")
        assert_array_equal(found, [1.5, 2.5, 2, 3, np.nan])


def test_a_survey_s_negative_codes_are_all_warned_of():
    notes = column_of(*range(18, 80), -7, -7, -7, -8, -9)["v"].notes(as_levels=True)
    assert [note.split()[3] for note in notes] == ["-9", "-8", "-7"]


def test_codes_with_leading_zeros_are_not_silently_a_measurement():
    (note,) = column_of("0117", "117", "0230")["v"].notes(as_levels=False)
    assert "'0117' looks like a label" in note
