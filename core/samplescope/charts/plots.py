"""Draw a chart with HoloViews."""

from collections.abc import Iterable
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh  # registers the options used below
import numpy as np

from samplescope.charts.marks import Area, Axis, Chart, Dots, Line, Mark, Text, Tiles, log_ticks
from samplescope.charts.notebook import show_in_notebooks

HOVER = '<div style="white-space: pre-line">@note</div>'


def to_holoviews(chart: Chart) -> Any:
    """Return an overlay that shows itself in a notebook, and that `hv.save` writes."""
    show_in_notebooks()
    layers = [_element(chart, mark) for mark in chart.marks if np.size(mark.x)]
    return hv.Overlay(layers).opts(
        title=chart.title,
        frame_width=560,
        frame_height=380,
        show_grid=chart.grid,
        legend_position="right",
        backend="bokeh",
        **_axis_options("x", chart.x),
        **_axis_options("y", chart.y),
    )


def _axis_options(name: str, axis: Axis) -> dict[str, Any]:
    ticks = log_ticks(axis) if axis.log and axis.ticks is None else axis.ticks
    options: dict[str, Any] = {
        f"{name}label": axis.label,
        f"{name}lim": (axis.low, axis.high),
        f"log{name}": axis.log,
        f"{name}rotation": 90 if axis.upright_labels else 0,
    }
    if ticks is not None:
        options |= {f"{name}ticks": list(ticks.items())} if ticks else {f"{name}axis": None}
    return options


def _element(chart: Chart, mark: Mark) -> Any:
    x, y = chart.place(mark)
    style: dict[str, Any] = {"color": mark.color, "alpha": mark.alpha}
    notes = list(getattr(mark, "hover", ()))
    if notes:
        style |= {"tools": ["hover"], "hover_tooltips": HOVER}
    notes = notes or [""] * len(x)
    match mark:
        case Line():
            element = hv.Curve((x, y), label=mark.label)
            style |= {"line_dash": mark.dash, "line_width": mark.width}
        case Area():
            element = hv.Polygons([{"x": x, "y": y}], label=mark.label)
            style |= {"line_width": 0, "show_legend": bool(mark.label)}
        case Dots():
            element = hv.Scatter((x, y, notes), vdims=["y", "note"], label=mark.label)
            style |= {"marker": mark.marker, "size": mark.size}
        case Tiles():
            corners = (x - 0.48, y - 0.48, x + 0.48, y + 0.48, mark.shade, notes)
            element = hv.Rectangles(corners, vdims=["shade", "note"], label=mark.label)
            style |= {"alpha": "shade", "line_width": 0}
        case Text():
            element = hv.Labels((x, y, list(mark.text)))
            style = {"text_align": mark.align, "text_font_size": "9pt"}
            style["hooks"] = [lambda plot, _: _offset(plot.handles["glyph"], mark.offset)]
    return element.opts(backend="bokeh", **style)


def _offset(glyph: Any, offset: tuple[float, float]) -> None:
    glyph.update(x_offset=offset[0], y_offset=-offset[1])


def side_by_side(charts: Iterable[Chart]) -> Any:
    """Return one overlay, or a column of them."""
    overlays = [to_holoviews(chart) for chart in charts]
    return (
        overlays[0] if len(overlays) == 1 else hv.Layout(overlays).cols(1).opts(shared_axes=False)
    )
