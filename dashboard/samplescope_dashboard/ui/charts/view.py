"""A chart on the page: title, figure, legend, and its numbers and image on request."""

import json
from functools import partial
from typing import Any

from samplescope.charts.images import to_image
from samplescope.charts.marks import Chart
from samplescope.planning.report import render
from samplescope_dashboard.ui.charts.canvas import chart_data, figure_json
from samplescope_dashboard.ui.charts.legend import legend
from samplescope_dashboard.ui.latest import download
from samplescope_dashboard.ui.parts import Part
from samplescope_dashboard.ui.screen import Screen


class ChartView(Part):
    """Shows one chart after another in the same place."""

    kind = "chart"
    shown = ("name", "height", "chart", "table_open")

    def __init__(self, screen: Screen, name: str, height: int, chart: Chart) -> None:
        super().__init__("chart")
        self._screen, self.name, self.height = screen, name, height
        self.table_open = False
        self._encoded: tuple[tuple[Chart, bool], dict[str, str]] | None = None
        self.show(chart)
        screen.charts.append(self)

    def clear(self) -> None:
        """Leave the axes empty."""
        self.show(Chart(self.chart.x, self.chart.y, title=self.chart.title))

    def show(self, chart: Chart) -> None:
        """Replace the chart."""
        self.chart: Chart = chart
        self.current = True
        """Whether the chart is on the page and matches the settings, and so is exported."""

    def exported(self) -> Chart:
        """Return the chart for a file, which has no headline or progress bar beside it."""
        # A later part may lie inside an earlier one.
        owners = (source for source in reversed(self._screen.sources) if source.draws(self))
        return next((each.for_export(self.chart) for each in owners), self.chart)

    def state(self) -> dict[str, Any]:
        key = self.chart, self.table_open
        if self._encoded is None or self._encoded[0] != key:
            self._encoded = key, _encode(*key)
        return super().state() | self._encoded[1]

    def receive(self, message: str) -> None:
        if message == "table":
            self.table_open = not self.table_open
        elif message in ("svg", "png"):
            name = f"samplescope_{self.name.replace(' ', '_')}.{message}"
            download(self._screen, name, partial(to_image, self.exported(), message))


def _encode(chart: Chart, with_table: bool) -> dict[str, str]:
    return {
        "title": chart.title,
        "subject": chart.title or f"{chart.y.label} against {chart.x.label}",
        "legend": legend(chart),
        "figure": figure_json(chart.x.log, chart.y.log),
        "chart": json.dumps(chart_data(chart)),
        "numbers": render("table.html", table=chart.table) if with_table else "",
    }
