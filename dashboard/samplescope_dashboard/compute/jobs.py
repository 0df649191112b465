"""What a visitor can ask the workers for. The pool calls every method under its lock."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from concurrent.futures import Future, InvalidStateError
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import partial
from typing import Any

from samplescope.engine.execution.trial_log import OVERHEAD_ROWS
from samplescope.engine.trials import Batch, Experiment, run_batch
from samplescope_dashboard.compute.cache import CachedLog, TrialsAt

LONG_SECONDS = 0.25  # a trial that takes longer is not for the quick lane
TASK_SECONDS = 0.03  # a newcomer's first curve waits for one such task to end


class Urgency(IntEnum):
    """What a page needs first. Anyone's more urgent job goes before anyone's less urgent one."""

    SKETCH = auto()
    PICTURE = auto()
    DETAIL = auto()


Accepts = Callable[[float | None], bool]
"""Says whether a worker takes work of so many seconds; None is a cost not yet known."""


@dataclass(frozen=True)
class Task:
    """One call for a worker to make, and the trials that it was given."""

    call: Callable[[], Any]
    trials: Sequence[tuple[TrialsAt, list[int]]] = ()
    untimed: bool = False
    """Whether nothing says how long it will take."""


class Job(ABC):
    """A request, done in tasks. Cancelling its future abandons it."""

    is_errand = False

    def __init__(self, urgency: Urgency, logs: Iterable[CachedLog] = ()) -> None:
        self.future: Future[Any] = Future()
        self.urgency = urgency
        self.logs = frozenset(logs)
        self.served = 0.0
        """The worker seconds that it has had."""

        self.presumed_long = False
        """Whether a task of unknown cost is taken to be long."""

        self.losses = 0
        self.interruptions = 0

    @abstractmethod
    def ready(self, accepts: Accepts) -> bool:
        """Whether there is an acceptable task that nobody has started."""

    @abstractmethod
    def claim(self, accepts: Accepts) -> Task:
        """Take the next task of a job that is ready."""

    @abstractmethod
    def release(self, task: Task, result: Any) -> None:
        """Hand a task back with its result, or with None if it did not finish."""

    @abstractmethod
    def settle(self) -> None:
        """Complete the future if everything asked for is there."""

    @abstractmethod
    def overran(self, task: Task, seconds: float) -> None:
        """Learn that a task takes at least this long."""

    def affects(self, other: "Job") -> bool:
        """Whether another job needs a fresh look, once a task of this one has ended."""
        return other.future.cancelled() or not self.logs.isdisjoint(other.logs)

    def needs(self, task: Task) -> bool:
        """Whether another job's task counts towards this one."""
        return False

    def end(self, result: Any = None, error: BaseException | None = None) -> None:
        """Complete the future, unless it has just been cancelled."""
        with contextlib.suppress(InvalidStateError):
            self.future.set_exception(error) if error else self.future.set_result(result)


