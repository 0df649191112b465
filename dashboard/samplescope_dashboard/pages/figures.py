"""The generative paper's figures, one click each."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import param

from samplescope.charts.figure import Figure
from samplescope.charts.marks import Chart
from samplescope.families.generative.charts.paper_figures import FIGURES
from samplescope.settings.base import Settings
from samplescope.views.settings import seed_parameter, trials_parameter
from samplescope_dashboard.explorer.live.figure import FigureSource
from samplescope_dashboard.explorer.live.run_jobs import RunJobs
from samplescope_dashboard.explorer.live.source import Draw
from samplescope_dashboard.link import Link
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.charts.gallery import ChartGallery
from samplescope_dashboard.ui.inputs.forms import form, watch
from samplescope_dashboard.ui.layout import reading_column
from samplescope_dashboard.ui.parts import Box, Markup
from samplescope_dashboard.ui.screen import Screen

INTRODUCTION = (
    "The experiments of Jalal, Kang, Uppal, Ramchandran and Price (NeurIPS 2023), simulated "
    "afresh. No trial is left out. Bands are 95% intervals for the mean."
)


class FiguresView(Settings):
    """Which figure, and how many trials."""

    figure: "param.Selector[str]" = param.Selector(default="2a", objects=list(FIGURES))
    trials = trials_parameter(30)
    seed = seed_parameter()


class FiguresPage(FigureSource):
    """One preset at a time."""

    def __init__(self, screen: Screen, view: FiguresView) -> None:
        self._in_full = Button("In full", self._use_all_trials)
        super().__init__(screen, self._in_full)
        self.view = view
        self._usual_trials = view.declared()["trials"].default
        self._choices = {
            name: Button(each.title.removeprefix("Figure "), partial(self._choose, name))
            for name, each in FIGURES.items()
        }
        self._chooser = Bar(*self._choices.values())
        self._charts = ChartGallery(screen, 420, "large")
        self._caption = Markup()
        self.layout = reading_column(
            Markup(html.tag("h1", "The paper's figures") + html.paragraphs([INTRODUCTION])),
            self._chooser,
            self.notice,
            self._charts,
            self.progress,
            self._caption,
            Box(form([view], ["trials"]), form([view], ["seed"]), css="gallery"),
        )
        watch(view, self.refresh)

    def pictures(self, jobs: RunJobs) -> Iterator[Draw]:
        trials = self.view.trials
        (live,) = self.order(jobs, [FIGURES[self.view.figure]], trials, self.view.seed)
        while True:
            yield partial(self._draw, live.figure, live.charts(trials))

    def clear(self) -> None:
        self._charts.fade()

    def _draw(self, figure: Figure, charts: Sequence[Chart]) -> None:
        self._charts.show({f"figure {i}": chart for i, chart in enumerate(charts)})
        self._caption.markup = html.paragraphs([figure.caption], "prose")
        self.progress.change(self._in_full, label=f"Run all {figure.trials:,} trials")
        self._chooser.press_only(self._choices[self.view.figure])

    def _use_all_trials(self) -> None:
        if self.view.trials != (in_full := FIGURES[self.view.figure].trials):
            self._usual_trials, self.view.trials = self.view.trials, in_full

    def _choose(self, name: str) -> None:
        """Show another figure. Running one in full, which takes minutes, is for that one alone."""
        view = self.view
        if name != view.figure:
            in_full = view.trials == FIGURES[view.figure].trials
            view.param.update(figure=name, trials=self._usual_trials if in_full else view.trials)


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    view = FiguresView()
    link.bind(view)
    page = FiguresPage(screen, view)
    page.start()
    return page.layout
