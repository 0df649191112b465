"""One Bokeh figure that can show any chart, and the data that make it show a given one.

HoloViews renders the figure once, and then it lives in the browser alone. Keeping its fifty models
on the server too, for every chart of every visitor, would cost more than all the rest of a page.
"""

import functools
import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from bokeh import models
from bokeh.document import Document
from bokeh.transform import dodge

from samplescope.charts.marks import Area, Axis, Chart, Dots, Line, Mark, Text, Tiles, without_tex

DASHES = {"solid": [], "dashed": [8, 5], "dotted": [2, 4], "dashdot": [9, 4, 2, 4]}
_STYLES: Mapping[type[Mark], Sequence[str]] = {
    Tiles: ("color", "alpha", "hover"),
    Area: ("color", "alpha"),
    Line: ("color", "alpha", "width", "dash", "label"),
    Dots: ("color", "alpha", "size", "marker", "hover"),
    Text: ("text", "align", "dx", "dy"),
}


@functools.cache
def figure_json(log_x: bool, log_y: bool) -> str:
    """Return an empty figure, with one renderer for each kind of mark, for `embed_item`."""
    # Imported late, since workers load this module too.
    import holoviews as hv

    from samplescope.charts.bokeh_hooks import HOVER
    from samplescope.charts.plots import dimensions, element

    chart = Chart(Axis("", 1, 10), Axis("", 1, 10))
    layers = [
        # A path, unlike a curve, holds any number of lines.
        hv.Path([]) if kind is Line else element(chart, kind([], []), dimensions(chart))
        for kind in _STYLES
    ]
    description = hv.Overlay(layers).opts(backend="bokeh", logx=log_x, logy=log_y, toolbar=None)
    figure = hv.render(description, backend="bokeh", webgl=False)
    for (kind, fields), renderer in zip(_fields().items(), figure.renderers, strict=True):
        renderer.update(
            name=kind.__name__.lower(),
            selection_glyph=None,
            nonselection_glyph=None,
            muted_glyph=None,
        )
        renderer.data_source.data = _columns(kind, chart)
        renderer.glyph.update(**fields)
    hoverable = [each for each in figure.renderers if "hover" in each.data_source.data]
    _make_plain(figure, models.HoverTool(tooltips=HOVER, renderers=hoverable, limit=2))
    document = Document()
    document.add_root(figure)
    content = document.to_json(deferred=False)
    content.pop("defs", None)  # Panel's own components, which the page already has
    return json.dumps({"doc": content, "root_id": figure.id})


def chart_data(chart: Chart) -> dict[str, Any]:
    """Return the axes and the columns of each renderer, as JSON-ready data."""
    return {
        "axes": [_axis_data(chart.x), _axis_data(chart.y)],
        "grid": chart.grid,
        "sources": {kind.__name__.lower(): _columns(kind, chart) for kind in _STYLES},
    }


def _make_plain(figure: Any, hover: Any) -> None:
    """Leave colours, type and numbers to the page's script, and give it the tools it expects."""
    wheel = models.WheelZoomTool(modifiers="ctrl", maintain_focus=False, zoom_on_axis=False)
    tools = [hover, wheel, models.BoxZoomTool(name="box"), models.PanTool(name="pan")]
    # Set here, since a notebook's `hv.opts.defaults` would make HoloViews refuse `responsive`.
    figure.update(width=None, height=None, frame_width=None, frame_height=None, aspect_ratio=None)
    figure.update(
        sizing_mode="stretch_both",
        toolbar=models.Toolbar(tools=tools, active_scroll=wheel, active_drag=None),
        title=None,
        outline_line_color=None,
        background_fill_color=None,
        border_fill_color=None,
        min_border_left=None,
        min_border_top=12,  # room for the upper half of a tick label
        min_border_bottom=None,
        min_border_right=14,
    )
    for grid in figure.grid:
        grid.update(grid_line_color="#858c9640", ticker=None)  # None follows the axis's ticks
    for axis in figure.axis:
        axis.update(
            axis_line_color=None,
            major_tick_line_color=None,
            minor_tick_line_color=None,
            major_tick_out=0,
            axis_label_text_font_style="normal",
            major_label_policy=models.NoOverlap(min_distance=0),
        )


def _axis_data(axis: Axis) -> dict[str, Any]:
    ticks = axis.numbered_ticks
    return {
        "label": without_tex(axis.label),
        "start": float(axis.low),
        "end": float(axis.high),
        "ticks": ticks is not None
        and [[float(at), without_tex(ticks[at])] for at in sorted(ticks)],
        "upright": axis.upright_labels,
        "log": axis.log,
        "named": axis.ticks is not None and not _are_numbers(axis.ticks),
    }


def _are_numbers(ticks: Mapping[float, str]) -> bool:
    """Whether ticks say where they stand, rather than name rows or columns."""
    return bool(ticks) and all(text.replace(",", "") == f"{at:.10g}" for at, text in ticks.items())


def _fields() -> dict[type[Mark], dict[str, Any]]:
    """Return the column behind each property, so that one glyph draws all marks of its kind."""
    fill = {"fill_color": "color", "fill_alpha": "alpha"}
    line = {"line_color": "color", "line_alpha": "alpha"}
    half = Tiles.HALF_SIDE
    sides = {"left": dodge("x", -half), "right": dodge("x", half)}
    sides |= {"bottom": dodge("y", -half), "top": dodge("y", half)}
    return {
        Tiles: sides | {"line_color": None} | fill,
        Area: {"xs": "x", "ys": "y", "line_color": None} | fill,
        Line: {"xs": "x", "ys": "y", "line_width": "width", "line_dash": "dash"} | line,
        Dots: {"size": "size", "marker": "marker"} | fill | line,
        Text: {"text_align": "align", "x_offset": "dx", "y_offset": "dy"},
    }


def _columns(kind: type[Mark], chart: Chart) -> dict[str, Any]:
    """Return a row for each line or area, and a row for each point of the other kinds."""
    columns: dict[str, list[Any]] = {name: [] for name in ("x", "y", *_STYLES[kind])}
    for mark in chart.of_kind(kind):
        x, y = map(_numbers, chart.place(mark))
        # Bokeh's polygons come in parts, each an outline and its holes.
        place = {"x": [[x]], "y": [[y]]} if kind is Area else {"x": x, "y": y}
        values = vars(mark) | place | _translated(mark)
        for name, column in columns.items():
            cell = values[name]
            if kind in (Line, Area):
                column.append(cell)
            else:
                column += [cell] * len(x) if np.isscalar(cell) else list(cell)
    return columns


def _numbers(values: Any) -> list[float | None]:
    """Return floats, with None for NaN, which JSON lacks."""
    return [None if math.isnan(v) else v for v in np.asarray(values, dtype=float).tolist()]


def _translated(mark: Mark) -> dict[str, Any]:
    match mark:
        case Line():
            return {"dash": DASHES[mark.dash]}
        case Dots():
            return {"hover": mark.hover or mark.label}
        case Tiles():
            return {"alpha": _numbers(mark.shade)}
        case Text():
            return {"dx": mark.offset[0], "dy": -mark.offset[1]}
    return {}
