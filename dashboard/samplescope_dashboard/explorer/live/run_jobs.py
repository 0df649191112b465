"""What one run has asked of the workers, and when it is worth redrawing."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Hashable, Iterable
from typing import Any

from samplescope.engine.execution.inquiry import Inquiry
from samplescope.errors import SampleScopeError, TrialError
from samplescope_dashboard.compute.cache import CachedLog, TrialsAt
from samplescope_dashboard.compute.inquiries import pursue
from samplescope_dashboard.compute.jobs import Job, Trials, Urgency
from samplescope_dashboard.compute.pool import Client
from samplescope_dashboard.explorer.live.progress import Progress

SKETCH_TRIALS = 2
SKETCH_WAIT = 0.3
THEORY_WAIT = 0.025  # a theory curve that came just after the sketch would flicker in a drag
PAINT_SECONDS = 0.1  # lets the browser paint one picture before it is sent the next
FIRST_WAIT, LONGEST_WAIT = 0.35, 1.5
WAIT_PER_VISITOR = 0.08  # several times a redraw's cost, so a full room leaves the server free

Awaited = asyncio.Future[Any]


class RunJobs:
    """Everything that one run has asked for. Leaving the `with` block abandons what is left.

    A run that is `stopped` adds no trials to its curves, and waits for its pictures alone.
    """

    def __init__(self, client: Client, stopped: bool = False) -> None:
        self._client, self._stopped = client, stopped
        self._futures: dict[Hashable, Awaited] = {}
        self._urgent: dict[Urgency, list[Awaited]] = {each: [] for each in Urgency}
        self._trials: dict[TrialsAt, int] = {}
        self._inquiries: set[Hashable] = set()
        self._activity = "Finishing"
        self._complete = False
        self._count: tuple[int, int, str] | None = None

    def __enter__(self) -> "RunJobs":
        return self

    def __exit__(self, *_: object) -> None:
        for future in self._futures.values():
            if not future.cancel() and not future.cancelled():
                future.exception()  # marks an error that several jobs shared as seen

    def want(self, places: Iterable[TrialsAt], trials: int) -> None:
        """Ask for trials at these places, and no longer at any others."""
        if (wanted := dict.fromkeys(places, trials)) == self._trials or self._stopped:
            self._trials = wanted
            return
        if not self._trials:
            sketch = dict.fromkeys(wanted, min(SKETCH_TRIALS, trials))
            self.result("sketch", Trials(sketch, Urgency.SKETCH))
        if earlier := self._futures.pop("trials", None):
            earlier.cancel()
        self._trials = wanted
        self.result("trials", Trials(wanted))

    def result(self, key: Hashable, job: Job) -> Any:
        """Return a job's result, or None while it is awaited. Only the first call submits it."""
        if key not in self._futures:
            self._futures[key] = self._client.submit(job)
            self._urgent[job.urgency].append(self._futures[key])
            self._complete &= self._futures[key].done()
        future = self._futures[key]
        return future.result() if future.done() else None

    def follow(self, activity: str, task: Awaited) -> None:
        """Wait for a task of the run's own, and abandon it with the rest."""
        self._futures[task] = task
        self._complete = False
        self._activity = activity

    def inquire(self, log: CachedLog, key: Hashable, ask: Callable[[], Inquiry[list[str]]]) -> None:
        """Run an inquiry, once, and leave its sentences among the log's memos."""

        async def remember() -> None:
            try:
                found = await pursue(self._client, ask())
            except (SampleScopeError, TrialError) as error:  # a user's code, at another effect
                found = [f"A check could not be made. {error}"]
            with self._client.pool.lock:
                log.remember(key, found)

        if key not in log.memos and (log, key) not in self._inquiries:
            self._inquiries.add((log, key))
            self.follow("Checking the answer", asyncio.create_task(remember()))

    def count(self, done: int, total: int, unit: str) -> None:
        """Report progress in some other unit than trials."""
        self._count = done, total, unit

    def progress(self) -> Progress:
        """Count the trials, and estimate the time left at this visitor's share of the workers."""
        done, seconds, pool = 0, 0.0, self._client.pool
        for place, trials in self._trials.items():
            have = min(place.so_far.done, trials)
            done += have
            seconds += (trials - have) * (place.cost or 0)
        # A picture made before the last result arrived is not the finished one.
        waiting = "" if self._complete else self._activity
        done, total, unit = self._count or (done, sum(self._trials.values()), "trials")
        return Progress(done, total, seconds * max(pool.visitors, 1) / pool.cores, waiting, unit)

    async def sketched(self) -> None:
        """Wait, though not for long, until every point of the curves has a few trials."""
        await _wait(self._urgent[Urgency.SKETCH], SKETCH_WAIT)
        await _wait(self._urgent[Urgency.PICTURE], THEORY_WAIT)
        self._take_stock()

    async def moments(self) -> AsyncIterator[None]:
        """Yield whenever a redraw is due: as the urgent parts arrive, then ever less often."""
        if self._stopped:
            if pictures := _pending(self._urgent[Urgency.PICTURE]):
                await asyncio.wait(pictures)
                yield
            return
        wait = FIRST_WAIT
        await asyncio.sleep(PAINT_SECONDS)
        while not self._complete:
            urgent = [self._urgent[Urgency.SKETCH], self._urgent[Urgency.PICTURE]]
            awaited = next(filter(None, map(_pending, urgent)), self._futures.values())
            await _wait(awaited, max(wait, WAIT_PER_VISITOR * self._client.pool.visitors))
            self._take_stock()
            yield
            wait = min(wait * 1.4, LONGEST_WAIT)

    def _take_stock(self) -> None:
        """Raise any job's error, and note whether all have ended."""
        for future in self._futures.values():
            if future.done():
                future.result()
        self._complete = not _pending(self._futures.values())


def _pending(futures: Iterable[Awaited]) -> list[Awaited]:
    return [future for future in futures if not future.done()]


async def _wait(futures: Collection[Awaited], seconds: float) -> None:
    if pending := _pending(futures):
        await asyncio.wait(pending, timeout=seconds, return_when=asyncio.FIRST_EXCEPTION)
