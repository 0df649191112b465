"""A changing set of charts, side by side where there is room."""

from collections.abc import Mapping

from samplescope.charts.spec import Chart
from samplescope_dashboard.ui.chart_view import ChartView
from samplescope_dashboard.ui.layout import gallery
from samplescope_dashboard.ui.screen import Screen


class ChartGallery:
    """Keeps a view for each name, so that a chart that stays is updated and not rebuilt."""

    def __init__(
        self, screen: Screen, height: int, least_width: float = 19, **heights: int
    ) -> None:
        self._screen, self._height, self._heights = screen, height, heights
        self._views: dict[str, ChartView] = {}
        self.view = gallery(least=least_width)

    def show(self, charts: Mapping[str, Chart], height: int | None = None) -> None:
        """Show these charts and no others."""
        self._retire()
        for name, chart in charts.items():
            wanted = height or self._heights.get(name, self._height)
            if name in self._views:
                self._views[name].height = wanted
                self._views[name].show(chart)
            else:
                self._views[name] = ChartView(self._screen, name, wanted, chart)
        views = [self._views[name].view for name in charts]
        if views != self.view.objects:
            self.view.objects = views
        self._set_opacity("1")

    def fade(self) -> None:
        """Mark the charts as no longer matching the settings."""
        self._retire()
        self._set_opacity("0.15")

    def _retire(self) -> None:
        for view in self._views.values():
            view.current = False

    def _set_opacity(self, opacity: str) -> None:
        if self.view.styles.get("opacity") != opacity:
            self.view.styles = {**self.view.styles, "opacity": opacity}
