"""Spread trials over an executor, in batches sized by what they turn out to cost."""

import itertools
import operator
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass, replace
from typing import TypeVar

from samplescope.engine.execution.trial_log import TrialLog
from samplescope.engine.trials import Batch, Row, run_batch
from samplescope.numerics.blas import one_blas_thread

T = TypeVar("T")

BATCH_SECONDS = 0.2
IN_PROCESS_SECONDS = 0.5  # less work than this ends before new workers would have started
STARTING_SECONDS = 5.0
MAX_IN_FLIGHT = 1024
QUEUED_PER_WORKER = 3
MAX_RESTARTS = 3
SILENT_SECONDS = 5.0


@dataclass(frozen=True)
class Work:
    """Some trials of an experiment at one n, and the log that they go into."""

    log: TrialLog
    n: int
    trials: Sequence[int]


class Dispatcher:
    """Runs work on an executor.

    One with so many `local_workers` is started once that pays, and again if it breaks.
    `on_silence` is called whenever some seconds pass without any result.
    """

    def __init__(
        self,
        executor: Callable[[], Executor],
        local_workers: int = 0,
        on_silence: Callable[[], None] = lambda: None,
    ) -> None:
        self._executor, self._local, self._on_silence = executor, local_workers > 0, on_silence
        self._most_running = QUEUED_PER_WORKER * local_workers or MAX_IN_FLIGHT
        self._seconds_in_process = 0.0

    def run(self, work: Sequence[Work]) -> Iterator[tuple[Work, list[Row]]]:
        """Log each batch as it ends, and yield it with its rows, in no fixed order."""
        probes, remainder = [], []
        for item in sorted(work, key=lambda item: item.n):
            if item.trials and item.n not in item.log.seconds_per_trial:
                probes.append(replace(item, trials=item.trials[:1]))
                item = replace(item, trials=item.trials[1:])
            remainder.append(item)
        yield from self._execute(deque(probes))
        # Taking turns fills in the whole curve early, and keeps a stopped run balanced.
        turns = itertools.zip_longest(*map(self._split, remainder))
        yield from self._execute(deque(batch for turn in turns for batch in turn if batch))

    def map(self, calls: Sequence[Callable[[], T]]) -> Iterator[T]:
        """Make some calls that cost alike, and yield their results in order."""
        queue = deque(calls)
        while queue and self._local and self._seconds_in_process < IN_PROCESS_SECONDS:
            start = time.perf_counter()
            with one_blas_thread():
                result = queue.popleft()()
            seconds = time.perf_counter() - start
            # New workers must import what the calls need, so they start only for a long queue.
            self._seconds_in_process += seconds if seconds * len(queue) > STARTING_SECONDS else 0
            yield result
        if queue:
            yield from self._executor().map(operator.call, queue)

    def _split(self, item: Work) -> list[Work]:
        count = len(item.trials)
        if count == 0:
            return []
        size = max(1, int(BATCH_SECONDS / max(item.log.seconds_per_trial[item.n], 1e-6)))
        return [replace(item, trials=item.trials[i : i + size]) for i in range(0, count, size)]

    def _execute(self, queue: deque[Work]) -> Iterator[tuple[Work, list[Row]]]:
        while queue and self._local and self._seconds_in_process < IN_PROCESS_SECONDS:
            item = queue.popleft()
            batch = run_batch(item.log.experiment, item.n, item.trials)
            self._seconds_in_process += batch.seconds
            item.log.record(item.n, batch)
            yield item, batch.rows
        for item in queue if self._local else ():
            item.log.experiment.payload  # noqa: B018 - the executor would hide why it cannot be sent
        for restarts in itertools.count():
            if not queue:
                return
            try:
                yield from self._drain(queue, self._executor())
            except BrokenExecutor:
                if not self._local or restarts == MAX_RESTARTS:
                    raise

    def _drain(self, queue: deque[Work], executor: Executor) -> Iterator[tuple[Work, list[Row]]]:
        running: dict[Future[Batch], Work] = {}
        try:
            while queue or running:
                while queue and len(running) < self._most_running:
                    item = queue[0]
                    job = executor.submit(run_batch, item.log.experiment, item.n, item.trials)
                    running[job] = queue.popleft()
                while not (done := wait(running, SILENT_SECONDS, FIRST_COMPLETED).done):
                    self._on_silence()
                for job in done:
                    batch = job.result()
                    item = running.pop(job)
                    item.log.record(item.n, batch)
                    yield item, batch.rows
        finally:
            queue.extend(running.values())
            # Local jobs are few, and loky fails on a cancelled one when Ctrl-C ends its workers.
            for job in () if self._local else running:
                job.cancel()
