"""A snapshot of the settings on a page, and the curves that they call for."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from samplescope.charts.marks import SERIES, VERMILION
from samplescope.engine.study import Study
from samplescope.engine.trials import Experiment
from samplescope.errors import SettingError
from samplescope.settings.choices import Choice
from samplescope.settings.vocabulary import speaking
from samplescope.views.settings import MAX_N
from samplescope.views.view import View
from samplescope_dashboard.compute.cache import CachedLog, TrialsAt
from samplescope_dashboard.compute.pool import Client
from samplescope_dashboard.explorer.live.curve import LiveCurve
from samplescope_dashboard.explorer.live.plan import LivePlan
from samplescope_dashboard.explorer.subjects import Subject, Varied, labels, other_curves


@functools.cache
def curve_sizes(per_decade: int) -> list[int]:
    """Return the only n that curves use, so that a longer curve reuses a shorter one's trials."""
    return sorted({round(10 ** (step / per_decade)) for step in range(8 * per_decade + 1)})


def _as_control(study: Study, name: str, value: object) -> str:
    label = getattr(study.declared().get(name), "label", name)
    return f"“{label}”" if value is None else f"“{label}” = {value}"


class Comparison:
    """One curve for each estimator of the study, then one for each pinned study."""

    def __init__(
        self, client: Client, subject: Subject, view: View, pins: Sequence[Subject]
    ) -> None:
        self._client = client
        self.study, self.view = subject.study.replace(), view.replace()
        self.subject = replace(subject, study=self.study)
        self.asked = view.values()
        """The view as the controls have it, before n is moved to a size that the study can have."""
        with speaking(partial(_as_control, self.study)):
            self.study.check()
        *self._ends, guess = view.usual_sizes(self.study)
        self.view.n = self.study.checked_n(self.study.sampling_unit.allowed(view.n or guess))
        self.target = view.target(self.study)
        self.varied: Varied = {} if view.axis == "n" else {view.axis: view.values_along(self.study)}
        self.current = self.subject.one_estimator_each()
        pinned = (
            each for pin in filter(self.counts_alike, pins) for each in pin.one_estimator_each()
        )
        self.pinned = other_curves(pinned, self.current, self.varied)
        oldest_first = labels([*self.pinned, *self.current], self.varied)
        self._labels = oldest_first[len(self.pinned) :] + oldest_first[: len(self.pinned)]
        self.logs = [self._open(each.study) for each in self.current]
        self._logs: dict[tuple[int, float | None], CachedLog | None] = {
            (index, None): log for index, log in enumerate(self.logs)
        }
        self.searches = [
            LivePlan(log, self.target, view.precision, view.max_plan_trials) for log in self.logs
        ]
        self.focus = view.focus(self.study.estimators)
        """Which estimator has its trial, its spread and its failed fits drawn."""

    def counts_alike(self, other: Subject) -> bool:
        """Whether another study's n counts the same thing, so that its curve can share the axis."""
        return other.study.sampling_unit.name == self.study.sampling_unit.name

    @property
    def at_marker(self) -> list[TrialsAt]:
        """Each estimator's trials at the chosen n."""
        return [TrialsAt(log, self.view.n) for log in self.logs]

    def follow_the_answer(self) -> None:
        """Move the marker to the answer once that is known, if no n has been chosen."""
        plan = self.searches[self.focus].plan
        if self.asked["n"] is None and plan and plan.n and not plan.provisional:
            self.view.n = plan.n

    def shows(self, study: Study, view: View) -> bool:
        """Whether these are still the settings that it was made from."""
        return (self.study.values(), self.asked) == (study.values(), view.values())

    def whose(self, index: int) -> str:
        """Return words to follow a result that is one estimator's. With one, there are none."""
        return f" ({self.study.estimators[index].title})" if len(self.current) > 1 else ""

    @property
    def x_now(self) -> float:
        """Where the settings stand on the horizontal axis."""
        axis = self.view.axis
        return float(self.view.n if axis == "n" else getattr(self.study, axis))

    def xs(self) -> list[float]:
        """Return the horizontal axis's values. Those of n stretch to the marker and answers."""
        if self.view.axis != "n":
            return sorted({*self.varied[self.view.axis], self.x_now})
        needed = [*self._ends, self.view.n]
        for plan in (search.plan for search in self.searches):
            if plan and plan.n:
                needed += [plan.n, plan.fall.n if plan.fall else plan.n]
        sizes = curve_sizes(self.view.sizes_per_decade)
        # A curve that ended at its answer would not show what more samples bring.
        beyond = [min(self.view.overshoot * n, MAX_N) for n in needed[3:]]
        low = max(n for n in sizes if n <= min(needed))
        high = min(n for n in sizes if n >= max(needed + beyond))
        return sorted({self.study.sampling_unit.allowed(n) for n in sizes if low <= n <= high})

    def live_curves(self) -> list[LiveCurve]:
        """Return the curves, labelled by what differs. Points over the size limits are left out."""
        studies, xs = [each.study for each in (*self.current, *self.pinned)], self.xs()
        curves = []
        for i, (study, label) in enumerate(zip(studies, self._labels, strict=True)):
            places = {x: place for x in xs if (place := self._place(i, study, x))}
            curves.append(LiveCurve(label, places, self.view.trials))
        return curves

    def styles(self) -> list[int]:
        """Number each curve's colour and marker. A method keeps its own, whatever else is shown."""
        methods = self.study.declared()["estimators"]
        assert isinstance(methods, Choice)
        chosen = [each.key for each in self.study.estimators]
        own = list(map([*methods.offered(), *chosen].index, chosen))
        taken = {style % len(SERIES) for style in own} | {SERIES.index(VERMILION)}  # the answer's
        taken = taken if len(taken) < len(SERIES) else set()
        free = (s for s in itertools.count() if s % len(SERIES) not in taken and s not in own)
        return [*own, *itertools.islice(free, len(self.pinned))]

    def _place(self, index: int, study: Study, x: float) -> TrialsAt | None:
        along_n = self.view.axis == "n"
        key = index, None if along_n else x
        if key not in self._logs:
            try:
                variant = study if along_n else study.replace(**{self.view.axis: x})
                self._logs[key] = self._open(variant)
            except SettingError:
                self._logs[key] = None
        log, n = self._logs[key], int(x) if along_n else self.view.n
        if log is None or n > log.experiment.study.largest_n:
            return None
        return None if n % log.experiment.study.sampling_unit.multiple_of else TrialsAt(log, n)

    def _open(self, study: Study) -> CachedLog:
        return self._client.log(Experiment(study, self.view.seed, [self.view.metric]))
