"""A changing set of charts, side by side where there is room."""

from collections.abc import Mapping

from samplescope.charts.marks import Chart
from samplescope_dashboard.ui.charts.view import ChartView
from samplescope_dashboard.ui.parts import Box
from samplescope_dashboard.ui.screen import Screen


class ChartGallery(Box):
    """Keeps a view for each name, so that a chart that stays is updated and not rebuilt."""

    def __init__(self, screen: Screen, height: int, css: str = "") -> None:
        self._screen, self._height = screen, height
        self._views: dict[str, ChartView] = {}
        super().__init__(css=f"gallery {css}")

    def show(self, charts: Mapping[str, Chart], heights: Mapping[str, int] | None = None) -> None:
        """Show these charts and no others, each at the usual height unless it is given one."""
        self._retire()
        for name, chart in charts.items():
            wanted = (heights or {}).get(name, self._height)
            if name in self._views:
                self._views[name].height = wanted
                self._views[name].show(chart)
            else:
                self._views[name] = ChartView(self._screen, name, wanted, chart)
        self.children, self.faded = [self._views[name] for name in charts], False

    def fade(self) -> None:
        """Mark the charts as no longer matching the settings."""
        self._retire()
        self.faded = True

    def _retire(self) -> None:
        for view in self._views.values():
            view.current = False
