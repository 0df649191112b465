"""A chart as HoloViews elements, which Bokeh and Matplotlib then draw.

Options go on the elements, since `*` makes a new overlay and drops those of the old one.
"""

import textwrap
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh  # before Matplotlib's: the first backend loaded becomes current
import numpy as np

from samplescope.charts import bokeh_hooks, matplotlib_hooks
from samplescope.charts.marks import Area, Axis, Chart, Dots, Line, Mark, Text, Tiles, without_tex
from samplescope.charts.matplotlib_hooks import POINTS_PER_PIXEL, without_mathtext
from samplescope.charts.notebook import show_in_notebooks

_MATPLOTLIB_MARKERS = {
    "circle": "o",
    "square": "s",
    "triangle": "^",
    "inverted_triangle": "v",
    "diamond": "d",
    "star": "*",
    "x": "x",
}

Options = dict[str, Any]


def to_holoviews(chart: Chart) -> Any:
    """Return an overlay that shows itself in a notebook, and that `hv.save` writes."""
    from holoviews.plotting import mpl  # noqa: F401  # late, since the page has no use for it

    current = hv.Store.current_backend
    show_in_notebooks()
    hv.Store.set_current_backend(current)
    return overlay(chart, ["bokeh", "matplotlib"])


def overlay(chart: Chart, backends: Iterable[str]) -> Any:
    """Return an element for each mark, with its options for each of the backends."""
    marks = [mark for mark in chart.marks if np.size(mark.x) or mark.label] or [Line([], [])]
    marks.sort(key=lambda mark: not isinstance(mark, Area | Tiles))  # no band covers a line
    columns = dimensions(chart)
    elements = [element(chart, mark, columns) for mark in marks]
    for backend in backends:
        style = _bokeh_style if backend == "bokeh" else _matplotlib_style
        shared = _shared_options(chart, backend)
        for mark, each in zip(marks, elements, strict=True):
            shading = {"alpha": hv.dim(each.vdims[0])} if isinstance(mark, Tiles) else {}
            each.opts(backend=backend, **shared | style(chart, mark) | shading)
    return hv.Overlay(elements)


def element(chart: Chart, mark: Mark, columns: Sequence[Any]) -> Any:
    """Return a mark's numbers as an element with no options."""
    x, y, hover, text, shade, x_end, y_end = columns
    xs, ys = np.asarray(mark.x, dtype=float), np.asarray(mark.y, dtype=float)
    notes = list(getattr(mark, "hover", ())) or [mark.label] * len(xs)
    # Matplotlib's backend would take a label that names a column for that column's values.
    label = without_mathtext(f"{mark.label} " if mark.label in columns else mark.label)
    match mark:
        case Area():
            return hv.Polygons([chart.place(mark)] if len(xs) else [], [x, y], label=label)
        case Dots():
            return hv.Scatter((xs, ys, notes), x, [y, hover], label=label)
        case Tiles():
            half = Tiles.HALF_SIDE
            data = xs - half, ys - half, xs + half, ys + half, np.asarray(mark.shade), notes
            return hv.Rectangles(data, [x, y, x_end, y_end], [shade, hover], label=label)
        case Text():
            return hv.Labels((xs, ys, list(mark.text)), [x, y], text)
    return hv.Curve((xs, ys), x, y, label=label)


def dimensions(chart: Chart) -> list[Any]:
    """Return the two axes, then the other columns. No two may share a name or a label."""
    taken: set[str] = set()

    def dimension(name: str, label: str = "", **params: Any) -> Any:
        while name in taken:
            name += "_"
        label = name if not label or label in taken else label
        taken.update([name, label])
        return hv.Dimension(name, label=label, **params)

    def along(axis: Axis, side: str) -> Any:
        values = np.concatenate([[], *(getattr(mark, side) for mark in chart.marks)])
        values = np.unique(values[~np.isnan(values)])
        # A soft range widens for a user's curve, but would also follow a 0 down a log axis.
        soft = len(values) > 1 and axis.low <= values[0] and values[-1] <= axis.high
        span = {"soft_range" if soft else "range": (axis.low, axis.high)}
        return dimension(axis.name or side, axis.label, **span)

    x, y = along(chart.x, "x"), along(chart.y, "y")
    return [x, y, *map(dimension, ["hover", "text", "shade", f"{x.name}_end", f"{y.name}_end"])]


def _shared_options(chart: Chart, backend: str) -> Options:
    plain = without_tex if backend == "bokeh" else without_mathtext
    title = chart.title if backend == "bokeh" else textwrap.fill(chart.title, 36)
    title = plain(title).replace("{", "{{").replace("}", "}}")  # it goes through str.format
    options: Options = {"title": title, "show_grid": chart.grid, "axiswise": True}
    for name, axis in {"x": chart.x, "y": chart.y}.items():
        options[f"log{name}"] = axis.log
        options[f"{name}label"] = plain(axis.label)
        options[f"{name}rotation"] = 90 if axis.upright_labels else 0
        # For Bokeh, a hook numbers a log axis once the user has had a say in its range and scale.
        if ticks := axis.ticks if backend == "bokeh" else axis.numbered_ticks:
            options[f"{name}ticks"] = [(at, plain(text)) for at, text in ticks.items()]
        elif ticks is not None:
            options[f"{name}axis"] = None
    return options


def _bokeh_style(chart: Chart, mark: Mark) -> Options:
    hooks = [
        partial(bokeh_hooks.finish_figure, chart),
        partial(bokeh_hooks.finish_mark, chart, mark),
    ]
    # Unless each element asks for the legend, an overlay of more than 25 has none.
    options: Options = {"hooks": hooks, "show_legend": True}
    paint = {"color": mark.color, "alpha": mark.alpha}
    if isinstance(mark, Line):
        return options | paint | {"line_dash": mark.dash, "line_width": mark.width}
    if isinstance(mark, Text):
        return options | {"text_align": mark.align, "text_font_size": "9pt", "text_color": "black"}
    _, columns = bokeh_hooks.legend_shape(chart)
    options |= paint | {"legend_position": "bottom", "legend_cols": columns}
    if isinstance(mark, Dots):
        return options | {"marker": mark.marker, "size": mark.size}
    return options | {"line_width": 0}


def _matplotlib_style(chart: Chart, mark: Mark) -> Options:
    hooks = [partial(matplotlib_hooks.finish_mark, chart, mark)]
    options: Options = {"hooks": hooks, "show_legend": False, "aspect": "auto"}
    paint = options | {"color": mark.color, "alpha": mark.alpha}
    match mark:
        case Line():
            return paint | {"linestyle": mark.dash, "linewidth": POINTS_PER_PIXEL * mark.width}
        case Dots():
            return paint | {
                "marker": _MATPLOTLIB_MARKERS[mark.marker],
                "s": (POINTS_PER_PIXEL * mark.size) ** 2,
                "edgecolors": None if mark.marker == "x" else "none",  # or else Matplotlib warns
            }
        case Text():
            return options | {"horizontalalignment": mark.align, "size": 8, "color": "black"}
    return paint | {"facecolor": mark.color, "linewidth": 0}
