"""Whose turn it is. The pool calls every method under its lock.

Work goes to one of three lanes, each with its own workers, so that nothing short waits behind
something long. Within a lane, whoever has had the least time lately goes next.
"""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from operator import itemgetter
from weakref import WeakKeyDictionary

from samplescope_dashboard.compute.jobs import LONG_SECONDS, Accepts, Job, Task
from samplescope_dashboard.compute.worker import Worker

HEAVY_SECONDS = 10.0
USAGE_HALF_LIFE = 5.0
PATIENCE_SECONDS = 1.0  # ending a process costs more than this, so shorter waits are left to pass
TURN_SECONDS = 10.0


class Queue:
    """One visitor's jobs."""

    def __init__(self) -> None:
        self.jobs: list[Job] = []
        self.guessing = False
        """Whether a task of unknown cost is under way in the quick lane."""

        self._heavy_until = 0.0

    def add(self, job: Job) -> None:
        """Take a job. One long trial is usually followed by more, as a slider moves on."""
        job.presumed_long = time.monotonic() < self._heavy_until
        self.jobs.append(job)

    def overran(self) -> None:
        """Trust no guess of a quick task for a while, since each wrong one costs a process."""
        self._heavy_until = time.monotonic() + HEAVY_SECONDS
        for job in self.jobs:
            job.presumed_long = True

    def tidy(self) -> None:
        """Complete the jobs whose results are there, and drop those that have ended."""
        for job in self.jobs:
            if not job.future.done():
                job.settle()
        self.jobs = [job for job in self.jobs if not job.future.done()]


@dataclass(eq=False)
class Turn:
    """A task of a visitor's job, on a worker."""

    queue: Queue
    job: Job
    task: Task
    worker: Worker
    wanted_at: float = field(default_factory=time.monotonic)
    """When some job was last seen to need it."""

    ending: bool = False


@dataclass
class _Share:
    """What one visitor has had of a lane."""

    seconds: float = 0.0
    at: float = 0.0
    waiting_since: float | None = None

    def lately(self, now: float) -> float:
        return float(self.seconds * 0.5 ** ((now - self.at) / USAGE_HALF_LIFE))


class Lane(ABC):
    """Workers for one kind of work, of which a visitor may hold `most` at once."""

    def __init__(self, workers: int, most: int, niceness: int) -> None:
        self.workers = [Worker(niceness) for _ in range(workers)]
        self.turns: list[Turn] = []
        self._most = most
        self._line: set[Queue] = set()
        self._shares: WeakKeyDictionary[Queue, _Share] = WeakKeyDictionary()

    @abstractmethod
    def takes(self, job: Job, queue: Queue) -> Accepts | None:
        """Return which tasks of a job belong here, or None if none does."""

    def consider(self, queue: Queue) -> bool:
        """Put a visitor in line if there is work of theirs for this lane, and say if there is."""
        if found := any(self._ready(job, queue) for job in queue.jobs):
            self._line.add(queue)
        else:
            self._line.discard(queue)
        return found

    def begin(self, worker: Worker) -> Turn | None:
        """Give a free worker the task that has the best claim to it."""
        now, claims = time.monotonic(), []
        for queue in self._line:
            if (held := self._held(queue)) < self._most:
                had = self._share(queue).lately(now)
                claims += [(self._rank(job, held, had), queue, job) for job in queue.jobs]
        for _, queue, job in sorted(claims, key=itemgetter(0)):
            if accepts := self._ready(job, queue):
                self.turns.append(turn := Turn(queue, job, job.claim(accepts), worker))
                queue.guessing |= self._is_guess(turn)
                self._share(queue).waiting_since = None
                return turn
        return None

    def end(self, turn: Turn, seconds: float) -> None:
        """Charge a visitor for a turn."""
        self.turns.remove(turn)
        share, now = self._share(turn.queue), time.monotonic()
        share.seconds, share.at = share.lately(now) + seconds, now
        turn.job.served += seconds
        turn.queue.guessing &= not self._is_guess(turn)

    def wait(self, queue: Queue) -> float:
        """Return how long a visitor has been seen to have work for this lane, and no worker."""
        share, now = self._share(queue), time.monotonic()
        if self._held(queue) or not self.consider(queue):
            share.waiting_since = None
            return 0.0
        share.waiting_since = share.waiting_since or now
        return now - share.waiting_since

    def must_yield(self, turn: Turn) -> bool:
        """Whether a long turn has to end, unfinished, for a visitor who has no worker at all."""
        if len(self.turns) < len(self.workers) or any(each.ending for each in self.turns):
            return False
        # The least work is lost by ending the youngest turn of whoever holds the most.
        owner = max(self.turns, key=lambda each: (self._held(each.queue), -each.worker.seconds))
        if self._held(owner.queue) > 1:
            due = turn is owner and turn.worker.seconds > PATIENCE_SECONDS
        else:  # each turn is twice as long as the last, so that every job ends some time
            due = turn.worker.seconds > TURN_SECONDS * 2**turn.job.interruptions
        turn.ending = due and any(self.wait(each) > PATIENCE_SECONDS for each in list(self._line))
        return turn.ending

    def _rank(self, job: Job, held: int, had: float) -> tuple[float, ...]:
        return held, had, job.urgency, job.served

    def _is_guess(self, turn: Turn) -> bool:
        return False

    def _ready(self, job: Job, queue: Queue) -> Accepts | None:
        accepts = None if job.future.done() else self.takes(job, queue)
        return accepts if accepts and job.ready(accepts) else None

    def _held(self, queue: Queue) -> int:
        return sum(turn.queue is queue for turn in self.turns)

    def _share(self, queue: Queue) -> _Share:
        return self._shares.get(queue) or self._shares.setdefault(queue, _Share())


class QuickLane(Lane):
    """Short tasks of trials. Every page's first curve comes before any page's finer points."""

    def takes(self, job: Job, queue: Queue) -> Accepts | None:
        # One guess at a time, so that a visitor whose guess is wrong holds up one worker at most.
        guess = not (queue.guessing or job.presumed_long)
        return None if job.is_errand else lambda s: guess if s is None else s <= LONG_SECONDS

    def _is_guess(self, turn: Turn) -> bool:
        return turn.task.untimed

    def _rank(self, job: Job, held: int, had: float) -> tuple[float, ...]:
        return job.urgency, had, job.served


class LongLane(Lane):
    """Long trials, at so low a priority that they take only the time that others leave."""

    def takes(self, job: Job, queue: Queue) -> Accepts | None:
        guess = job.presumed_long
        return None if job.is_errand else lambda s: guess if s is None else s > LONG_SECONDS


class ErrandLane(Lane):
    """Reading an upload, fitting it, and making files."""

    def takes(self, job: Job, queue: Queue) -> Accepts | None:
        return (lambda _: True) if job.is_errand else None
