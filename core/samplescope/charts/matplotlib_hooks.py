"""What HoloViews has no option for, done to the Matplotlib figure."""

import textwrap
from typing import Any

import numpy as np

from samplescope.charts.marks import Area, Chart, Mark, Text, Tiles

POINTS_PER_PIXEL = 0.75


def finish_mark(chart: Chart, mark: Mark, plot: Any, element: Any) -> None:
    """Hide the minor ticks, which overprint the round ones, and enter a mark in the legend."""
    axes = plot.handles["axis"]
    axes.figure.set_layout_engine("constrained")  # which makes room for the legend
    # An overlay switches their labels on again after this, but leaves their colour.
    axes.tick_params(which="minor", length=0, labelsize=1, labelcolor="none")
    for name, axis in {"x": chart.x, "y": chart.y}.items():
        if len(axis.ticks or ()) > 20:
            axes.tick_params(name, labelsize=6)
    if isinstance(mark, Text):
        _place_texts(chart, mark, plot)
    elif mark.label:
        _add_to_legend(chart, mark, plot)


def _add_to_legend(chart: Chart, mark: Mark, plot: Any) -> None:
    """Keep a legend below the axes. HoloViews' own covers the data, and has one mark to a label."""
    from matplotlib.legend import Legend
    from matplotlib.patches import Patch
    from matplotlib.transforms import offset_copy

    axes, artist = plot.handles["axis"], plot.handles["artist"]
    entries = vars(axes).setdefault("legend_entries", {})
    is_filled = isinstance(mark, Area | Tiles)
    swatch = Patch(facecolor=mark.color, alpha=mark.alpha) if is_filled else artist
    entries.setdefault(without_mathtext(mark.label), {})[type(swatch)] = swatch
    for earlier in axes.findobj(lambda each: each.get_gid() == "legend"):
        earlier.remove()
    upright = (chart.x.ticks or {}).values() if chart.x.upright_labels else ()
    font = axes.xaxis.label.get_size()
    below = font * (3.2 + 0.55 * max(map(len, upright), default=0))
    legend = Legend(
        axes,
        [tuple(each.values()) for each in entries.values()],
        [textwrap.fill(label, 40) for label in entries],
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=offset_copy(axes.transAxes, axes.figure, 0, -below, "points"),
        ncols=2 if axes.figure.get_figwidth() > 6 else 1,
        fontsize=0.9 * font,
        frameon=False,
        markerscale=0.7,
        scatteryoffsets=[0.5],
    )
    axes.add_artist(legend).set(gid="legend", clip_on=False)


def _place_texts(chart: Chart, mark: Text, plot: Any) -> None:
    from matplotlib.transforms import offset_copy

    axes, (right, up) = plot.handles["axis"], POINTS_PER_PIXEL * np.array(mark.offset)
    for text in plot.handles["artist"]:
        x, y = text.get_position()
        text.set_parse_math(False)
        text.set_transform(offset_copy(axes.transData, axes.figure, right, up, "points"))
        text.set_visible(chart.x.low <= x <= chart.x.high and chart.y.low <= y <= chart.y.high)


def without_mathtext(text: str) -> str:
    """Escape the dollar signs between which Matplotlib would set a formula."""
    return text.replace("$", r"\$")
