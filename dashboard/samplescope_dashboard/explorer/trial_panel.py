"""One concrete trial at the chosen n, beside the curve that sums up many."""

from functools import partial
from typing import Any

from samplescope.planning.report import render
from samplescope.views.parts import TrialReport
from samplescope.views.view import View
from samplescope_dashboard.compute.cache import TrialsAt
from samplescope_dashboard.compute.jobs import Memo
from samplescope_dashboard.explorer.comparison import Comparison
from samplescope_dashboard.explorer.live.run_jobs import RunJobs
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.charts.gallery import ChartGallery
from samplescope_dashboard.ui.inputs.forms import form
from samplescope_dashboard.ui.parts import Box, Markup
from samplescope_dashboard.ui.screen import Screen


class TrialPanel:
    """Has a worker rerun one trial, and shows what comes back."""

    def __init__(self, screen: Screen, view: View) -> None:
        height, css = (220, "small") if view.trial_beside else (420, "large")
        self._gallery = ChartGallery(screen, height, css)
        self._shown: tuple[Any, Any] | None = None
        resample = Button(
            "Resample", lambda: setattr(view, "trial", view.trial + 1), offline="resample"
        )
        self._title = Bar(resample, markup=html.tag("h2", "One trial"))
        self._text, self._table = Markup(), Markup()
        self._controls = form([view], view.trial_controls)
        self._controls.visible = False
        self._settings, self._chooser = view, Box()
        self._offered: tuple[list[str], int] | None = None
        self.view = Box(
            self._title, self._chooser, self._text, self._controls, self._gallery, self._table
        )

    def follow(self, comparison: Comparison, jobs: RunJobs) -> None:
        """Ask for the comparison's trial, and show it once it is there."""
        n, number, log = comparison.view.n, comparison.view.trial, comparison.logs[comparison.focus]
        key = "trial", n, number
        self._title.markup = html.tag("h2", f"One trial at n = {n:,}")
        self._offer(comparison)
        rerun = partial(comparison.view.rerun, log.experiment, n, number)
        trial = jobs.result(key, Memo(TrialsAt(log, n), key, rerun))
        if trial is None:
            self.clear("Fitting…")
        elif self._shown is None or self._shown[0] is not trial or self._shown[1] is not comparison:
            self._shown = trial, comparison
            self._show(comparison.view.report(trial, log.experiment.study))

    def _show(self, report: TrialReport) -> None:
        self._text.markup = html.tag("p", report.text, "facts")
        self._controls.visible = report.adjustable
        self._gallery.show(report.charts, report.heights)
        self._table.markup = (
            html.tag("h3", report.table_title)
            + html.tag("p", report.table_lead, "soft")
            + ("" if report.table.empty else render("table.html", table=report.table))
        )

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
        self._text.markup = html.tag("p", text, "soft")
        self._table.markup = ""
        self._gallery.fade()
