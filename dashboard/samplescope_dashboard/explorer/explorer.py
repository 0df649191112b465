"""The live explorer: controls, a streaming curve, a headline and one concrete trial."""

import asyncio
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from samplescope.charts.curves import Curve
from samplescope.charts.marks import Axis, Chart, Mark
from samplescope.engine.execution.inquiry import Inquiry
from samplescope.engine.study import Study
from samplescope.views.parts import SoFar
from samplescope.views.settings import MAX_TRIALS
from samplescope.views.view import View
from samplescope_dashboard.compute.cache import TrialsAt
from samplescope_dashboard.compute.jobs import Memo
from samplescope_dashboard.explorer import headline
from samplescope_dashboard.explorer.comparison import Comparison
from samplescope_dashboard.explorer.controls import controls_of
from samplescope_dashboard.explorer.live.plan import THEORY_ROWS
from samplescope_dashboard.explorer.live.run_jobs import RunJobs
from samplescope_dashboard.explorer.live.source import Draw, Live
from samplescope_dashboard.explorer.main_chart import Snapshot, main_chart, metric_axis
from samplescope_dashboard.explorer.python import explorer_python
from samplescope_dashboard.explorer.report_button import ReportButton
from samplescope_dashboard.explorer.subjects import Subject, labels, other_curves
from samplescope_dashboard.explorer.trial_panel import TrialPanel
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Button
from samplescope_dashboard.ui.charts.view import ChartView
from samplescope_dashboard.ui.inputs.forms import Gesture, watch
from samplescope_dashboard.ui.layout import Workbench
from samplescope_dashboard.ui.parts import Box, Markup, Part
from samplescope_dashboard.ui.screen import Screen

MAX_PINS = 5


