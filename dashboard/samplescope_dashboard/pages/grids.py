"""The n needed over a grid of two settings."""

from typing import Any

import param

from samplescope.families.generative.study import GenerativeStudy
from samplescope.results.grid_charts import grid_charts, grid_warnings
from samplescope.results.plan_grid import PlanGrid
from samplescope.results.view_settings import epsilon_parameter, seed_parameter, success_parameter
from samplescope.settings.base import Settings
from samplescope_dashboard.explorer.live_grid import GridRequest, GridSource
from samplescope_dashboard.link import Link
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.chart_gallery import ChartGallery
from samplescope_dashboard.ui.forms import form, watch
from samplescope_dashboard.ui.layout import Fold, Workbench
from samplescope_dashboard.ui.parts import Box, Markup
from samplescope_dashboard.ui.screen import Screen

AXES = {"Inputs k": "k", "Outputs d": "d", "Condition number κ": "kappa"}
VALUES = {
    "k": (2, 4, 8, 16, 32, 64),
    "d": (1, 2, 4, 8, 12, 16),
    "kappa": (1, 10, 100, 300, 1000, 10_000),
}
NOTHING = "none"
INTRODUCTION = "Each point is a whole search for n. For a larger grid, use samplescope plan."
PROVISIONAL = "They are not drawn, and the exponents will move as they end."
THEORY = (
    "Theory: n grows in proportion to the number of fitted parameters p, which is d(k + 1) with "
    "diagonal Σ and kd + d(d + 1)/2, of the order of kd + d², with full Σ. κ enters only through "
    "a logarithm. So expect an exponent near 1 in p, and near 0 in κ.",
    "The exponents are fitted to the simulation. A success rate above one half adds a term of the "
    "order of √p, which lowers them while p is small.",
)


class GridView(Settings):
    """Which settings to vary, and what to aim for."""

    across: "param.Selector[str]" = param.Selector(
        default="k",
        objects=AXES,
        label="Vary",
        doc="The horizontal axis. A varied setting ignores its own slider.",
    )
    down: "param.Selector[str]" = param.Selector(
        default="d",
        objects=AXES | {"Nothing else": NOTHING},
        label="And vary",
        doc="A curve, and a row of the heat map, for each of its values.",
    )
    steps = param.Integer(3, bounds=(2, 6), label="Values of each", doc="More take longer.")
    epsilon = epsilon_parameter(0.1)
    success_rate = success_parameter(0.5)
    precision = param.Number(
        0.1,
        bounds=(0.02, 0.2),
        step=0.01,
        label="Precision",
        doc="How closely each n is found: 0.1 means to within about 10%. Closer takes longer.",
    )
    seed = seed_parameter()


class GridsPage(GridSource):
    """n against one setting and against p, and a heat map over two."""

    def __init__(
        self, screen: Screen, study: GenerativeStudy, view: GridView, hidden: set[str]
    ) -> None:
        super().__init__(screen)
        self.study, self.view = study, view
        self._title, self._warnings, self._facts = Markup(), Markup(), Markup()
        self._charts = ChartGallery(screen, 340, "large")
        names = [name for owner in (view, study) for name in owner.declared() if name not in hidden]
        plain = [
            n
            for n in ("across", "down", "steps", "covariance", "epsilon", "success_rate")
            if n in names
        ]
        rest = [name for name in names if name not in plain]
        controls = Box(Markup(html.tag("p", INTRODUCTION, "prose")), form([view, study], plain))
        if rest:
            controls.append(Fold("More settings", lambda: form([view, study], rest)))
        main = Box(self.notice, self._title, self.progress, self._warnings, self._charts)
        self.layout = Workbench(controls, main, Box(self._facts), Box(), beside=False)
        watch(study, self.refresh)
        watch(view, self.refresh)

    def request(self) -> GridRequest:
        view = self.view
        vary = {n: list(VALUES[n][: view.steps]) for n in (view.across, view.down) if n != NOTHING}
        aims: dict[str, Any] = {"epsilon": view.epsilon, "success_rate": view.success_rate}
        if len(self.study.estimators) > 1:
            aims["estimator"] = [each.key for each in self.study.estimators]
        return GridRequest(self.study.replace(), aims, vary, view.precision, view.seed)

    def show(self, grid: PlanGrid) -> None:
        title = grid.title
        idle = [
            reason
            for name in grid.setup.varied
            if all(name in point.study.inactive() for point in grid.setup.points)
            for reason in [f"{grid.setup.points[0].study.inactive()[name]} See More settings."]
        ]
        warnings = [*idle, *grid_warnings(grid)]
        if grid.unfinished:
            warnings.insert(0, f"Provisional: {grid.unfinished} {PROVISIONAL}")
        notice = html.paragraphs(warnings, "notice facts") if warnings else ""
        self._title.markup, self._warnings.markup = html.tag("h1", title), notice
        self._charts.show(grid_charts(grid))
        self._facts.markup = html.paragraphs(THEORY, "prose")
        self.sentences = [
            title,
            f"{grid.setup.study!r}, varying {' and '.join(grid.setup.varied)}",
            *warnings,
            *THEORY,
        ]

    def clear(self) -> None:
        self._title.markup = self._warnings.markup = ""
        self._charts.fade()


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    study, view = GenerativeStudy(), GridView()
    link.start_from({"d": "3"})  # at d = 1, neither κ nor the kind of Σ could be chosen
    hidden = link.hidden(study, view)
    link.bind(study, view)
    page = GridsPage(screen, study, view, hidden)
    page.start()
    return page.layout
