"""A chart as an image file. No browser is needed."""

import io
import textwrap
from dataclasses import replace
from typing import Any

from samplescope.charts.marks import Chart

_STYLE: dict[Any, Any] = {
    "text.parse_math": True,  # which is what reads an escaped dollar sign
    "svg.fonttype": "none",
    "svg.hashsalt": "samplescope",
    "axes.axisbelow": True,
    "grid.alpha": 0.25,
}


def to_image(chart: Chart, kind: str) -> bytes:
    """Return the chart as an "svg", "png" or "pdf" file, saying what its run left undone."""
    # Imported late, so that a server can hand this function to a worker without loading them.
    from samplescope.charts.plots import overlay  # isort: skip
    import matplotlib
    from holoviews.plotting.mpl import MPLRenderer
    from matplotlib.figure import Figure

    lines = [*textwrap.wrap(chart.title, 65), *textwrap.wrap(chart.unfinished, 65)]
    elements = overlay(replace(chart, title="\n".join(lines)), ["matplotlib"])
    elements.opts(backend="matplotlib", show_legend=False)
    renderer = MPLRenderer.instance()
    renderer.notebook_context = True  # or else it turns off pyplot's interactive mode
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(7, 5), layout="constrained")
        axes = figure.add_subplot()
        _add_legend(renderer.get_plot(elements, fig=figure, axis=axes))
        axes.set_aspect("auto")
        axes.minorticks_off()
        for drawn, axis in [(axes.xaxis, chart.x), (axes.yaxis, chart.y)]:
            if len(axis.ticks or ()) > 20:
                drawn.set_tick_params(labelsize=6)
        file = io.BytesIO()
        figure.savefig(file, format=kind, dpi=130, metadata={"Date": None} if kind == "svg" else {})
    return file.getvalue()


def _add_legend(plot: Any) -> None:
    """Draw each label with a mark of each kind; HoloViews' legend takes only the first."""
    from matplotlib.collections import PatchCollection
    from matplotlib.patches import Patch

    entries: dict[str, dict[type, Any]] = {}
    for layer in plot.subplots.values():
        if label := textwrap.fill(layer.current_frame.label, 36):
            artist, style = layer.handles["artist"], layer.style.kwargs
            if isinstance(artist, PatchCollection):
                alpha = style["alpha"] if isinstance(style["alpha"], float) else 1  # or shades
                artist = Patch(facecolor=style["facecolor"], alpha=alpha)
            entries.setdefault(label, {})[type(artist)] = artist
    if entries:
        handles = [tuple(each.values()) for each in entries.values()]
        look = {"ncols": 2, "frameon": False, "scatteryoffsets": [0.5]}
        plot.state.legend(handles, list(entries), loc="outside lower center", **look)
