"""What HoloViews has no option for, done to the Bokeh figure. A user's own options come first."""

import math
from typing import Any

from bokeh.core.properties import value
from bokeh.models import FixedTicker, HoverTool, LogTicker, LogTickFormatter

from samplescope.charts.marks import Axis, Chart, Dots, Line, Mark, Text, Tiles, log_ticks

WIDTH, HEIGHT, LEGEND_ROW = 640, 420, 28  # pixels
HOVER = '<div style="white-space: pre-line; font-size: 13px">@hover</div>'


def legend_shape(chart: Chart) -> tuple[int, int]:
    """Return the rows and columns of a legend about 70 letters wide, swatches included."""
    labels = {mark.label for mark in chart.marks} - {""}
    columns = max(1, min(len(labels), 70 // (6 + max(map(len, labels), default=0))))
    return math.ceil(len(labels) / columns), columns


def finish_figure(chart: Chart, plot: Any, _: Any) -> None:
    """Size the figure and number its log axes. The first element to call this does it for all."""
    figure = plot.state
    if "samplescope" in figure.tags:
        return
    figure.tags.append("samplescope")
    # As options, a width and a height would make HoloViews refuse `responsive=True`.
    layers = (layer for some in plot.stream_sources.values() for layer in some)
    chosen = {name for each in layers for name in each.opts.get("plot", backend="bokeh").kwargs}
    height = HEIGHT + LEGEND_ROW * legend_shape(chart)[0]
    for name, pixels in {"width": WIDTH, "height": height}.items():
        if name not in chosen and getattr(figure, name) == plot.param[name].default:
            setattr(figure, name, pixels)
    if figure.sizing_mode in ("stretch_both", "stretch_height") and figure.min_height is None:
        figure.min_height = height  # a notebook's cell has no height to fill

    for span, axis, grid in [
        (figure.x_range, figure.xaxis[0], figure.xgrid),
        (figure.y_range, figure.yaxis[0], figure.ygrid),
    ]:
        # Ranges are linked by their tags, and a log axis linked to a linear one can reach 0.
        span.tags = []
        if isinstance(axis.ticker, LogTicker) and min(span.start, span.end) > 0:
            ticks = log_ticks(Axis("", *sorted([span.start, span.end])))
            axis.ticker = grid.ticker = FixedTicker(ticks=list(ticks))
            if isinstance(axis.formatter, LogTickFormatter):
                axis.major_label_overrides = ticks


def finish_mark(chart: Chart, mark: Mark, plot: Any, element: Any) -> None:
    """Move a text, keep a line that falls to 0 on a log axis, or add to the one hover tool."""
    source, renderer = plot.handles["source"], plot.handles["glyph_renderer"]
    for legend in plot.state.legend:  # an overlay ignores its elements' `legend_opts`
        legend.update(border_line_color=None, margin=0, padding=0, spacing=8)
        for item in legend.items if "$" in mark.label else ():
            if renderer in item.renderers:
                item.label = value(mark.label)  # without the escapes that Matplotlib needs
    match mark:
        case Text():
            renderer.glyph.update(x_offset=mark.offset[0], y_offset=-mark.offset[1])
        case Line() if plot.logy and not plot.invert_axes:
            source.data[renderer.glyph.y] = chart.y.drawable(source.data[renderer.glyph.y])
        case Dots() | Tiles() if len(mark.hover):
            # HoloViews gives an HTML tooltip to only the first element of an overlay.
            source.data["hover"] = element.dimension_values(element.vdims[-1])
            if not (tool := plot.state.select_one({"name": "marks' hover"})):
                tool = HoverTool(name="marks' hover", tooltips=HOVER, renderers=[])
                plot.state.add_tools(tool)
            tool.renderers = list(dict.fromkeys([*tool.renderers, renderer]))
