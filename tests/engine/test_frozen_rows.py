import shutil

import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import frozen
import samplescope as ss
from support import REFERENCE, sweep

EXPECTED = pd.read_csv(REFERENCE / "frozen_rows.csv", index_col="case")
KEYS = ["n", "trial", "estimator", "status"]


@pytest.mark.parametrize("name", frozen.CASES)
def test_rows_are_those_of_the_first_release(name):
    found, expected = frozen.rows(name), EXPECTED.loc[[name]].dropna(axis=1, how="all")
    if "prediction_error" in found:  # a pilot's parameter error was not in the table's units then
        found = found.drop(columns=["prediction_error", "parameter_error"])
        expected = expected.drop(columns="parameter_error")
    assert set(found) == set(expected)
    assert found[KEYS].values.tolist() == expected[KEYS].values.tolist()
    for column in found.columns.drop(KEYS):
        # Relative as well, since KL is in the thousands where a fit has few rows to spare.
        assert_allclose(found[column], expected[column], rtol=1e-6, atol=1e-5, err_msg=column)


@pytest.mark.filterwarnings("ignore:.* was written with")  # NumPy or Python may be newer
def test_a_sweep_saved_by_the_first_release_continues(tmp_path):
    path = shutil.copy(REFERENCE / "first_release_sweep.jsonl", tmp_path)
    saved = ss.load(path).rows
    resumed = sweep(ss.GenerativeStudy(), [10, 300], trials=5, path=path).rows
    assert_frame_equal(resumed.query("trial < 3").reset_index(drop=True), saved, check_exact=True)
    fresh = sweep(ss.GenerativeStudy(), [10, 300], trials=5).rows
    assert_frame_equal(resumed, fresh, rtol=0, atol=1e-5)
