"""Plots as image files. No browser is needed."""

import io
import textwrap
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from samplescope.charts.marks import Chart
from samplescope.engine.storage.whole_file import whole_file
from samplescope.errors import SettingError
from samplescope.settings.validation import number, short_repr
from samplescope.settings.words import sentences

KINDS = ("pdf", "svg", "png")
USUAL_SIZE = (7.0, 5.0)
_STYLE: dict[Any, Any] = {
    "text.parse_math": True,  # which is what reads an escaped dollar sign
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.fonttype": "none",
    "svg.hashsalt": "samplescope",
    "axes.axisbelow": True,
    "grid.alpha": 0.25,
}


def save_plot(plot: Any, path: str | PathLike[str], size: tuple[float, float] = USUAL_SIZE) -> None:
    """Write a plot as a PDF, SVG or PNG file of an exact size, in place of any of that name.

    Parameters
    ----------
    plot
        What a result's `plot()` returns, with any curves of your own laid over it.
    path
        The file, whose ending says its kind.
    size
        Its width and height in inches. A journal's column is about 3.5 wide.

    Returns
    -------
    None

    Examples
    --------
    >>> result = ss.sweep(ss.DiscreteStudy(), n=[10, 100, 1000], trials=20)
    >>> ss.save_plot(result.plot(), "error.pdf", size=(3.5, 3))
    >>> b"/MediaBox [ 0 0 252 216 ]" in open("error.pdf", "rb").read()
    True
    """
    if not hasattr(plot, "dimensions"):
        raise SettingError(f"save_plot takes what plot() returns; got {short_repr(plot)}.")
    if (kind := Path(path).suffix[1:].lower()) not in KINDS:
        raise SettingError(f"A plot's name must end in .pdf, .svg or .png; got {path}.")
    content = _drawn(plot, kind, checked_size(size))
    with whole_file(Path(path).expanduser(), replace=True) as draft:
        draft.write_bytes(content)


def checked_size(size: Any) -> tuple[float, float]:
    """Return a width and a height in inches, or say what is wrong with them."""
    if np.shape(size) != (2,):
        raise SettingError(f"A plot's size is a width and a height in inches; got {size!r}.")
    return number("The width in inches", size[0], 2, 40), number("The height", size[1], 2, 40)


def to_image(chart: Chart, kind: str, size: tuple[float, float] = USUAL_SIZE) -> bytes:
    """Return the chart as a file of one of the `KINDS`, saying what its run left undone."""
    # Imported late, so that a server can hand this function to a worker without loading them.
    from samplescope.charts.plots import overlay  # isort: skip
    import holoviews.plotting.mpl  # noqa: F401

    title = sentences(chart.title, chart.unfinished)
    return _drawn(overlay(replace(chart, title=title), ["matplotlib"]), kind, size)


def _drawn(plot: Any, kind: str, size: tuple[float, float]) -> bytes:
    import holoviews as hv
    import matplotlib
    from holoviews.plotting.mpl import MPLRenderer
    from matplotlib.figure import Figure

    renderer, font = MPLRenderer.instance(), 10 if size[0] > 5 else 7
    renderer.notebook_context = True  # or else it turns off pyplot's interactive mode
    with matplotlib.rc_context(_STYLE | {"font.size": font}):
        figure = Figure(figsize=size, layout="constrained")
        panels = list(plot) if isinstance(plot, hv.Layout) else [plot]
        column = figure.subplots(len(panels), squeeze=False).flat
        for panel, axes in zip(panels, column, strict=True):
            renderer.get_plot(panel, fig=figure, axis=axes)
            axes.title.set_text(textwrap.fill(axes.get_title(), int(95 * size[0] / font)))
        file, dpi = io.BytesIO(), 130 * USUAL_SIZE[0] / min(size[0], USUAL_SIZE[0])
        figure.savefig(file, format=kind, dpi=dpi, metadata={"Date": None} if kind == "svg" else {})
    return file.getvalue()


def inline_svg(chart: Chart) -> str:
    """Return the chart as an element of an HTML page."""
    image = to_image(chart, "svg").decode()
    return image[image.index("<svg") :]
