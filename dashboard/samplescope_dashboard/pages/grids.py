"""The n needed over a grid of two settings, of the target or of the confidence."""

from typing import Any

from samplescope.engine.study import Study
from samplescope.planning.plans.grid import PlanGrid
from samplescope.planning.plans.grid_table import CONFIDENCE
from samplescope.views.grid import GridView, grid_view
from samplescope_dashboard.explorer.controls import TARGET, TargetControls
from samplescope_dashboard.explorer.live.grid import GridRequest, GridSource
from samplescope_dashboard.link import Link
from samplescope_dashboard.pages.studies import all_studies, chosen_study, study_tabs
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.charts.gallery import ChartGallery
from samplescope_dashboard.ui.inputs.forms import form, watch
from samplescope_dashboard.ui.layout import Fold, Workbench
from samplescope_dashboard.ui.parts import Box, Markup, Part
from samplescope_dashboard.ui.screen import Screen

MAIN_CONTROLS = (
    *("across", "down", "steps", "covariance", "distribution", "distance"),
    *(TARGET, "success_rate"),
)
INTRODUCTION = "Each point is a whole search for n. For a larger grid, use samplescope plan."
PROVISIONAL = "They are not drawn, and the exponents will move as they end."
ABOUT_CONFIDENCE = (
    "δ is the share of trials that may miss the target. The axis is even in log(1/δ), so a theorem "
    "whose n grows as log(1/δ), as the ReLU model's does, bounds the points by a straight line. A "
    "power of 1/δ bends upwards."
)


class GridsPage(GridSource):
    """n against one setting and against p, and a heat map over two."""

    layout: Workbench

    def __init__(self, screen: Screen, study: Study, view: GridView, hidden: set[str]) -> None:
        super().__init__(screen)
        self.study, self.view, self._across = study, view, view.column
        self._title, self._warnings, self._facts = Markup(), Markup(), Markup()
        self._charts = ChartGallery(screen, 340, "large")
        unused = {*hidden, *view.unused, *view.fixed, *view.trial_controls, *view.target_settings()}
        unused |= {"metric"} if len(study.metrics) == 1 else set()
        unused |= {"estimators"} if len(study.param.estimators.get_range()) == 1 else set()
        names = [n for n in (*view.declared(), TARGET, *study.declared()) if n not in unused]

        def control(name: str) -> Part:
            if name == TARGET:
                return TargetControls(view, control, hidden)
            return form([view, study], [name]).children[0]

        plain = [name for name in MAIN_CONTROLS if name in names]
        rest = [name for name in names if name not in plain]
        introduction = Markup(html.tag("p", INTRODUCTION, "prose"))
        self.controls = Box(introduction, Box(*map(control, plain), css="form"))
        if rest:
            self.controls.append(Fold("More settings", lambda: form([view, study], rest)))
        main = Box(self.notice, self._title, self.progress, self._warnings, self._charts)
        self.layout = Workbench(self.controls, main, Box(self._facts), Box(), beside=False)
        watch(study, self.refresh)
        watch(view, self.refresh)

    def request(self) -> GridRequest:
        study, view = self.study.replace(), self.view
        self._across = view.column
        return GridRequest(study, *view.lists(study), view.precision, view.seed)

    def show(self, grid: PlanGrid) -> None:
        title, setup = grid.title, grid.setup
        inactive = [point.study.inactive() for point in setup.points]
        idle = [name for name in setup.varied if all(name in each for each in inactive)]
        charts, findings = grid.overview(self._across)
        warnings = [f"{inactive[0][name]} See More settings." for name in idle] + findings
        if grid.unfinished:
            warnings.insert(0, f"Provisional: {grid.unfinished} {PROVISIONAL}")
        notice = html.paragraphs(warnings, "notice facts") if warnings else ""
        self._title.markup, self._warnings.markup = html.tag("h1", title), notice
        self._charts.show(charts)
        theory = [ABOUT_CONFIDENCE] if self._across == CONFIDENCE else []
        theory += self.view.grid.theory
        self._facts.markup = html.paragraphs(theory, "prose")
        varying = f"{setup.study!r}, varying {' and '.join(setup.varied)}"
        self.sentences = [title, varying, *warnings, *theory]

    def clear(self) -> None:
        self._title.markup = self._warnings.markup = ""
        self._charts.fade()


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    kind = chosen_study(link, offered := all_studies())
    study, view = kind(), grid_view(kind)()
    link.start_from(view.grid.preset)
    hidden = link.hidden(study, view)
    link.bind(study, view)
    page = GridsPage(screen, study, view, hidden)
    if not (hidden or link.task):
        page.layout.insert(0, study_tabs(link, "grids", offered, kind))
    page.start()
    return page.layout
