"""A Bokeh figure that shows any chart by changing its sources, at a millisecond or two a time."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from bokeh import models
from bokeh.core.properties import value

from samplescope.charts.spec import (
    GREY,
    Area,
    Axis,
    Chart,
    Dots,
    Line,
    Mark,
    Text,
    Tiles,
    log_ticks,
)

DASHES = {"solid": [], "dashed": [8, 5], "dotted": [2, 4], "dashdot": [9, 4, 2, 4]}
_FOLLOW_INK = "text.setv({text_color: {value: cb_obj.axis_label_text_color}}, {sync: false})"
_HOVER = '<div style="white-space: pre-line; font-size: 13px">@hover</div>'


class Canvas:
    """A figure with one renderer for each kind of mark. Its scales are fixed when it is made."""

    def __init__(self, chart: Chart, height: int, name: str) -> None:
        self.scales = chart.x.log, chart.y.log
        self._name = name
        self._sources: dict[type[Mark], models.ColumnDataSource] = {}
        self._axes = [kind() for kind in (_axis_kind(chart.x), _axis_kind(chart.y))]
        self._shown: list[Axis | None] = [None, None]
        glyphs = _glyphs()
        self.figure = models.Plot(
            name=name,
            height=height,
            sizing_mode="stretch_width",
            toolbar_location=None,
            outline_line_color=None,
            background_fill_color=None,
            border_fill_color=None,
            min_border_right=14,
            x_range=models.Range1d(),
            y_range=models.Range1d(),
            x_scale=models.LogScale() if chart.x.log else models.LinearScale(),
            y_scale=models.LogScale() if chart.y.log else models.LinearScale(),
            below=self._axes[:1],
            left=self._axes[1:],
            center=[models.Grid(axis=axis, dimension=i) for i, axis in enumerate(self._axes)],
            renderers=[self._renderer(kind, glyph) for kind, glyph in glyphs.items()],
        )
        hoverable = [r for r in self.figure.renderers if "hover" in r.data_source.data]
        self.figure.add_tools(models.HoverTool(tooltips=_HOVER, renderers=hoverable, limit=2))
        # The page's theme recolours axis labels in the browser; text on the plot follows them.
        follow = models.CustomJS(args={"text": glyphs[Text]}, code=_FOLLOW_INK)
        self._axes[0].js_on_change("axis_label_text_color", follow)
        self.show(chart)

    def show(self, chart: Chart) -> None:
        """Draw a chart that has this figure's scales."""
        spans = self.figure.x_range, self.figure.y_range
        for i, axis in enumerate((chart.x, chart.y)):
            if axis != self._shown[i]:
                _set_axis(self._axes[i], spans[i], axis)
                self._shown[i] = axis
        for grid in self.figure.center:
            grid.visible = chart.grid
        for kind, source in self._sources.items():
            marks = chart.of_kind(kind)
            if marks or len(source.data["x"]):
                source.data = _columns(kind, marks, chart)

    def _renderer(self, kind: type[Mark], glyph: models.Glyph) -> models.GlyphRenderer:
        blank = Chart(Axis("", 0, 1), Axis("", 0, 1))
        source = models.ColumnDataSource(_columns(kind, [], blank), syncable=False)
        source.name = f"{self._name} {kind.__name__.lower()}"
        self._sources[kind] = source
        return models.GlyphRenderer(data_source=source, glyph=glyph)


def _axis_kind(axis: Axis) -> Any:
    return models.LogAxis if axis.log else models.LinearAxis


def _set_axis(model: models.Axis, span: Any, axis: Axis) -> None:
    span.update(start=axis.low, end=axis.high)
    ticks = log_ticks(axis) if axis.log and axis.ticks is None else axis.ticks
    if ticks is None:
        if isinstance(model.ticker, models.FixedTicker):
            model.ticker = models.BasicTicker()
    elif isinstance(model.ticker, models.FixedTicker):
        model.ticker.ticks = list(ticks)
    else:
        model.ticker = models.FixedTicker(ticks=list(ticks))
    model.update(
        axis_label=axis.label,
        major_label_overrides=dict(ticks or {}),
        major_label_orientation="vertical" if axis.upright_labels else "horizontal",
    )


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
            text_color=GREY,
            text_align="align",
            x_offset="dx",
            y_offset="dy",
            text_baseline="middle",
            text_font=value("Roboto, sans-serif"),
            text_font_size=value("0.82rem"),
        ),
    }


_STYLES: Mapping[type[Mark], Sequence[str]] = {
    Area: ("color", "alpha"),
    Line: ("color", "alpha", "width", "dash", "label"),
    Dots: ("color", "alpha", "size", "marker", "hover"),
    Tiles: ("color", "alpha", "hover"),
    Text: ("text", "align", "dx", "dy"),
}


def _columns(kind: type[Mark], marks: Sequence[Mark], chart: Chart) -> dict[str, Any]:
    """Return a row for each line or area, and a row for each point of the other kinds."""
    columns: dict[str, list[Any]] = {name: [] for name in ("x", "y", *_STYLES[kind])}
    for mark in marks:
        x, y = chart.place(mark)
        values = vars(mark) | {"x": x.tolist(), "y": y.tolist()} | _translated(mark)
        for name, column in columns.items():
            cell = values[name]
            if kind in (Line, Area):
                column.append(cell)
            else:
                column += [cell] * len(x) if np.isscalar(cell) else list(cell)
    return columns


def _translated(mark: Mark) -> dict[str, Any]:
    match mark:
        case Line():
            return {"dash": DASHES[mark.dash]}
        case Dots():
            return {"hover": mark.hover or mark.label}
        case Tiles():
            return {"alpha": np.asarray(mark.shade).tolist()}
        case Text():
            return {"dx": mark.offset[0], "dy": -mark.offset[1]}
    return {}