class Explorer(Live):
    """Explores one study. Its view supplies the controls, the theory and the trial."""

    title = "Explorer"
    layout: Workbench

    def __init__(
        self,
        screen: Screen,
        study: Study,
        view: View | None = None,
        pins: Iterable[Study] = (),
        hidden: Collection[str] = (),
        task: str = "",
    ) -> None:
        self._more = Button("More trials", self.more_trials)
        self._unpin = Button("Clear pins", self.clear_pins, visible=False, offline="unpin")
        pin = Button("Pin curve", self.pin, offline="pin")
        super().__init__(screen, self._more, pin, self._unpin)
        self.study, self.view = study, view or View.of(study)
        self.pins, self.hidden = [Subject(pin) for pin in pins], set(hidden)
        self.on_pins: Callable[[], None] = lambda: None
        self.on_snapshot: Callable[[], None] = lambda: None
        """Called whenever `snapshot` has been replaced or cleared."""

        self.decorate: Callable[[Comparison, Chart], Chart] = lambda _, chart: chart
        """Adds to the main chart whenever it is drawn."""

        self.lead = ""
        """Words to put before the headline."""

        self.recipe = ""
        """Python that makes `study`, where its settings alone do not."""

        self.snapshot: Snapshot | None = None
        self._marks: list[Mark] = []
        self._gesture = Gesture()
        self._snapshot_is_current = False
        self._rested: Snapshot | None = None
        self._ghost: Snapshot | None = None

        self._headline = Markup(headline.message("How many samples does it take?"))
        sizes = Axis("", min(self.view.axes["n"]), max(self.view.axes["n"]), log=True)
        self.chart = ChartView(screen, "main", 420, Chart(sizes, metric_axis(self.view)))
        self._facts = Markup()
        self.trial = TrialPanel(screen, self.view)
        self.controls = controls_of(study, self.view, self.hidden, self._gesture, task)
        main, notes = Box(self.notice, self._headline, self.chart), Box(self.progress, self._facts)
        self._report = ReportButton(screen, study, self.view) if self.view.has_write_up else None
        if self._report:
            notes.append(self._report)
        self.layout = Workbench(self.controls, main, notes, self.trial.view, self.view.trial_beside)
        watch(study, self._settings_changed)
        watch(self.view, self._settings_changed)

    @property
    def subject(self) -> Subject:
        """The study, with how to make it again."""
        return Subject(self.study, self.recipe)

    @property
    def rows(self) -> pd.DataFrame:
        if self.snapshot is None or not self.snapshot.comparison.pinned:
            return self.study_rows
        axis = self.snapshot.comparison.view.column
        return pd.DataFrame(
            {"curve": live.label} | row
            for live in self.snapshot.live_curves
            for row in live.table(axis)
        )

    @property
    def study_rows(self) -> pd.DataFrame:
        """The trials on the screen, without those of pinned curves."""
        if self.snapshot is None:
            return pd.DataFrame()
        comparison = self.snapshot.comparison
        own = self.snapshot.live_curves[: len(comparison.current)]
        return pd.DataFrame(row for live in own for row in live.table(comparison.view.column))

    def python(self) -> str:
        return explorer_python(self.snapshot) if self.snapshot else ""

    def draws(self, view: Part) -> bool:
        return view is self.chart

    def for_export(self, chart: Chart) -> Chart:
        if self.snapshot is not None and len(chart.table):
            chart = replace(chart, table=headline.with_answers(chart.table, self.snapshot))
        return super().for_export(chart)

    def close(self) -> None:
        """Stop for good, and leave the page's exports."""
        self.suspend()
        if self._report:
            self._report.cancel()
        own = list(self.layout.walk())
        self.screen.charts[:] = [chart for chart in self.screen.charts if chart not in own]
        self.screen.sources.remove(self)

    def more_trials(self) -> None:
        """Double the trials. Those already run are kept."""
        self.view.trials = min(2 * self.view.trials, MAX_TRIALS)

    def pin(self) -> None:
        """Keep the current curve on the chart, in place of the oldest pin if there are many."""
        if self.snapshot is None:  # settings that were refused have no curve
            return
        others = other_curves(self.pins, [self.subject], self.snapshot.comparison.varied)
        self._set_pins([*others, replace(self.subject, study=self.study.replace())][-MAX_PINS:])

    def clear_pins(self) -> None:
        """Remove all pinned curves."""
        self._set_pins([])

    def _set_pins(self, pins: list[Subject]) -> None:
        self.pins = pins
        self.on_pins()
        self.refresh()

    def _settings_changed(self) -> None:
        # A value that a slider only passed through must not become the "before" curve.
        if self._gesture.step() and self._snapshot_is_current:
            self._rested = self.snapshot
        self._snapshot_is_current = False
        self.refresh(stay_stopped=self._only_the_trial_differs())

    def _only_the_trial_differs(self) -> bool:
        if self.snapshot is None:
            return False
        drawn, view = self.snapshot.comparison, self.view.values()
        changed = {name for name, value in drawn.asked.items() if value != view[name]}
        of_the_trial = {"trial", "trial_of", *self.view.trial_controls}
        return drawn.study.values() == self.study.values() and changed <= of_the_trial

    def pictures(self, jobs: RunJobs) -> Iterator[Draw]:
        comparison = Comparison(self.screen.client, self.subject, self.view, self.pins)
        if self.stopped and self.snapshot is not None and self._only_the_trial_differs():
            comparison.searches = self.snapshot.comparison.searches  # with their unfinished answers
        if self._rested is not None and not _same_curve(self._rested.comparison, comparison):
            self._ghost = self._rested
        for search in comparison.searches:
            if not search.finished and not self.stopped:
                task = asyncio.create_task(search.run(self.screen.client))
                jobs.follow("Narrowing the answer", task)
        while True:
            comparison.follow_the_answer()
            snapshot = Snapshot.of(comparison)
            places = [place for live in snapshot.live_curves for place in live.places.values()]
            jobs.want([*places, *comparison.at_marker], comparison.view.trials)
            marks, facts = comparison.view.annotations(_so_far(snapshot, jobs, self.stopped))
            yield partial(self._draw, snapshot, marks, facts, jobs)

    def _draw(self, snapshot: Snapshot, marks: list[Mark], facts: list[str], jobs: RunJobs) -> None:
        self.snapshot, comparison = snapshot, snapshot.comparison
        self._snapshot_is_current = comparison.shows(self.study, self.view)
        if reason := comparison.study.inactive().get(comparison.view.axis):
            facts.insert(0, f"The curve is flat. {reason}")
        if not all(map(comparison.counts_alike, self.pins)):
            facts.insert(0, "A pinned curve is not drawn, since its n counts something else.")
        self.trial.follow(comparison, jobs)
        self._marks = marks
        self.draw_chart()
        self._headline.markup = headline.headline(snapshot, self.stopped, self.lead)
        facts = [*headline.at_marker(snapshot), *facts]
        self._facts.markup = html.paragraphs(facts)
        settings = f"{comparison.study!r}, seed {comparison.view.seed}"
        pinned = [f"Pinned as “{live.label}”: {pin.study!r}" for pin, live in snapshot.pinned()]
        self.sentences = [self.lead, *headline.answers(snapshot), settings, *pinned, *facts]
        self.progress.change(self._more, disabled=self.view.trials >= MAX_TRIALS)
        self.progress.change(self._unpin, visible=bool(self.pins))
        self.on_snapshot()

    def draw_chart(self) -> None:
        """Draw the snapshot's chart, as after a change in what `decorate` adds."""
        if self.snapshot is not None:
            comparison = self.snapshot.comparison
            chart = main_chart(self.snapshot, self._ghost_curve(comparison), self._marks)
            self.chart.show(self.decorate(comparison, chart))

    def clear(self) -> None:
        self.snapshot = None
        self.chart.clear()
        self.trial.clear()
        self.sentences = ()
        self._headline.markup = headline.message("No answer for these settings.")
        self._facts.markup = ""
        self.on_snapshot()

    def _ghost_curve(self, comparison: Comparison) -> Curve | None:
        if self._ghost is None or not self._ghost.live_curves[0].is_steady:
            return None
        before, axis = self._ghost.comparison, comparison.view.axis
        if (before.view.axis, before.view.metric) != (axis, comparison.view.metric):
            return None
        if not comparison.counts_alike(before.subject):
            return None
        parts = [labels([before.current[0], comparison.current[0]], comparison.varied)[0]]
        names = ["seed"] if axis == "n" else ["n", "seed"]
        old, new = before.view.values(), comparison.view.values()
        parts += [f"{name} = {old[name]:,}" for name in names if old[name] != new[name]]
        unpinned = other_curves(before.current[:1], comparison.pinned, comparison.varied)
        if not (any(parts) and unpinned):
            return None
        same_method = before.study.estimators[0] == comparison.study.estimators[0]
        label = f"Before: {', '.join(filter(None, parts))}{before.whose(0) if same_method else ''}"
        return replace(self._ghost.curves[0], label=label)


