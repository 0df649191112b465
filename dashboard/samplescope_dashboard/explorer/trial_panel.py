"""One concrete trial at the chosen n, beside the curve that sums up many."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

from samplescope.engine.trials import Experiment
from samplescope_dashboard.compute.cache import TrialsAt
from samplescope_dashboard.compute.jobs import Memo
from samplescope_dashboard.explorer.comparison import Comparison
from samplescope_dashboard.explorer.run_jobs import RunJobs
from samplescope_dashboard.explorer.view import View
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.chart_gallery import ChartGallery
from samplescope_dashboard.ui.parts import Box, Markup


class TrialPanel(ABC):
    """Has a worker rerun one trial, and shows what comes back."""

    def __init__(
        self, view: View, rerun: Callable[[Experiment, int, int], Any], gallery: ChartGallery
    ) -> None:
        self._rerun, self.gallery = rerun, gallery
        self._shown: tuple[Any, Any] | None = None
        resample = Button("Resample", lambda: setattr(view, "trial", view.trial + 1))
        self._title = Bar(resample, markup=html.tag("h2", "One trial"))
        self.text = Markup()
        self._settings, self._chooser = view, Box()
        self._offered: tuple[list[str], int] | None = None
        self.view = Box(self._title, self._chooser, self.text, gallery)

    @abstractmethod
    def show(self, trial: Any, comparison: Comparison) -> None:
        """Draw what `rerun` returned."""

    def follow(self, comparison: Comparison, jobs: RunJobs, meanwhile: str) -> None:
        """Ask for the comparison's trial, and show it once it is there."""
        n, number, log = comparison.view.n, comparison.view.trial, comparison.logs[comparison.focus]
        key = "trial", n, number
        self._title.markup = html.tag("h2", f"One trial at n = {n:,}")
        self._offer(comparison)
        trial = jobs.result(
            key, Memo(TrialsAt(log, n), key, partial(self._rerun, log.experiment, n, number))
        )
        if trial is None:
            self.clear(meanwhile)
        elif self._shown != (trial, comparison):
            self._shown = trial, comparison
            self.show(trial, comparison)

    def _offer(self, comparison: Comparison) -> None:
        """Show a button for each of several estimators, with the one that is drawn pressed."""
        estimators = comparison.study.estimators
        if self._offered == (offered := ([each.key for each in estimators], comparison.focus)):
            return
        buttons = [
            Button(each.title, partial(setattr, self._settings, "trial_of", each.key))
            for each in estimators
        ]
        bar = Bar(*buttons, markup=html.tag("p", "Whose trial:", "soft"), css="chooser")
        bar.press_only(buttons[comparison.focus])
        self._offered, self._chooser.children = offered, [bar] if len(buttons) > 1 else []

    def clear(self, text: str = "") -> None:
        """Fade the charts, which no longer match the settings."""
        self._shown = None
        self.text.markup = html.tag("p", text, "soft")
        self.gallery.fade()
