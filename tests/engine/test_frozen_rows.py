import pandas as pd
import pytest
from numpy.testing import assert_allclose

import frozen
from support import REFERENCE

EXPECTED = pd.read_csv(REFERENCE / "frozen_rows.csv", index_col="case")
KEYS = ["n", "trial", "estimator", "status"]


@pytest.mark.parametrize("name", frozen.CASES)
def test_rows_are_those_of_the_first_release(name):
    found, expected = frozen.rows(name), EXPECTED.loc[[name]].dropna(axis=1, how="all")
    assert set(found) == set(expected)
    assert found[KEYS].values.tolist() == expected[KEYS].values.tolist()
    for column in found.columns.drop(KEYS):
        # Relative as well, since KL is in the thousands where a fit has few rows to spare.
        assert_allclose(found[column], expected[column], rtol=1e-6, atol=1e-5, err_msg=column)