def _so_far(snapshot: Snapshot, jobs: RunJobs, stopped: bool) -> SoFar:
    comparison, focus = snapshot.comparison, snapshot.comparison.focus
    places = dict(sorted(snapshot.live_curves[0].places.items()))
    logs = {id(place.log.experiment.study): place.log for place in places.values()}

    def later(study: Study, name: str, call: Callable[[], Any]) -> Any:
        log = logs.get(id(study), comparison.logs[0])
        return jobs.result((name, log), Memo(TrialsAt(log, THEORY_ROWS), name, call))

    def inquire(key: Hashable, ask: Callable[[], Inquiry[list[str]]]) -> Any:
        if not stopped:
            jobs.inquire(comparison.logs[focus], key, ask)
        return comparison.logs[focus].memos.get(key)

    ended = comparison.searches[focus].finished
    points = {x: (place.log.experiment.study, place.n) for x, place in places.items()}
    rows, curve = snapshot.live_curves[focus].rows, snapshot.curves[focus]
    whose, n = comparison.whose(focus), snapshot.final_n
    return SoFar(comparison.study, points, rows, curve, whose, n, later, inquire, ended)


def _same_curve(one: Comparison, other: Comparison) -> bool:
    same_n = other.view.axis == "n" or one.view.n == other.view.n
    return one.logs[0] is other.logs[0] and same_n
