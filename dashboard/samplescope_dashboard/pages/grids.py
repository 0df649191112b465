"""The n needed over a grid of two settings."""

import functools
from typing import Any

import param

from samplescope.engine.study import Study
from samplescope.planning.plans.grid import PlanGrid
from samplescope.settings.base import Settings
from samplescope.settings.registry import is_built_in
from samplescope.views.parts import GridGuide
from samplescope.views.settings import epsilon_parameter, seed_parameter, success_parameter
from samplescope.views.view import View
from samplescope_dashboard.explorer.live.grid import GridRequest, GridSource
from samplescope_dashboard.link import Link
from samplescope_dashboard.pages.studies import all_studies, chosen_study, study_tabs
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.charts.gallery import ChartGallery
from samplescope_dashboard.ui.inputs.forms import form, watch
from samplescope_dashboard.ui.layout import Fold, Workbench
from samplescope_dashboard.ui.parts import Box, Markup
from samplescope_dashboard.ui.screen import Screen

NOTHING = "none"
AXES = ("across", "down")
AIMS = ("epsilon", "success_rate")
MAIN_CONTROLS = (*AXES, "steps", "covariance", "distribution", "distance", *AIMS)
INTRODUCTION = "Each point is a whole search for n. For a larger grid, use samplescope plan."
PROVISIONAL = "They are not drawn, and the exponents will move as they end."


class GridView(Settings):
    """Which settings to vary, and what to aim for. `grid_view` completes it for a study."""

    across: Any
    down: Any
    steps = param.Integer(3, bounds=(2, 6), label="Values of each", doc="More take longer.")
    success_rate = success_parameter(0.5)
    precision = param.Number(
        0.1,
        bounds=(0.02, 0.2),
        step=0.01,
        label="Precision",
        doc="How closely each n is found: 0.1 means to within about 10%. Closer takes longer.",
    )
    seed = seed_parameter()


@functools.cache
def grid_view(study: type[Study]) -> type[GridView]:
    """Return the settings of a study's grid."""
    axes = {str(study.declared()[name].label): name for name in _guide(study).values}
    others = axes | {"Nothing else": NOTHING}
    body: dict[str, Any] = {
        "across": param.Selector(
            objects=axes,
            label="Vary",
            doc="The horizontal axis. A varied setting ignores its own slider.",
        ),
        "down": param.Selector(
            default=list(others.values())[1],
            objects=others,
            label="And vary",
            doc="A curve, and a row of the heat map, for each of its values.",
        ),
    }
    if "tv" in study.metrics:
        body["epsilon"] = epsilon_parameter(0.1)
    return type(GridView)("GridView", (GridView,), body | {"__module__": __name__})  # type: ignore[misc,no-any-return]


def _guide(study: type[Study]) -> GridGuide:
    guide = View.kind_for(study).grid
    assert guide is not None
    return guide


class GridsPage(GridSource):
    """n against one setting and against p, and a heat map over two."""

    def __init__(self, screen: Screen, study: Study, view: GridView, hidden: set[str]) -> None:
        super().__init__(screen)
        self.study, self.view, self._guide = study, view, _guide(type(study))
        self._title, self._warnings, self._facts = Markup(), Markup(), Markup()
        self._charts = ChartGallery(screen, 340, "large")
        names = [name for owner in (view, study) for name in owner.declared() if name not in hidden]
        if len(self._guide.values) == 1:
            names = [name for name in names if name not in (*AXES, *self._guide.values)]
        plain = [name for name in MAIN_CONTROLS if name in names]
        rest = [name for name in names if name not in plain]
        introduction = Markup(html.tag("p", INTRODUCTION, "prose"))
        self.controls = Box(introduction, form([view, study], plain))
        if rest:
            self.controls.append(Fold("More settings", lambda: form([view, study], rest)))
        main = Box(self.notice, self._title, self.progress, self._warnings, self._charts)
        self.layout = Workbench(self.controls, main, Box(self._facts), Box(), beside=False)
        watch(study, self.refresh)
        watch(view, self.refresh)

    def request(self) -> GridRequest:
        view, values = self.view, self._guide.values
        vary = {n: list(values[n][: view.steps]) for n in (view.across, view.down) if n != NOTHING}
        aims = {name: value for name, value in view.values().items() if name in AIMS}
        return GridRequest(self.study.replace(), aims, vary, view.precision, view.seed)

    def show(self, grid: PlanGrid) -> None:
        title, setup = grid.title, grid.setup
        inactive = [point.study.inactive() for point in setup.points]
        idle = [name for name in setup.varied if all(name in each for each in inactive)]
        charts, findings = grid.overview()
        warnings = [f"{inactive[0][name]} See More settings." for name in idle] + findings
        if grid.unfinished:
            warnings.insert(0, f"Provisional: {grid.unfinished} {PROVISIONAL}")
        notice = html.paragraphs(warnings, "notice facts") if warnings else ""
        self._title.markup, self._warnings.markup = html.tag("h1", title), notice
        self._charts.show(charts)
        self._facts.markup = html.paragraphs(self._guide.theory, "prose")
        varying = f"{setup.study!r}, varying {' and '.join(setup.varied)}"
        self.sentences = [title, varying, *warnings, *self._guide.theory]

    def clear(self) -> None:
        self._title.markup = self._warnings.markup = ""
        self._charts.fade()


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    offered = [kind for kind in all_studies() if is_built_in(kind) and View.kind_for(kind).grid]
    kind = chosen_study(link, offered)
    study, view = kind(), grid_view(kind)()
    link.start_from(_guide(kind).preset)
    hidden = link.hidden(study, view)
    link.bind(study, view)
    page = GridsPage(screen, study, view, hidden)
    if not hidden:
        page.controls.insert(0, study_tabs(link, "grids", offered, kind))
    page.start()
    return page.layout
