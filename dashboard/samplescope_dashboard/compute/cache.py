"""What has been computed for each experiment, in a cache of bounded size."""

import math
from collections import OrderedDict, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from samplescope.engine.trials import Batch, Experiment, Row

OVERHEAD_ROWS = 1000  # a trial's fixed cost is about that of this many samples
MAX_ROWS = 200_000  # about 90 MB
MEMO_ROWS = 200  # a memo or an empty log is charged as this many rows
MAX_MEMOS = 32


class Cell:
    """The trials of one experiment, which has one estimator, at one n."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        """Trials 0, 1, 2, … with no gap."""

        self.running: set[int] = set()
        self._early: dict[int, Row] = {}

    @property
    def started(self) -> int:
        """How many trials are done or under way."""
        return len(self.rows) + len(self._early) + len(self.running)

    def missing(self, trials: int, most: int) -> list[int]:
        """Return the first few of `trials` trials that nobody has started."""
        found = []
        for trial in range(len(self.rows), trials):
            if trial not in self.running and trial not in self._early:
                found.append(trial)
                if len(found) == most:
                    break
        return found

    def add(self, rows: list[Row]) -> None:
        """Store rows, which may arrive out of order."""
        self._early.update((row["trial"], row) for row in rows)
        while len(self.rows) in self._early:
            self.rows.append(self._early.pop(len(self.rows)))


class TrialLog:
    """The rows of one experiment, what they cost, and other results that follow from it."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.cells: defaultdict[int, Cell] = defaultdict(Cell)
        self.seconds_per_trial: dict[int, float] = {}
        self.memos: dict[Hashable, Any] = {}
        self.running: set[Hashable] = set()
        """The keys of the memos that are being computed."""

        self._rows = 0

    @property
    def size(self) -> int:
        """The memory held, in rows."""
        return self._rows + MEMO_ROWS * (1 + len(self.memos))

    def record(self, n: int, batch: Batch) -> None:
        """Keep some trials, and how long they took."""
        self.cells[n].add(batch.rows)
        self._rows += len(batch.rows)
        self.seconds_per_trial[n] = batch.seconds / len(batch.rows)

    def cost(self, n: int) -> float | None:
        """Estimate the seconds that a trial takes at n, once any trial has been timed."""
        if n in self.seconds_per_trial:
            return self.seconds_per_trial[n]
        if not (timed := dict(self.seconds_per_trial)):
            return None
        near = min(timed, key=lambda size: abs(math.log(size / n)))
        return timed[near] * (n + OVERHEAD_ROWS) / (near + OVERHEAD_ROWS)

    def remember(self, key: Hashable, value: Any) -> None:
        """Keep a result, and forget the oldest when there are too many."""
        self.memos[key] = value
        if len(self.memos) > MAX_MEMOS:
            del self.memos[next(iter(self.memos))]


@dataclass(frozen=True)
class TrialsAt:
    """One point of a curve: an experiment at one n."""

    log: TrialLog
    n: int

    @property
    def cell(self) -> Cell:
        """The trials there."""
        return self.log.cells[self.n]

    @property
    def cost(self) -> float | None:
        """The seconds that a trial there is expected to take, if anything is known."""
        return self.log.cost(self.n)

    def rows(self, trials: int) -> list[Row]:
        """Return as many of the first `trials` rows as there are."""
        return self.cell.rows[:trials]


class Cache:
    """Logs by their settings. The least recently used go first."""

    def __init__(self, max_rows: int = MAX_ROWS) -> None:
        self._max_rows = max_rows
        self._logs: OrderedDict[Hashable, TrialLog] = OrderedDict()
        # A log that a page still shows costs nothing more to share.
        self._in_use: WeakValueDictionary[Hashable, TrialLog] = WeakValueDictionary()

    @property
    def size(self) -> int:
        """The memory held, in rows."""
        return sum(log.size for log in self._logs.values())

    def log(self, experiment: Experiment) -> TrialLog:
        """Return the log that all equal experiments share."""
        key = experiment.study.identity(), experiment.seed, experiment.metrics
        if key not in self._logs:
            self.trim()
            self._logs[key] = self._in_use.setdefault(key, TrialLog(experiment))
        self._logs.move_to_end(key)
        return self._logs[key]

    def trim(self) -> None:
        """Drop logs until the cache fits. A page that shows one keeps it."""
        excess = self.size - self._max_rows
        while excess > 0:
            excess -= self._logs.popitem(last=False)[1].size
