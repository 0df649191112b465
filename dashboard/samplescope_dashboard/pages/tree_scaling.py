"""How the n needed grows with the number of nodes."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from samplescope.charts.marks import BLUE, ORANGE, Axis, Chart, Dots, Line, Mark, band
from samplescope.families.networks.study import NetworkStudy
from samplescope.planning.plans.answer import Plan
from samplescope.planning.plans.grid import PlanGrid
from samplescope_dashboard.explorer.live.grid import GridRequest, GridSource
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.charts.view import ChartView
from samplescope_dashboard.ui.parts import Box, Markup
from samplescope_dashboard.ui.screen import Screen

NODES = (8, 16, 32, 64, 128)
STUDY = NetworkStudy(network="tree", estimators=["lasso"], edge_rule="threshold", threshold=1 / 6)
TEXT = (
    "On random trees the structural conditions hold, and the theorem says that the n needed grows "
    "as the logarithm of the number of nodes, with a constant too large to use. Each point is the "
    "simulated n at which the lasso, with its threshold at β/2, recovers the whole tree half the "
    "time. On this axis a logarithm is a straight line."
)
FIXED = "This experiment is fixed: it ignores the page's controls, and any uploaded network."


class TreeScaling(GridSource):
    """A plan for each size of tree."""

    title = "Tree scaling"

    def __init__(self, screen: Screen) -> None:
        super().__init__(screen)
        self._chart = ChartView(screen, "scaling", 320, scaling_chart({}))
        text = Markup(html.paragraphs([FIXED, TEXT], "prose"))
        self.sentences = [f"{self.title}. {FIXED} {TEXT}", repr(STUDY)]
        self.layout = Box(text, self.notice, self._chart, self.progress)

    def request(self) -> GridRequest:
        return GridRequest(STUDY, {"success_rate": 0.5}, {"nodes": list(NODES)}, precision=0.08)

    def show(self, grid: PlanGrid) -> None:
        plans = zip(NODES, grid.plans, strict=True)
        self._chart.show(scaling_chart({nodes: plan for nodes, plan in plans if plan}))

    def clear(self) -> None:
        self._chart.clear()


def scaling_chart(plans: Mapping[int, Plan]) -> Chart:
    """Draw the n needed against the number of nodes, with the best-fitting log law."""
    rows = [(nodes, p.n, *p.interval, p.trials) for nodes, p in plans.items() if p.interval]
    table = pd.DataFrame(rows, columns=["nodes", "n", "low", "high", "trials"])
    hover = [f"{nodes} nodes: {plans[nodes]}" for nodes in table["nodes"]]
    label = "Simulated, with its 95% interval"
    marks: list[Mark] = [
        band(table["nodes"], table["low"], table["high"], BLUE, 0.2, label),
        Dots(table["nodes"], table["n"], BLUE, label, size=9, hover=hover),
    ]
    if len(table) > 2:
        slope, offset = np.polyfit(np.log(table["nodes"]), table["n"], 1)
        law = f"Log law, fitted: n = {slope:.0f} ln(nodes) + {offset:.0f}".replace("+ -", "− ")
        marks.append(Line(NODES, slope * np.log(NODES) + offset, ORANGE, law))
    across = Axis("Nodes", 6.5, 160, log=True, ticks={nodes: str(nodes) for nodes in NODES})
    return Chart(across, Axis("Samples needed", 0, 350), marks, TreeScaling.title, table)
