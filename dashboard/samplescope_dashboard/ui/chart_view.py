"""A chart on the page: title, figure and legend."""

import panel as pn

from samplescope.charts.spec import Axis, Chart
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.canvas import Canvas
from samplescope_dashboard.ui.layout import stack
from samplescope_dashboard.ui.legend import legend

BLANK = Chart(Axis("", 0, 1, ticks={}), Axis("", 0, 1, ticks={}))


class ChartView:
    """Shows one chart after another in the same place."""

    def __init__(self, name: str, height: int, chart: Chart = BLANK) -> None:
        self.chart = chart
        self._name, self.height = name, height
        self._canvas = Canvas(chart, height, name)
        self._figure = pn.pane.Bokeh(self._canvas.figure, sizing_mode="stretch_width", margin=0)
        self._title = html.pane(html.tag("h3", chart.title))
        self._legend = html.pane(legend(chart))
        self.view = stack(self._title, self._figure, self._legend, gap=0.2)

    def clear(self) -> None:
        """Leave the axes empty."""
        self.show(Chart(self.chart.x, self.chart.y, title=self.chart.title))

    def show(self, chart: Chart) -> None:
        """Replace the chart."""
        self.chart = chart
        if self._canvas.scales == (chart.x.log, chart.y.log):
            self._canvas.show(chart)
        else:
            self._canvas = Canvas(chart, self.height, self._name)
            self._figure.object = self._canvas.figure
        self._title.object = html.tag("h3", chart.title)
        self._legend.object = legend(chart)
