import numpy as np
import pandas as pd
import pytest

import samplescope as ss
from samplescope.charts.marks import Line
from samplescope.families.networks.charts.skeleton import skeleton_chart
from support import sweep


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    rain = rng.integers(2, size=400)
    wet = np.where(rng.random(400) < 0.9, rain, 1 - rain)
    return pd.DataFrame(
        {
            "id": np.arange(400),
            "name": [f"p{i}" for i in range(400)],
            "rain": np.array(["no", "yes"])[rain],
            "wet": np.where(np.arange(400) < 10, np.nan, wet),
            "depth": 3 * wet + rng.standard_normal(400),
            "coin": rng.integers(2, size=400),
            "same": "x",
        }
    )


def test_awkward_columns_are_named(table):
    found = ss.learn_skeleton(table, "lasso")
    assert (found.edges, found.n_used) == ([("rain", "wet")], 390)
    notes = " ".join(found.notes)
    for part in [
        "'id' looks like an ID",
        "'name' looks like an ID",
        "'depth' is real-valued",
        "bins=3",
        "'same' is constant",
        "Dropped 10 rows",
    ]:
        assert part in notes


def test_bins_and_a_state_for_missing_cells(table):
    found = ss.learn_skeleton(table, "hc", bins=3, missing="state")
    assert found.n_used == 400
    assert ("wet", "depth") in found.edges
    assert found.data.states[found.data.names.index("wet")] == ["0", "1", "(missing)"]


def test_rows_tied_at_the_maximum_get_a_bin_of_their_own(table):
    found = ss.learn_skeleton(table.assign(depth=table["depth"].clip(upper=0)), "hc", bins=3)
    assert len(found.data.states[found.data.names.index("depth")]) == 2
    assert ("wet", "depth") in found.edges


def test_the_picture_dashes_the_edges_that_a_plan_leaves_out(table):
    found = ss.learn_skeleton(table, "lasso", penalty=0, edge_rule="threshold", threshold=1e-6)
    assert len(found.edges) == 3
    assert "the 1 best supported of the 3" in found.assumption
    assert found.study().truth.dag.sum() == 1
    resampled = np.array([found.structure.edges] * 3 + [found.dag | found.dag.T])
    chart = skeleton_chart(found, resampled)
    lines = {(m.label, m.dash): len(m.x) // 3 for m in chart.marks if isinstance(m, Line)}
    assert lines == {
        ("Found again in 90% or more", "solid"): 1,
        ("In 50% to 90%, not in the plan", "dashed"): 2,
    }
    assert chart.table[["in_plan", "frequency", "resamples"]].values.tolist() == [
        [True, 1, 4],
        *[[False, 0.75, 4]] * 2,
    ]


def test_too_few_usable_columns_and_the_oracle_are_refused(table):
    with pytest.raises(ss.SampleScopeError, match=r"found 1\. .*real-valued"):
        ss.learn_skeleton(table[["rain", "depth"]])
    with pytest.raises(ss.SampleScopeError, match="oracle needs the true graph"):
        ss.learn_skeleton(table, edge_rule="oracle")


def test_a_strong_edge_is_always_found_again_and_the_learned_network_can_be_studied(table):
    found = ss.learn_skeleton(table, "lasso")
    top, *others = found.edge_frequencies(20).to_dict("records")
    assert top == {"one": "rain", "other": "wet", "found": True, "frequency": 1.0}
    assert all(other["frequency"] < 0.5 for other in others)
    small, large = sweep(found.study(), [4, 400], trials=10).summary()["mean"]
    assert small < 0.9 < large
