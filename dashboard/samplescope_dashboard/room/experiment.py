"""The class as the experiment: each student runs one trial of what the projector shows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from samplescope.charts.marks import VIOLET, Chart, Dots, Line, Mark
from samplescope.engine.metric import Metric
from samplescope.engine.summary import quantile
from samplescope.engine.trials import Experiment
from samplescope.views.settings import MAX_TRIALS
from samplescope_dashboard.compute.jobs import Errand
from samplescope_dashboard.compute.pool import Client, shared_pool
from samplescope_dashboard.explorer.comparison import Comparison
from samplescope_dashboard.room.room import News, Room

ENOUGH_FOR_A_BAND = 10
_LABEL = "The class"
_GOLDEN = 0.6180339887  # its multiples, and those of √2, spread evenly over the unit interval


@dataclass(frozen=True)
class Assignment:
    """The trial that each student is asked for."""

    lesson: str
    settings: str
    """Tells apart experiments whose trials must not be mixed, after a restart too."""

    n: int
    metric: str
    experiment: Experiment = field(compare=False)

    @classmethod
    def of(cls, lesson: str, comparison: Comparison) -> "Assignment":
        """Return the trial that a page shows in detail."""
        experiment, view = comparison.logs[comparison.focus].experiment, comparison.view
        settings = f"{experiment.study!r}, seed {view.seed}, {view.metric}"
        return cls(lesson, settings, view.n, view.metric, experiment)

    @property
    def measure(self) -> Metric:
        """What a trial is scored by."""
        return self.experiment.study.metrics[self.metric]

    def scores(self, room: Room) -> dict[int, float]:
        """Return the class's scores so far, by seat."""
        return room.trials(self.lesson, self.settings).get(self.n, {})

    async def draw(self, room: Room, seat: int) -> None:
        """Run a student's trial. It is none of the curve's, and no other student's."""
        trial = Errand(partial(self.experiment.rows, self.n, [MAX_TRIALS + seat]))
        if room not in _clients:  # the whole class takes one visitor's share of the workers
            _clients[room] = Client(shared_pool())
        (row,) = await _clients[room].submit(trial)
        room.add_trial(self.lesson, self.settings, self.n, seat, row[self.metric])


_assignments: WeakKeyDictionary[Room, Assignment] = WeakKeyDictionary()
_clients: WeakKeyDictionary[Room, Client] = WeakKeyDictionary()


def assign(room: Room, assignment: Assignment) -> None:
    """Ask the class for a trial, in place of the last one."""
    if _assignments.get(room) != assignment:
        _assignments[room] = assignment
        room.tell(News.TRIALS)


def assigned(room: Room) -> Assignment | None:
    """Return the trial that the class may draw now, if there is one."""
    poll, assignment = room.current, _assignments.get(room)
    is_open = poll and assignment and poll.name == assignment.lesson and not poll.is_secret
    return assignment if is_open else None


def scatter(seat: int) -> tuple[float, float]:
    """Return a seat's two offsets, from −1 to 1, which keep equal scores from hiding each other."""
    return 2 * ((0.5 + seat * _GOLDEN) % 1) - 1, 2 * ((0.5 + seat * 2**0.5) % 1) - 1


def with_class(room: Room, lesson: str, comparison: Comparison, chart: Chart) -> Chart:
    """Add a dot for each student's trial of the page's settings, at every n that was tried."""
    assignment = Assignment.of(lesson, comparison)
    places: Mapping[float, Mapping[int, float]] = {
        float(n): scores for n, scores in room.trials(lesson, assignment.settings).items()
    }
    if comparison.view.axis != "n":
        places = {comparison.x_now: places[assignment.n]} if assignment.n in places else {}
    marks = [
        m for x, scores in places.items() for m in _marks(chart, x, scores, assignment.measure)
    ]
    return replace(chart, marks=[*chart.marks, *marks])


def _marks(chart: Chart, x: float, scores: Mapping[int, float], metric: Metric) -> list[Mark]:
    across, up = np.array([scatter(seat) for seat in scores]).T
    values = np.array(list(scores.values()))
    width = chart.x.at(0.025)
    xs = x * (width / chart.x.low) ** across if chart.x.log else x + (width - chart.x.low) * across
    # A score beyond the axis, such as an error of 0, lands on its edge.
    heights = values + 0.025 * up if metric.is_event else values
    ys = heights.clip(chart.y.at(0.01), chart.y.at(0.99))
    hover = [f"A student's trial: {value:.3g}" for value in values]
    marks: list[Mark] = [Dots(xs, ys, VIOLET, _LABEL, 0.75, size=8, hover=hover)]
    if metric.is_event:
        marks.append(Dots([x], [values.mean()], VIOLET, _LABEL, 1, "star", 20))
    elif len(values) >= ENOUGH_FOR_A_BAND:
        for level in (quantile(list(values), share) for share in (0.1, 0.9)):
            ends = [xs.min(), xs.max()]
            marks.append(Line(ends, [level] * 2, VIOLET, _LABEL, width=3))
    return marks


def in_words(scores: Mapping[int, float], assignment: Assignment) -> str:
    """Say what the class's trials have found."""
    if not scores:
        return f"Each phone can now draw a trial at n = {assignment.n:,}."
    metric, mean = assignment.measure, np.mean(list(scores.values()))
    found = (
        f"{metric.event} in {mean:.0%}" if metric.is_event else f"mean {metric.label} {mean:.3g}"
    )
    trials = "1 trial" if len(scores) == 1 else f"{len(scores):,} trials"
    return f"The class has drawn {trials} at n = {assignment.n:,}: {found}."
