"""The live explorer: controls, a streaming curve, a headline and one concrete trial."""

import asyncio
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import pandas as pd

from samplescope.charts.curves import Curve
from samplescope.charts.spec import Axis, Chart, Mark
from samplescope.experiments.study import Study
from samplescope_dashboard.explorer import headline
from samplescope_dashboard.explorer.live import Draw, Live
from samplescope_dashboard.explorer.picture import Frame, main_chart
from samplescope_dashboard.explorer.python import explorer_python
from samplescope_dashboard.explorer.scene import Scene, differences
from samplescope_dashboard.explorer.tracks import Orders
from samplescope_dashboard.explorer.trial_panel import TrialPanel
from samplescope_dashboard.explorer.view import MAX_TRIALS, View
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Button
from samplescope_dashboard.ui.chart_view import ChartView
from samplescope_dashboard.ui.forms import Remedy, form, watch
from samplescope_dashboard.ui.layout import Fold, stack, workbench
from samplescope_dashboard.ui.screen import Screen

MAX_PINS = 5
GHOST_TRIALS = 20  # a curve that a drag merely passed through does not become the ghost


class Explorer(Live):
    """Explores one study. A model family supplies its controls, its theory and its trial."""

    view_class: ClassVar[type[View]]
    introduction: ClassVar[str]
    plain_controls: ClassVar[Sequence[str]]
    axes: ClassVar[Mapping[str, Sequence[float]]]
    """The values along each horizontal axis; for n, the usual ends."""

    remedies: ClassVar[Mapping[str, Remedy]] = {}
    fixed: ClassVar[Sequence[str]] = ()
    """Settings that have no control here."""

    trial_controls: ClassVar[Sequence[str]] = ("trial",)
    trial_beside: ClassVar[bool] = True

    def __init__(
        self,
        screen: Screen,
        study: Study,
        view: View | None = None,
        pins: Iterable[Study] = (),
        hidden: Collection[str] = (),
    ) -> None:
        self._more = Button("More trials", self.more_trials)
        self._unpin = Button("Clear pins", self.clear_pins, visible=False)
        super().__init__(screen, self._more, Button("Pin curve", self.pin), self._unpin)
        self.study, self.view = study, view or self.view_class()
        self.pins, self.hidden = list(pins), set(hidden)
        self.on_pins: Callable[[], None] = lambda: None
        self.lead = ""
        """Words to put before the headline."""

        self.recipe = ""
        """Python that makes `study`, where its settings alone do not."""

        self.frame: Frame | None = None
        self._ghost: Frame | None = None

        self._headline = html.Markup(headline.message("How many samples does it take?"))
        self.chart = ChartView(screen, "main", 420, self._blank())
        self._facts = html.Markup()
        self.trial = self.trial_panel()
        self.layout = self._lay_out()
        watch(study, self.refresh)
        watch(self.view, self.refresh)

    @abstractmethod
    def trial_panel(self) -> TrialPanel:
        """Build the panel that shows one trial."""

    @abstractmethod
    def annotate(self, frame: Frame, orders: Orders) -> tuple[list[Mark], list[str]]:
        """Return the family's own marks for the chart, and its sentences for below it."""

    @property
    def rows(self) -> pd.DataFrame:
        if self.frame is None:
            return pd.DataFrame()
        scene = self.frame.scene
        return pd.DataFrame(
            {scene.view.axis: x} | row
            for track in self.frame.tracks[: len(scene.current)]
            for x, rows in track.rows.items()
            for row in rows
        )

    def python(self) -> str:
        return explorer_python(self.frame, self.recipe, self.fixed) if self.frame else ""

    def more_trials(self) -> None:
        """Double the trials. Those already run are kept."""
        self.view.trials = min(2 * self.view.trials, MAX_TRIALS)

    def pin(self) -> None:
        """Keep the current curve on the chart, in place of the oldest pin if there are many."""
        if self.frame is None:  # settings that were refused have no curve
            return
        others = [pin for pin in self.pins if pin.identity() != self.study.identity()]
        self._set_pins([*others, self.study.replace()][-MAX_PINS:])

    def clear_pins(self) -> None:
        """Remove all pinned curves."""
        self._set_pins([])

    def _set_pins(self, pins: list[Study]) -> None:
        self.pins = pins
        self.on_pins()
        self.refresh()

    def frames(self, orders: Orders) -> Iterator[Draw]:
        scene = Scene(self.screen.client, self.study, self.view, self.pins, self.axes)
        if self.stopped and self.frame is not None and _same_settings(self.frame.scene, scene):
            scene = self.frame.scene  # which holds the unfinished answer
        self._remember_ghost(scene)
        if not scene.live_plan.finished and not self.stopped:
            search = asyncio.create_task(scene.live_plan.run(self.screen.client))
            orders.follow("Narrowing the answer", search)
        while True:
            frame = Frame.of(scene)
            places = [place for track in frame.tracks for place in track.places.values()]
            orders.want([*places, scene.here], scene.view.trials)
            yield partial(self._draw, frame, orders)

    def _draw(self, frame: Frame, orders: Orders) -> None:
        self.frame, scene = frame, frame.scene
        marks, facts = self.annotate(frame, orders)
        if reason := scene.study.inactive().get(scene.view.axis):
            facts.insert(0, f"The curve is flat. {reason}")
        self.trial.follow(scene, orders, "Stopped." if self.stopped else "Fitting…")
        self.chart.show(main_chart(frame, self._ghost_curve(scene), marks))
        self._headline.markup = headline.headline(scene, self.stopped, self.lead)
        self._facts.markup = html.paragraphs([headline.at_marker(scene), *facts])
        plan = scene.live_plan.plan
        self.sentences = [
            f"{self.lead}{plan}" if plan else "",
            repr(scene.study),
            headline.at_marker(scene),
            *facts,
        ]
        self.progress.change(self._more, disabled=self.view.trials >= MAX_TRIALS)
        self.progress.change(self._unpin, visible=bool(self.pins))

    def clear(self) -> None:
        self.frame = None
        self.chart.clear()
        self.trial.clear()
        self.sentences = ()
        self._headline.markup = headline.message("No answer for these settings.")
        self._facts.markup = ""

    def _remember_ghost(self, scene: Scene) -> None:
        if (last := self.frame) is None or last.scene.ledger is scene.ledger:
            return
        settled = last.curves[0]["trials"].max(initial=0) >= min(
            GHOST_TRIALS, last.scene.view.trials
        )
        if settled or self._ghost is None:
            self._ghost = last

    def _ghost_curve(self, scene: Scene) -> Curve | None:
        if self._ghost is None:
            return None
        before, axis = self._ghost.scene, scene.view.axis
        if (before.view.axis, before.view.metric) != (axis, scene.view.metric):
            return None
        parts = [differences([before.current[0], scene.current[0]], ignore=axis)[0]]
        names = ["seed"] if axis == "n" else ["n", "seed"]
        old, new = before.view.values(), scene.view.values()
        parts += [f"{name} = {old[name]:,}" for name in names if old[name] != new[name]]
        pinned = before.current[0].identity() in {pin.identity() for pin in scene.pinned}
        if not any(parts) or pinned:
            return None
        return replace(self._ghost.curves[0], label=f"Before: {', '.join(filter(None, parts))}")

    def _blank(self) -> Chart:
        metric = self.study.metrics[self.view.metric]
        y = Axis(metric.label, 0.002, 1.4, log=not metric.higher_is_better)
        return Chart(Axis("", min(self.axes["n"]), max(self.axes["n"]), log=True), y)

    def _lay_out(self) -> Any:
        owners = [self.view, self.study]
        shown = [
            name
            for owner in owners
            for name in owner.declared()
            if name not in {*self.hidden, *self.fixed, *self.trial_controls}
        ]
        plain = [name for name in self.plain_controls if name in shown]
        # A study's own settings come first; a short list is not worth folding.
        rest = [
            name
            for name in [*self.study.declared(), *self.view.declared()]
            if name in shown and name not in plain
        ]
        if len(shown) <= 6:
            plain, rest = plain + rest, []
        self.controls = stack(form(owners, plain, self.remedies, self.hidden))
        if not self.hidden:  # it may speak of a control that is not there
            self.controls.insert(0, html.Markup(html.tag("p", self.introduction, "prose")))
        if rest:
            self.controls.append(
                Fold("More settings", lambda: form(owners, rest, self.remedies, self.hidden)).view
            )
        main = stack(self.notice.view, self._headline, self.chart.view)
        self.notes = stack(self.progress, self._facts)
        return workbench(self.controls, main, self.notes, self.trial.view, self.trial_beside)


def _same_settings(one: Scene, other: Scene) -> bool:
    return one.ledger is other.ledger and one.view.values() == other.view.values()
