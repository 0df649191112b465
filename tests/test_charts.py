import io
import json
import re
import subprocess
import sys
from typing import get_args
from xml.etree import ElementTree

import holoviews as hv
import numpy as np
import pandas as pd
import panel as pn
import param
import pytest
from bokeh.models import HoverTool, Plot
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.image import imread

import samplescope as ss
from samplescope.charts.images import to_image
from samplescope.charts.marks import Area, Axis, Chart, Dots, Line, Marker, Text, band, log_ticks
from samplescope.charts.plots import to_holoviews
from samplescope.families.generative.charts.paper_figures import FIGURES, reproduce
from samplescope_dashboard.ui.charts.canvas import figure_json
from support import InProcess, sweep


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
    chart = ss.plan(ss.GenerativeStudy(), k=[3], **search).chart()
    for axis in (chart.x, chart.y):
        assert len(axis.ticks or log_ticks(axis)) >= 3


def test_a_figure_s_axis_takes_in_its_bands():
    (chart,), _ = reproduce(FIGURES["3b"], 3, executor=InProcess())
    heights = np.concatenate([band.y for band in chart.of_kind(Area)])
    assert chart.y.low == 0
    assert heights.max() < chart.y.high


@pytest.fixture(scope="module")
def result():
    return sweep(ss.GenerativeStudy(k=3), [30, 100, 300], trials=20)


@pytest.fixture
def render(caplog):
    """Return a plot's Bokeh figure. Afterwards, check that HoloViews had nothing to warn of."""
    logger = param.parameterized.get_logger()
    logger.addHandler(caplog.handler)
    yield hv.render
    logger.removeHandler(caplog.handler)
    assert caplog.get_records("call") == []


def look(figure):
    ranges = [(each.start, each.end) for each in (figure.x_range, figure.y_range)]
    scales = [type(each).__name__ for each in (figure.x_scale, figure.y_scale)]
    labels = [axis.axis_label for axis in figure.axis]
    return {
        "size": (figure.width, figure.height),
        "ranges": ranges,
        "scales": scales,
        "labels": labels,
    }


def names(plot):
    return {tuple(each.dimensions(label="name")[:2]) for each in plot.traverse(specs=hv.Element)}


def test_every_element_has_the_named_dimensions_of_its_axes(result):
    assert names(result.plot()) == {("n", "tv")}
    search = {"success_rate": 0.5, "precision": 0.2, "executor": InProcess()}
    grid = ss.plan(ss.GenerativeStudy(), [0.3, 0.4], k=[2, 3], **search)
    assert names(grid.plot("k")) == {("k", "n")}
    assert names(grid.heat_map("k", "epsilon")) == {("k", "epsilon")}
    x, noise = np.random.default_rng(0).normal(size=(2, 100))
    fit = ss.fit(pd.DataFrame({"x": x, "y": np.maximum(x + noise, 0)}), "y")
    assert names(fit.plot()) == {("value", "share")}
    (chart,) = FIGURES["3b"].charts([{}] * len(FIGURES["3b"].series))
    assert names(to_holoviews(chart)) == {(FIGURES["3b"].x, "tv")}


@pytest.mark.parametrize("own", [hv.HLine(0.1), hv.Curve([(50, 0.1), (200, 0.05)])])
def test_an_overlay_keeps_the_axes_and_the_size_in_either_order(result, render, own):
    alone = look(render(result.plot()))
    assert alone["scales"] == ["LogScale", "LogScale"]
    assert alone["labels"] == ["Samples n", "TV"]
    assert alone["size"][0] == 640
    assert look(render(result.plot() * own)) == look(render(own * result.plot())) == alone


def test_the_axes_widen_for_a_user_s_curve(result, render):
    figure = render(result.plot() * hv.Curve([(5, 0.9), (9000, 0.001)], "n", "tv"))
    (left, right), (bottom, top) = look(figure)["ranges"]
    assert 0 < left <= 5 < 9000 <= right
    assert 0 < bottom <= 0.001 < 0.9 <= top
    assert max(figure.xaxis[0].ticker.ticks) >= 1000


@pytest.mark.parametrize("beside", [lambda *both: hv.Layout(both), pn.Row])
@pytest.mark.parametrize("named", [False, True])
def test_a_neighbour_that_reaches_0_leaves_the_axes_alone(result, render, beside, named):
    plot = result.plot()
    own = hv.Curve([(0, 0), (500, 2)], *(plot.Curve.Mean.dimensions() if named else []))
    figures = pn.panel(beside(own, plot)).get_root().select({"type": Plot})
    theirs, ours = sorted(map(look, figures), key=lambda each: each["scales"])
    assert ours == look(render(plot))
    assert theirs["ranges"][1][1] >= 2


def test_a_user_s_options_come_first(result, render):
    options = {"width": 300, "height": 250, "logy": False, "ylim": (0, 2), "title": "Mine"}
    figure = render(result.plot().opts(**options))
    assert look(figure)["size"] == (300, 250)  # 300 is also HoloViews' default
    assert look(figure)["scales"] == ["LogScale", "LinearScale"]
    assert look(figure)["ranges"][1] == (0, 2)
    assert figure.title.text == "Mine"
    assert not figure.yaxis[0].major_label_overrides

    assert not render(result.plot().opts(show_legend=False)).legend[0].items
    assert render(result.plot().opts(legend_opts={"spacing": 1})).legend[0].spacing == 1
    assert figure.legend[0].spacing == 8

    figure = render(result.plot().opts(responsive=True))
    assert (figure.sizing_mode, figure.width, figure.height) == ("stretch_both", None, None)
    figure = render(result.plot().opts(responsive=True, height=250))
    assert (figure.sizing_mode, figure.width, figure.height) == ("stretch_width", None, 250)


