"""From charts to what a result's `plot` returns. The plotting libraries are loaded only now."""

from typing import Any

from samplescope.charts.marks import Chart


def plot(*charts: Chart) -> Any:
    """Return a HoloViews overlay, or a column of them, that shows itself in a notebook."""
    import holoviews as hv

    from samplescope.charts.plots import to_holoviews

    overlays = [to_holoviews(chart) for chart in charts]
    return overlays[0] if len(overlays) == 1 else hv.Layout(overlays).cols(1)
