"""A chart on the page: title, figure, legend, and its numbers and image on request."""

import json
from collections.abc import Callable
from functools import partial
from typing import ClassVar

import param
from panel.custom import JSComponent

from samplescope.charts.spec import Chart
from samplescope.pilot.report import html_table
from samplescope_dashboard.sharing.files import image_bytes
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.canvas import chart_data, figure_json
from samplescope_dashboard.ui.legend import legend
from samplescope_dashboard.ui.screen import Screen


class ChartComponent(JSComponent):
    """What the browser needs of a chart."""

    figure = param.String(doc="The empty Bokeh figure, as JSON.")
    content = param.String(doc="The words, axes and data to put in it, as JSON.")
    numbers = param.String(doc="The table's markup while it is open.")

    _esm = "chart.js"
    _stylesheets: ClassVar[list[str]] = [html.STYLE]

    def __init__(self, on_click: Callable[[str], None]) -> None:
        super().__init__(margin=0, sizing_mode="stretch_width")  # type: ignore[no-untyped-call]
        self._on_click = on_click

    def _handle_msg(self, data: str) -> None:
        self._on_click(data)


class ChartView:
    """Shows one chart after another in the same place."""

    def __init__(self, screen: Screen, name: str, height: int, chart: Chart) -> None:
        self.height = height
        self.current = True
        """Whether the chart is on the page and matches the settings, and so is exported."""

        self._screen, self._name = screen, name
        self.view = ChartComponent(self._click)
        self.show(chart)
        screen.charts.append(self)

    def clear(self) -> None:
        """Leave the axes empty."""
        self.show(Chart(self.chart.x, self.chart.y, title=self.chart.title))

    def show(self, chart: Chart) -> None:
        """Replace the chart."""
        self.chart: Chart = chart
        self.current = True
        frame = {
            "name": self._name,
            "height": self.height,
            "title": chart.title,
            "subject": chart.title or f"{chart.y.label} against {chart.x.label}",
            "legend": legend(chart),
        }
        self.view.param.update(
            figure=figure_json(chart.x.log, chart.y.log),
            content=json.dumps(frame | chart_data(chart)),
            numbers=html_table(chart.table) if self.view.numbers else "",
        )

    def _click(self, kind: str) -> None:
        if kind == "table":
            self.view.numbers = "" if self.view.numbers else html_table(self.chart.table)
        elif kind in ("svg", "png"):
            name = f"samplescope_{self._name.replace(' ', '_')}.{kind}"
            self._screen.download(name, partial(image_bytes, self.chart, kind))