@pytest.mark.parametrize("heights", [[0.5, 0.0], [0.5, 0.5], [np.nan, np.nan]])
def test_values_that_span_no_part_of_a_log_axis_leave_its_range_alone(render, heights):
    up = Axis("Errors", 0.1, 1, log=True, name="wrong edges")
    plot = to_holoviews(Chart(Axis("", 0, 3), up, [Line([1, 2], heights)]))
    figure = render(plot)
    assert look(figure)["ranges"] == [(0, 3), (0.1, 1)]
    np.testing.assert_array_equal(plot.Curve.I["wrong edges"], heights)
    (line,) = figure.renderers
    assert not (line.data_source.data[line.glyph.y] <= 0).any()


def test_each_curve_of_many_has_its_legend_entry_and_its_hover(render):
    many = sweep(ss.GenerativeStudy(), [30, 100], trials=2, k=list(range(1, 11)))
    figure = render(many.plot())
    assert [item.label.value for item in figure.legend[0].items] == [
        f"k = {k}" for k in range(1, 11)
    ]
    (tool,) = figure.select(HoverTool)
    hovers = [each.data_source.data["hover"][0] for each in tool.renderers]
    assert [text.split("\n")[0] for text in hovers] == [f"k = {k}" for k in range(1, 11)]


@pytest.mark.parametrize("text", ["$$a$$ <b>{x}", r"\(a\) $\nonsense$", "$5_$10", "hover", "_x"])
def test_a_user_s_words_stay_text(render, text):
    marks = [Line([0, 1], [1, 2], label=text), Text([2], [2], text=[text])]
    chart = Chart(Axis(text, 0, 3, ticks={1: text}), Axis(text, 0, 3), marks, text)
    svg = ElementTree.fromstring(to_image(chart, "svg"))
    assert [each.text for each in svg.findall(".//{*}text")].count(text) == 6

    figure = render(to_holoviews(chart))
    (tick,) = figure.xaxis[0].major_label_overrides.values()
    for shown in [figure.title.text, tick, *look(figure)["labels"]]:
        assert shown.replace("\u2060", "") == text
        assert not re.search(r"\$\$|\\[(\[]", shown)


def test_dollars_in_a_legend_stay_text_in_either_backend(render, tmp_path):
    marks = [Line([0, 1], [1, 2], label=label) for label in ("$5_$10", "other")]
    plot = to_holoviews(Chart(Axis("", 0, 3), Axis("", 0, 3), marks)) * hv.HLine(1)
    hv.save(plot, tmp_path / "plot.svg", backend="matplotlib")
    assert [item.label.value for item in render(plot).legend[0].items] == ["$5_$10", "other"]


def test_an_image_has_the_chart_s_axes_and_no_band_over_a_line():
    marks = [Line([1, 100], [10, 10], "#ff0000", width=8), band([1, 100], 1, 100, "#0000ff", 1)]
    chart = Chart(Axis("", 1, 100), Axis("", 1, 100, log=True), marks)
    red, _, blue, _ = imread(io.BytesIO(to_image(chart, "png")))[:, 500].T
    line, area = np.flatnonzero(red - blue > 0.9), np.flatnonzero(blue - red > 0.9)
    assert len(line) >= 8
    assert line.mean() == pytest.approx((area.min() + area.max()) / 2, abs=2)
    assert to_image(chart, "pdf").startswith(b"%PDF")


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("marker", get_args(Marker))
def test_an_image_shows_each_marker_without_a_warning(marker):
    dots = Dots([1], [1], "#ff0000", marker=marker)
    image = to_image(Chart(Axis("", 0, 2), Axis("", 0, 2), [dots]), "png")
    red, _, blue, _ = imread(io.BytesIO(image)).T
    assert (red - blue > 0.5).sum() > 10


@pytest.mark.parametrize("backend", ["bokeh", "matplotlib"])
def test_the_user_s_backend_stays_and_either_one_draws_log_axes(backend):
    code = f"""
import ipykernel  # as in a notebook, where a plot loads the Bokeh extension
import holoviews as hv
from samplescope.charts.marks import Axis, Chart, Line
hv.extension({backend!r})
from samplescope.charts.images import to_image
from samplescope.charts.plots import to_holoviews
chart = Chart(Axis("", 1, 10), Axis("", 1, 10, log=True), [Line([2, 3], [2, 3])])
plot = to_holoviews(chart) * hv.HLine(5)
to_image(chart, "svg")
print(hv.Store.current_backend, type(hv.render(plot, backend="bokeh").y_scale).__name__)
print(hv.render(plot, backend="matplotlib").axes[0].get_yscale())
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == [backend, "LogScale", "log"]


def test_the_page_s_figure_fills_its_frame_whatever_a_notebook_s_defaults(render, monkeypatch):
    sizes = hv.Store.options(backend="bokeh").Scatter.groups["plot"].kwargs
    monkeypatch.setitem(sizes, "width", 700)
    monkeypatch.setitem(sizes, "height", 200)
    assert render(hv.Scatter([1, 2])).width == 700
    (figure,) = json.loads(figure_json.__wrapped__(True, True))["doc"]["roots"]
    chosen = [figure["attributes"][name] for name in ("sizing_mode", "width", "height")]
    assert chosen == ["stretch_both", None, None]
