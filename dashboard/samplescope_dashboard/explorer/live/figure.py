"""A fixed figure whose points stream in."""

from collections.abc import Sequence

import pandas as pd

from samplescope.charts.figure import Figure, Series
from samplescope.charts.marks import Chart
from samplescope.engine.trials import Experiment
from samplescope_dashboard.compute.cache import TrialsAt
from samplescope_dashboard.compute.pool import Client
from samplescope_dashboard.explorer.live.curve import LiveCurve
from samplescope_dashboard.explorer.live.python import figures_python
from samplescope_dashboard.explorer.live.run_jobs import RunJobs
from samplescope_dashboard.explorer.live.source import Live


class LiveFigure:
    """The places that a figure needs, and its charts at any moment."""

    def __init__(self, client: Client, figure: Figure, seed: int) -> None:
        self.figure = figure

        def place(series: Series, x: float) -> TrialsAt:
            study, n = figure.point(series, x)
            return TrialsAt(client.log(Experiment(study, seed, figure.metrics)), n)

        self._series = [{x: place(series, x) for x in figure.xs} for series in figure.series]
        self.drawn: list[LiveCurve] = []
        """Each series as it was last drawn."""

        self.places = [place for places in self._series for place in places.values()]

    def charts(self, trials: int) -> list[Chart]:
        """Draw the rows so far."""
        self.drawn = [LiveCurve("", places, trials) for places in self._series]
        return self.figure.charts([live_curve.rows for live_curve in self.drawn])


class FigureSource(Live):
    """A page of fixed figures, which it can export."""

    _figures: Sequence[LiveFigure] = ()
    _seed = 0

    def order(
        self, jobs: RunJobs, figures: Sequence[Figure], trials: int, seed: int
    ) -> Sequence[LiveFigure]:
        """Ask for all the trials of some figures."""
        self._figures = [LiveFigure(self.screen.client, figure, seed) for figure in figures]
        self._seed = seed
        self.sentences = [*(figure.caption for figure in figures), f"Seed {seed}."]
        jobs.want([place for live in self._figures for place in live.places], trials)
        return self._figures

    @property
    def rows(self) -> pd.DataFrame:
        return pd.DataFrame(
            row | {"series": series.label}
            for live in self._figures
            for series, live_curve in zip(live.figure.series, live.drawn, strict=False)
            for row in live_curve.table(live.figure.x)
        )

    def python(self) -> str:
        return figures_python([(live.figure, live.drawn) for live in self._figures], self._seed)
