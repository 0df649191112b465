"""A part of a page whose results stream in, with progress and a stop button."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from samplescope.charts.marks import Chart
from samplescope_dashboard.explorer.live.run_jobs import RunJobs
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.latest import Latest
from samplescope_dashboard.ui.parts import Part
from samplescope_dashboard.ui.screen import Screen

Draw = Callable[[], None]


class Live(ABC):
    """Runs the newest settings, and only those."""

    title = "Simulation"
    """Names its rows in a file that holds another part's too."""

    layout: Part

    def __init__(self, screen: Screen, *buttons: Button) -> None:
        self.screen = screen
        self.notice = html.Notice()
        self.stopped = False
        self.started = False
        self.sentences: Sequence[str] = ()
        """What the page says of its results, for export."""

        self.unfinished = ""
        """What the run on the screen has left undone, for export. Empty if nothing."""

        screen.sources.append(self)
        self._runs = Latest(screen, self._fail)
        self._stop = Button("Stop", self.toggle_stop)
        self.progress = Bar(self._stop, *buttons)
        """The progress bar and the stop button, followed by any others."""

    @abstractmethod
    def pictures(self, jobs: RunJobs) -> Iterator[Draw]:
        """For one run: repeatedly order what is needed, and yield how to draw what is there."""

    @abstractmethod
    def clear(self) -> None:
        """Remove the results of earlier settings, since the current ones have none."""

    @property
    def rows(self) -> pd.DataFrame:
        """The trials behind the curves, as they stand on the screen."""
        return pd.DataFrame()

    def python(self) -> str:
        """Return code that reproduces `rows`."""
        return ""

    def draws(self, view: Part) -> bool:
        """Whether a chart shows this run's results."""
        return view in self.layout.walk()

    def for_export(self, chart: Chart) -> Chart:
        """Return one of its charts with all that the page says beside it, and a file must too."""
        return replace(chart, unfinished=self.unfinished)

    def start(self) -> None:
        """Start computing, and follow every change from now on."""
        self.started = True
        self.refresh()

    def suspend(self) -> None:
        """Stop computing until `start`."""
        self.started = False
        self._runs.stop()
        self.clear()

    def refresh(self, stay_stopped: bool = False) -> None:
        """Abandon the current run, and run the current settings."""
        self.stopped &= stay_stopped
        if self.started:
            self._runs.start(self._run)

    def toggle_stop(self) -> None:
        """Stop where the run has got to, or go on from there."""
        self.stopped = not self.stopped
        self._runs.stop()
        self._runs.start(self._run)

    async def _run(self) -> None:
        with RunJobs(self.screen.client, self.stopped) as jobs:
            pictures = self.pictures(jobs)
            # In a drag the settings change faster than any curve arrives. Each run that starts
            # is therefore drawn once, and only then gives way to the newest settings.
            with self._runs.uninterrupted():
                next(pictures)
                if not self.stopped:
                    await jobs.sketched()
                await self.screen.draw(partial(self._show, next(pictures), jobs))
            async for _ in jobs.moments():
                await self.screen.draw(partial(self._show, next(pictures), jobs))

    def _show(self, draw: Draw, jobs: RunJobs) -> None:
        draw()
        self.notice.show()
        progress = replace(jobs.progress(), stopped=self.stopped)
        self.progress.markup, self.unfinished = progress.markup(), progress.unfinished
        self.progress.change(
            self._stop,
            label="Resume" if self.stopped else "Stop",
            disabled=not (progress.running or self.stopped),
        )

    def _fail(self, message: str) -> None:
        self.clear()
        self.notice.show(message)
        self.progress.markup = self.unfinished = ""
        self.progress.change(self._stop, disabled=True)