class Trials(Job):
    """So many trials at each of some places. Visitors who want the same trials share them."""

    def __init__(self, wanted: Mapping[TrialsAt, int], urgency: Urgency = Urgency.DETAIL) -> None:
        super().__init__(urgency, (place.log for place in wanted))
        self._wanted = dict(wanted)

    def ready(self, accepts: Accepts) -> bool:
        return any(self._is_open(place, accepts) for place in self._wanted)

    def claim(self, accepts: Accepts) -> Task:
        places = [place for place in self._wanted if self._is_open(place, accepts)]
        # Small n leads, but never by far, so that the whole curve sharpens together.
        places.sort(key=lambda place: (place.n + OVERHEAD_ROWS) * (1 + place.so_far.started))
        claimed: list[tuple[TrialsAt, list[int]]] = []
        left = TASK_SECONDS
        for place in places:
            cost = place.cost or 0
            if place.cost is None and any(place.log is each.log for each, _ in claimed):
                continue  # the smallest n is timed first, and the others follow from it
            if claimed and cost > left:
                break
            affordable = max(int(left / cost), 1) if cost else 2
            trials = place.so_far.missing(self._wanted[place], affordable)
            place.so_far.running.update(trials)
            claimed.append((place, trials))
            left -= cost * len(trials)
        work = [(place.log.experiment, place.n, trials) for place, trials in claimed]
        untimed = any(place.cost is None for place, _ in claimed)
        return Task(partial(_run_while_quick, work), claimed, untimed)

    def release(self, task: Task, result: list[Batch] | None) -> None:
        for place, trials in task.trials:
            place.so_far.running.difference_update(trials)
        for (place, _), batch in zip(task.trials, result or [], strict=False):
            place.log.record(place.n, batch)

    def settle(self) -> None:
        if all(place.so_far.done >= count for place, count in self._wanted.items()):
            self.end()

    def overran(self, task: Task, seconds: float) -> None:
        for place, _ in task.trials:
            place.log.seconds_per_trial[place.n] = seconds

    def needs(self, task: Task) -> bool:
        return any(place in self._wanted for place, _ in task.trials)

    def _is_open(self, place: TrialsAt, accepts: Accepts) -> bool:
        if not place.so_far.missing(self._wanted[place], 1):
            return False
        doubted = self.presumed_long and place.n not in place.log.seconds_per_trial
        return accepts(None if doubted else place.cost)


def _run_while_quick(work: Sequence[tuple[Experiment, int, list[int]]]) -> list[Batch]:
    """Run batches in order, and leave the rest undone once they prove slower than was thought."""
    batches, seconds = [], 0.0
    for experiment, n, trials in work:
        batches.append(run_batch(experiment, n, trials))
        if (seconds := seconds + batches[-1].seconds) > 2 * TASK_SECONDS:
            break
    return batches


class Errand(Job):
    """One call of a function, for a visitor who is waiting for that alone."""

    is_errand = True

    def __init__(self, function: Callable[[], Any]) -> None:
        super().__init__(Urgency.PICTURE)
        self._function = function
        self._running = False

    def ready(self, accepts: Accepts) -> bool:
        return not self._running

    def claim(self, accepts: Accepts) -> Task:
        self._running = True
        return Task(self._function)

    def release(self, task: Task, result: Any) -> None:
        self._running = False
        if result is not None:
            self.end(result)

    def settle(self) -> None:
        pass

    def overran(self, task: Task, seconds: float) -> None:
        pass


class Memo(Job):
    """A call whose result is kept at a place. Unless it is quick, it costs about a trial there."""

    def __init__(
        self, place: TrialsAt, key: Hashable, function: Callable[[], Any], is_quick: bool = False
    ) -> None:
        super().__init__(Urgency.PICTURE, [place.log])
        self._place, self._key, self._function = place, key, function
        self._is_quick, self._seconds = is_quick, 0.0

    def ready(self, accepts: Accepts) -> bool:
        log = self._place.log
        unclaimed = self._key not in log.memos and self._key not in log.running
        is_timed = self._is_quick or self._place.cost is not None
        return unclaimed and is_timed and accepts(self._cost())

    def claim(self, accepts: Accepts) -> Task:
        self._place.log.running.add(self._key)
        return Task(self._function, untimed=True)

    def release(self, task: Task, result: Any) -> None:
        self._place.log.running.discard(self._key)
        if result is not None:
            self._place.log.remember(self._key, result)

    def settle(self) -> None:
        if self._key in (memos := self._place.log.memos):
            self.end(memos[self._key])

    def overran(self, task: Task, seconds: float) -> None:
        self._seconds = seconds

    def _cost(self) -> float | None:
        """A long trial means a long call. A quick one leaves the call's cost a guess."""
        seconds = max(self._place.cost or 0, self._seconds)
        return seconds if seconds > LONG_SECONDS else None
