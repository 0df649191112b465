"""One Bokeh figure that can show any chart, and the data that make it show a given one.

The figure is built once and lives in the browser alone. Keeping its fifty models on the server
as well, for every chart of every visitor, would cost more than all the rest of a page.
"""

import functools
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from bokeh import models
from bokeh.document import Document

from samplescope.charts.marks import Area, Axis, Chart, Dots, Line, Mark, Text, Tiles, log_ticks

DASHES = {"solid": [], "dashed": [8, 5], "dotted": [2, 4], "dashdot": [9, 4, 2, 4]}
_HOVER = '<div style="white-space: pre-line; font-size: 13px">@hover</div>'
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
    axes = [_axis(log_x), _axis(log_y)]
    renderers = [
        models.GlyphRenderer(
            name=kind.__name__.lower(),
            glyph=glyph,
            data_source=models.ColumnDataSource({name: [] for name in ("x", "y", *_STYLES[kind])}),
        )
        for kind, glyph in _glyphs().items()
    ]
    hoverable = [each for each in renderers if "hover" in each.data_source.data]
    hover = models.HoverTool(tooltips=_HOVER, renderers=hoverable, limit=2)
    wheel = models.WheelZoomTool(modifiers="ctrl", maintain_focus=False, zoom_on_axis=False)
    figure = models.Plot(
        sizing_mode="stretch_both",
        toolbar_location=None,
        outline_line_color=None,
        background_fill_color=None,
        border_fill_color=None,
        min_border_right=14,
        x_range=models.Range1d(1, 10),
        y_range=models.Range1d(1, 10),
        x_scale=models.LogScale() if log_x else models.LinearScale(),
        y_scale=models.LogScale() if log_y else models.LinearScale(),
        below=axes[:1],
        left=axes[1:],
        center=[
            models.Grid(axis=axis, dimension=i, grid_line_color="#858c9640")
            for i, axis in enumerate(axes)
        ],
        renderers=renderers,
        toolbar=models.Toolbar(
            tools=[hover, wheel, models.BoxZoomTool(name="box"), models.PanTool(name="pan")],
            active_scroll=wheel,
            active_drag=None,
        ),
    )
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


def _axis(log: bool) -> models.Axis:
    return (models.LogAxis if log else models.LinearAxis)(
        axis_line_color=None,
        major_tick_line_color=None,
        minor_tick_line_color=None,
        major_tick_out=0,
        axis_label_text_font_style="normal",
        major_label_policy=models.NoOverlap(min_distance=0),
    )


def _axis_data(axis: Axis) -> dict[str, Any]:
    ticks = log_ticks(axis) if axis.log and axis.ticks is None else axis.ticks
    return {
        "label": axis.label,
        "start": float(axis.low),
        "end": float(axis.high),
        "ticks": ticks is not None and [[float(at), text] for at, text in sorted(ticks.items())],
        "upright": axis.upright_labels,
        "log": axis.log,
        "named": axis.ticks is not None and not _are_numbers(axis.ticks),
    }


def _are_numbers(ticks: Mapping[float, str]) -> bool:
    """Whether ticks say where they stand, rather than name rows or columns."""
    return bool(ticks) and all(text.replace(",", "") == f"{at:.10g}" for at, text in ticks.items())


def _glyphs() -> dict[type[Mark], models.Glyph]:
    fill: dict[str, Any] = {"fill_color": "color", "fill_alpha": "alpha"}
    line: dict[str, Any] = {"line_color": "color", "line_alpha": "alpha"}
    return {
        Tiles: models.Rect(x="x", y="y", width=0.96, height=0.96, line_color=None, **fill),
        Area: models.Patches(xs="x", ys="y", line_color=None, **fill),
        Line: models.MultiLine(xs="x", ys="y", line_width="width", line_dash="dash", **line),
        Dots: models.Scatter(x="x", y="y", size="size", marker="marker", **fill, **line),
        Text: models.Text(
            x="x",
            y="y",
            text="text",
            text_align="align",
            x_offset="dx",
            y_offset="dy",
            text_baseline="middle",
        ),
    }


def _columns(kind: type[Mark], chart: Chart) -> dict[str, Any]:
    """Return a row for each line or area, and a row for each point of the other kinds."""
    columns: dict[str, list[Any]] = {name: [] for name in ("x", "y", *_STYLES[kind])}
    for mark in chart.of_kind(kind):
        x, y = map(_numbers, chart.place(mark))
        values = vars(mark) | {"x": x, "y": y} | _translated(mark)
        for name, column in columns.items():
            cell = values[name]
            if kind in (Line, Area):
                column.append(cell)
            else:
                column += [cell] * len(x) if np.isscalar(cell) else list(cell)
    return columns


def _numbers(values: Any) -> list[float | None]:
    """Return floats, with None for NaN, which JSON lacks."""
    return [None if v != v else v for v in np.asarray(values, dtype=float).tolist()]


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
