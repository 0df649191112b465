"""What a visitor can ask the workers for. The pool calls every method under its lock."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from concurrent.futures import Future, InvalidStateError
from functools import partial
from typing import Any

from samplescope.experiments.trials import Batch, run_batch
from samplescope_dashboard.compute.ledger import OVERHEAD_ROWS, Ledger

BATCH_SECONDS = 0.05
FIRST_TRIALS = 2


class Job(ABC):
    """A request, done in pieces. Cancelling its future abandons it."""

    def __init__(self, background: bool = False) -> None:
        self.future: Future[Any] = Future()
        self.background = background
        self.losses = 0

    @abstractmethod
    def next_cost(self) -> float | None:
        """Return the seconds of the smallest piece that could start now; None if none can."""

    @abstractmethod
    def rank(self) -> float:
        """Return the job's place among its visitor's jobs, lowest first."""

    @abstractmethod
    def claim(self) -> Callable[[], Any]:
        """Take the next piece, for a worker to call."""

    @abstractmethod
    def release(self, piece: Any, result: Any) -> None:
        """Hand a piece back with its result, or with None if it did not finish."""

    @abstractmethod
    def settle(self) -> None:
        """Complete the future if everything asked for is there."""

    @abstractmethod
    def overran(self, seconds: float) -> None:
        """Learn that a piece takes at least this long."""

    def serves(self, other: "Job") -> bool:
        """Whether this job's pieces count towards another."""
        return other is self

    def end(self, result: Any = None, error: BaseException | None = None) -> None:
        """Complete the future, unless it has just been cancelled."""
        with contextlib.suppress(InvalidStateError):
            self.future.set_exception(error) if error else self.future.set_result(result)


class Trials(Job):
    """The first `count` trials at one n. Visitors who want the same trials share them."""

    def __init__(self, ledger: Ledger, n: int, count: int, background: bool = False) -> None:
        super().__init__(background)
        self.ledger, self.n, self.count = ledger, n, count
        self.cell = ledger.cells[n]

    def next_cost(self) -> float | None:
        if not self.cell.missing(self.count, 1):
            return None
        if (cost := self.ledger.cost(self.n)) is not None:
            return cost
        # Until one trial has been timed, nothing says which lane the others belong in.
        return None if any(cell.running for cell in list(self.ledger.cells.values())) else 0.0

    def rank(self) -> float:
        # A sketch of the whole curve comes first. Then small n leads, but never by far.
        started = self.cell.started
        return (self.n + OVERHEAD_ROWS) * (1 if started < FIRST_TRIALS else 4 * started)

    def claim(self) -> Callable[[], Batch]:
        cost = self.ledger.cost(self.n)
        affordable = max(int(BATCH_SECONDS / cost), 1) if cost else 1
        ramp = self.count if self.background else max(FIRST_TRIALS, 3 * self.cell.started)
        trials = self.cell.missing(self.count, min(affordable, ramp))
        self.cell.running.update(trials)
        return partial(run_batch, self.ledger.experiment, self.n, trials)

    def release(self, piece: "partial[Batch]", result: Batch | None) -> None:
        self.cell.running.difference_update(piece.args[2])
        if result is not None:
            self.cell.add(result.rows)
            self.ledger.seconds_per_trial[self.n] = result.seconds / len(result.rows)

    def settle(self) -> None:
        if len(self.cell.rows) >= self.count:
            self.end(self.cell.rows[: self.count])

    def overran(self, seconds: float) -> None:
        self.ledger.seconds_per_trial[self.n] = seconds

    def serves(self, other: Job) -> bool:
        return isinstance(other, Trials) and other.cell is self.cell


class Call(Job):
    """One call of a function, which waits only for a first sketch of the curve."""

    def __init__(self, function: Callable[[], Any], seconds: float = 0.0) -> None:
        super().__init__()
        self._function, self._seconds = function, seconds
        self._running = False

    def next_cost(self) -> float | None:
        return None if self._running else self._seconds

    def rank(self) -> float:
        return 8 * OVERHEAD_ROWS

    def claim(self) -> Callable[[], Any]:
        self._running = True
        return self._function

    def release(self, piece: Any, result: Any) -> None:
        self._running = False
        if result is not None:
            self.end(result)

    def overran(self, seconds: float) -> None:
        self._seconds = seconds

    def settle(self) -> None:
        pass


class Memo(Call):
    """A call whose result is kept in a ledger, and which costs about as much as a trial at n."""

    def __init__(self, ledger: Ledger, key: Hashable, function: Callable[[], Any], n: int) -> None:
        super().__init__(function)
        self._ledger, self._key, self._n = ledger, key, n

    def next_cost(self) -> float | None:
        cost = None if self._running else self._ledger.cost(self._n)
        return None if cost is None else max(cost, self._seconds)

    def release(self, piece: Any, result: Any) -> None:
        if result is not None:
            self._ledger.remember(self._key, result)
        super().release(piece, result)

    def settle(self) -> None:
        if self._key in self._ledger.memos:
            self.end(self._ledger.memos[self._key])
