"""Draw a chart with Matplotlib, as SVG or PNG. No browser is needed."""

import io
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from samplescope.charts.marks import Area, Axis, Chart, Dots, Line, Mark, Text, Tiles, log_ticks

_MARKERS = {
    "circle": "o",
    "square": "s",
    "triangle": "^",
    "inverted_triangle": "v",
    "diamond": "D",
    "star": "*",
    "x": "x",
}
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a column named "$x$" stays text
    "svg.fonttype": "none",
    "svg.hashsalt": "samplescope",
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def to_image(chart: Chart, kind: str) -> bytes:
    """Return the chart as an "svg" or a "png" file."""
    with rc_context(_STYLE):
        figure = Figure(figsize=(7, 5), layout="constrained")
        axes = figure.add_subplot(title=chart.title)
        legend: dict[str, Any] = {}
        for mark in chart.marks:
            artist = _draw(axes, chart, mark)
            if mark.label and artist is not None:
                legend[mark.label] = (*legend.get(mark.label, ()), artist)
        _set_axis(axes, "x", chart.x)
        _set_axis(axes, "y", chart.y)
        axes.grid(alpha=0.25 * chart.grid)
        axes.set_axisbelow(True)
        if legend:
            figure.legend(
                list(legend.values()),
                list(legend),
                loc="outside lower center",
                ncols=2,
                frameon=False,
            )
        file = io.BytesIO()
        figure.savefig(file, format=kind, dpi=130, metadata={"Date": None} if kind == "svg" else {})
    return file.getvalue()


def _set_axis(axes: Axes, name: str, axis: Axis) -> None:
    axes.set(**{f"{name}scale": "log" if axis.log else "linear", f"{name}label": axis.label})
    ticks = log_ticks(axis) if axis.log and axis.ticks is None else axis.ticks
    if ticks is not None:
        turn = {"rotation": 90} if axis.upright_labels else {}
        size = {"fontsize": 6} if len(ticks) > 20 else {}
        getattr(axes, f"set_{name}ticks")(list(ticks), list(ticks.values()), **turn, **size)
        getattr(axes, f"set_{name}ticks")([], minor=True)
    axes.set(**{f"{name}lim": (axis.low, axis.high)})


def _draw(axes: Axes, chart: Chart, mark: Mark) -> Any:
    x, y = chart.place(mark)
    paint: dict[str, Any] = {"color": mark.color, "alpha": mark.alpha}
    match mark:
        case Line():
            return axes.plot(x, y, linestyle=mark.dash, linewidth=0.75 * mark.width, **paint)[0]
        case Area() if len(x):
            return axes.fill(x, y, linewidth=0, **paint)[0]
        case Dots():
            shape = _MARKERS[mark.marker]
            return axes.plot(x, y, marker=shape, markersize=0.65 * mark.size, ls="", **paint)[0]
        case Tiles():
            corners = 0.48 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
            squares = list(np.column_stack([x, y])[:, None] + corners)
            colors = [(*to_rgb(mark.color), shade) for shade in np.ravel(mark.shade)]
            axes.add_collection(PolyCollection(squares, facecolors=colors))
            return Patch(**paint)
        case Text():
            place: dict[str, Any] = {
                "textcoords": "offset points",
                "ha": mark.align,
                "va": "center",
            }
            offset = 0.75 * mark.offset[0], 0.75 * mark.offset[1]
            for text, *point in zip(mark.text, x, y, strict=True):
                axes.annotate(text, (point[0], point[1]), offset, fontsize=8, **place)
    return None
