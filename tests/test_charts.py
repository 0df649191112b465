import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import samplescope as ss
from samplescope.charts.marks import Area, Axis, log_ticks
from samplescope.families.generative.paper_figures import FIGURES, reproduce
from samplescope.results.grid_charts import grid_charts
from support import InProcess


@given(st.floats(-9, 9), st.floats(-4, 1.3))
def test_a_log_axis_of_any_length_has_three_to_fifteen_different_numbers(start, log_decades):
    axis = Axis("", 10**start, 10 ** (start + 10**log_decades), log=True)
    ticks = log_ticks(axis)
    assert 3 <= len(set(ticks.values())) == len(ticks) <= 15
    for at, text in ticks.items():
        assert axis.low * (1 - 1e-9) <= at <= axis.high * (1 + 1e-9)
        assert float(text.replace(",", "")) == pytest.approx(at, rel=1e-9)


def test_a_grid_of_one_point_has_numbers_on_both_axes():
    search = {"epsilon": 0.3, "success_rate": 0.5, "precision": 0.2, "executor": InProcess()}
    chart = grid_charts(ss.plan(ss.GenerativeStudy(), k=[3], **search))["needed"]
    for axis in (chart.x, chart.y):
        assert len(axis.ticks or log_ticks(axis)) >= 3


def test_a_figure_s_axis_takes_in_its_bands():
    (chart,), _ = reproduce(FIGURES["3b"], 3, executor=InProcess())
    heights = np.concatenate([band.y for band in chart.of_kind(Area)])
    assert chart.y.low == 0
    assert heights.max() < chart.y.high
