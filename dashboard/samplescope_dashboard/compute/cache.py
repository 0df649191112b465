"""What has been computed for each experiment, in a cache of bounded size."""

from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from samplescope.engine.execution.trial_log import TrialLog, TrialsSoFar
from samplescope.engine.trials import Batch, Experiment, Row

MAX_ROWS = 200_000
RESTING_ROWS = 30_000
ROW_BYTES = 450
MEMO_ROWS = 200  # a memo or an empty log is charged as this many rows
MAX_MEMOS = 32


class CachedLog(TrialLog):
    """The trials of an experiment with one estimator, and other results that follow from it."""

    def __init__(self, experiment: Experiment) -> None:
        super().__init__(experiment)
        self.memos: dict[Hashable, Any] = {}
        self.running: set[Hashable] = set()
        """The keys of the memos that are being computed."""

        self._rows = 0

    @property
    def size(self) -> int:
        """The memory held, in rows."""
        held = self.experiment.payload_size // ROW_BYTES  # a pilot's rows, say
        return self._rows + held + MEMO_ROWS * (1 + len(self.memos))

    def record(self, n: int, batch: Batch) -> None:
        super().record(n, batch)
        self._rows += len(batch.rows)

    def remember(self, key: Hashable, value: Any) -> None:
        """Keep a result, and forget the oldest when there are too many."""
        self.memos[key] = value
        if len(self.memos) > MAX_MEMOS:
            del self.memos[next(iter(self.memos))]


@dataclass(frozen=True)
class TrialsAt:
    """One point of a curve: an experiment at one n."""

    log: CachedLog
    n: int

    @property
    def so_far(self) -> TrialsSoFar:
        """The trials there."""
        return self.log.at[self.n]

    @property
    def cost(self) -> float | None:
        """The seconds that a trial there is expected to take, if anything is known."""
        return self.log.cost(self.n)

    def rows(self, trials: int) -> list[Row]:
        """Return as many of the first `trials` rows as there are."""
        return self.so_far.first(trials)


class Cache:
    """Logs by their settings. The least recently used go first."""

    def __init__(self, max_rows: int = MAX_ROWS) -> None:
        self._max_rows = max_rows
        self._logs: OrderedDict[Hashable, CachedLog] = OrderedDict()
        # A log that a page still shows costs nothing more to share.
        self._in_use: WeakValueDictionary[Hashable, CachedLog] = WeakValueDictionary()

    @property
    def size(self) -> int:
        """The memory held, in rows."""
        return sum(log.size for log in self._logs.values())

    def log(self, experiment: Experiment) -> CachedLog:
        """Return the log that all equal experiments share."""
        key = experiment.identity()
        if key not in self._logs:
            self.trim()
            self._logs[key] = self._in_use.setdefault(key, CachedLog(experiment))
        self._logs.move_to_end(key)
        return self._logs[key]

    def trim(self) -> None:
        """Drop logs until the cache fits. A page that shows one keeps it."""
        excess = self.size - self._max_rows
        while excess > 0:
            excess -= self._logs.popitem(last=False)[1].size

    def rest(self) -> None:
        """Forget a crowd's results whole: a few would hold on to the memory that all had used."""
        if self.size > RESTING_ROWS:
            self._logs.clear()
