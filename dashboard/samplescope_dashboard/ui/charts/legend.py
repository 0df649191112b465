"""A chart's legend as HTML, which wraps on a phone and never covers the data."""

from html import escape

from samplescope.charts.marks import Area, Chart, Dots, Line, Mark, Tiles
from samplescope_dashboard.ui.charts.canvas import DASHES

_SHAPES = {
    "circle": "M10 6a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "square": "M10 2h8v8h-8z",
    "triangle": "M14 1l5 9h-10z",
    "inverted_triangle": "M14 11l5-9h-10z",
    "diamond": "M14 0l4.5 6l-4.5 6l-4.5-6z",
    "star": "M14 1l3 10l-8-6h10l-8 6z",
    "x": "M10 2l8 8M18 2l-8 8",
}


def legend(chart: Chart) -> str:
    """Return an entry for each label, drawn with all the marks that carry it."""
    swatches: dict[str, str] = {}
    for mark in chart.marks:
        if mark.label:
            swatches[mark.label] = swatches.get(mark.label, "") + _swatch(mark)
    entries = "".join(
        f'<li><svg width="28" height="12" aria-hidden="true">{swatch}</svg>{escape(label)}</li>'
        for label, swatch in swatches.items()
    )
    return f'<ul class="legend">{entries}</ul>'


def _swatch(mark: Mark) -> str:
    paint = f'fill="{mark.color}" stroke="{mark.color}" opacity="{max(mark.alpha, 0.25)}"'
    match mark:
        case Line():
            dashes = " ".join(map(str, DASHES[mark.dash]))
            stroke = f'stroke-width="{mark.width}" stroke-dasharray="{dashes}"'
            return f'<path d="M0 6h28" {paint} {stroke}/>'
        case Dots():
            return f'<path d="{_SHAPES[mark.marker]}" {paint}/>'
        case Area() | Tiles():
            return f'<rect x="4" y="1" width="20" height="10" {paint}/>'
    return ""
