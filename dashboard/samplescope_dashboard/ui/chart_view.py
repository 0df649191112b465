"""A chart on the page: title, figure, legend, and its numbers and image on request."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

import panel as pn
import param
from panel.custom import JSComponent

from samplescope.charts.spec import Chart
from samplescope.pilot.report import html_table
from samplescope_dashboard.sharing.files import image_bytes
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.canvas import Canvas
from samplescope_dashboard.ui.layout import stack
from samplescope_dashboard.ui.legend import legend
from samplescope_dashboard.ui.screen import Screen


class ChartFooter(JSComponent):
    """The legend and three small buttons, in one component since a page has many."""

    legend = param.String()
    numbers = param.String()
    subject = param.String()

    _esm = "chart_footer.js"
    _stylesheets: ClassVar[list[str]] = [html.STYLE]

    def __init__(self, on_click: Callable[[str], None]) -> None:
        super().__init__(margin=0, sizing_mode="stretch_width")  # type: ignore[no-untyped-call]
        self._on_click = on_click

    def _handle_msg(self, data: str) -> None:
        self._on_click(data)


class ChartView:
    """Shows one chart after another in the same place."""

    def __init__(self, screen: Screen, name: str, height: int, chart: Chart) -> None:
        self.chart, self.height = chart, height
        self.current = True
        """Whether the chart is on the page and matches the settings, and so is exported."""

        self._screen, self._name = screen, name
        self._canvas = Canvas(chart, height, name)
        self._figure = pn.pane.Bokeh(self._canvas.figure, sizing_mode="stretch_width", margin=0)
        self._title, self._footer = html.pane(), ChartFooter(self._click)
        self.view = stack(self._title, self._figure, self._footer, gap=0.2)
        self._label()
        screen.charts.append(self)

    def clear(self) -> None:
        """Leave the axes empty."""
        self.show(Chart(self.chart.x, self.chart.y, title=self.chart.title))

    def show(self, chart: Chart) -> None:
        """Replace the chart."""
        self.chart, self.current = chart, True
        if self._canvas.scales == (chart.x.log, chart.y.log):
            self._canvas.show(chart)
        else:
            self._canvas = Canvas(chart, self.height, self._name)
            self._figure.object = self._canvas.figure
        self._label()

    def _label(self) -> None:
        chart = self.chart
        self._title.object = html.tag("h3", chart.title)
        self._footer.param.update(
            legend=legend(chart),
            subject=chart.title or f"{chart.y.label} against {chart.x.label}",
            numbers=html_table(chart.table) if self._footer.numbers else "",
        )

    def _click(self, kind: str) -> None:
        if kind == "table":
            self._footer.numbers = "" if self._footer.numbers else html_table(self.chart.table)
        elif kind in ("svg", "png"):
            name = f"samplescope_{self._name.replace(' ', '_')}.{kind}"
            self._screen.download(name, partial(image_bytes, self.chart, kind))
