import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from samplescope.tables import TableError, read_table


def column_of(*cells):
    return read_table("\n".join(["v,id", *(f"{c},{i}" for i, c in enumerate(cells))]).encode())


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


@pytest.mark.parametrize("bad", ["oops", "inf", "12%", "<5", "(5)", "=1+1"])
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
        (["TRUE", "false", ""], True, ["0", "1"], [1, 0, -1]),
        (["9" * 18, "9" * 17 + "8"], True, ["9" * 17 + "8", "9" * 18], [1, 0]),
    ],
)
def test_levels(cells, numeric, levels, codes):
    table = column_of(*cells)
    assert table.is_numeric("v") is numeric
    assert list(table.categories("v").categories) == levels
    assert list(table.categories("v").codes) == codes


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
    assert table.where(1) == "row b"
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
