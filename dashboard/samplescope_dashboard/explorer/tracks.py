"""Curves that fill in as the workers deliver trials."""

import asyncio
from collections.abc import AsyncIterator, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from samplescope.charts.curves import Curve
from samplescope.experiments.trials import Row
from samplescope_dashboard.compute.jobs import FIRST_TRIALS, Job, Trials
from samplescope_dashboard.compute.ledger import Ledger
from samplescope_dashboard.compute.pool import Client
from samplescope_dashboard.ui.progress import Progress

FIRST_WAIT, LONGEST_WAIT = 0.2, 1.5


@dataclass(frozen=True)
class Place:
    """One point of a curve: an experiment at one n."""

    ledger: Ledger
    n: int

    def rows(self, trials: int) -> list[Row]:
        """Return as many of the first `trials` rows as there are."""
        return self.ledger.cells[self.n].rows[:trials]


class Track:
    """The points of one curve by their x, with the rows that they hold at this moment."""

    def __init__(self, label: str, places: Mapping[float, Place], trials: int) -> None:
        self.label, self.places = label, places
        self.rows = {x: rows for x in sorted(places) if (rows := places[x].rows(trials))}

    def curve(self, metric: str, label: str = "") -> Curve:
        """Summarise a column. `label` serves when the track has none."""
        return Curve.of(self.label or label, self.rows, metric)


class Orders:
    """Everything that one run has asked for. Leaving the `with` block abandons what is left."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._futures: dict[Hashable, asyncio.Future[Any]] = {}
        self._trials: dict[Place, int] = {}
        self._activity = "Finishing"
        self._complete = False
        self._count: tuple[int, int, str] | None = None
        self._first: list[asyncio.Future[Any]] = []

    def __enter__(self) -> "Orders":
        return self

    def __exit__(self, *_: object) -> None:
        for future in [*self._futures.values(), *self._first]:
            if not future.cancel() and not future.cancelled():
                future.exception()  # marks an error that several jobs shared as seen

    def want(self, places: Iterable[Place], trials: int) -> None:
        """Ask for trials at these places, and no longer at any others."""
        wanted = dict.fromkeys(places, trials)
        for place in self._trials.keys() - wanted.keys():
            self._futures.pop(place).cancel()
        for place in sorted(wanted.keys() - self._trials.keys(), key=lambda place: place.n):
            if not self._trials:
                first = Trials(place.ledger, place.n, min(FIRST_TRIALS, trials))
                self._first.append(self._client.submit(first))
            self._futures[place] = self._client.submit(Trials(place.ledger, place.n, trials))
        self._trials = wanted
        self._complete &= not self._pending()

    def result(self, key: Hashable, job: Job) -> Any:
        """Return a job's result, or None while it is awaited. Only the first call submits it."""
        if key not in self._futures:
            self._futures[key] = self._client.submit(job)
        future = self._futures[key]
        return future.result() if future.done() else None

    def follow(self, activity: str, task: "asyncio.Future[Any]") -> None:
        """Wait for a task of the run's own, and abandon it with the rest."""
        self._futures[task] = task
        self._complete = False
        self._activity = activity

    def count(self, done: int, total: int, unit: str) -> None:
        """Report progress in some other unit than trials."""
        self._count = done, total, unit

    def progress(self) -> Progress:
        """Count the trials, and estimate the time left if this visitor has all the workers."""
        done, seconds = 0, 0.0
        for place, trials in self._trials.items():
            have = min(len(place.ledger.cells[place.n].rows), trials)
            done += have
            seconds += (trials - have) * (place.ledger.cost(place.n) or 0)
        # A picture made before the last result arrived is not the finished one.
        waiting = "" if self._complete and not self._pending() else self._activity
        done, total, unit = self._count or (done, sum(self._trials.values()), "trials")
        return Progress(done, total, seconds / self._client.pool.size, waiting, unit)

    async def moments(self) -> AsyncIterator[None]:
        """Yield whenever a redraw is due: now, at the first whole curve, then ever less often."""
        wait = FIRST_WAIT
        while True:
            self._complete = not self._pending()
            yield
            for future in self._futures.values():
                if future.done():
                    future.result()
            awaited: Sequence[asyncio.Future[Any]] = self._pending()
            if not awaited:
                if self._complete:
                    return
                continue
            awaited = [future for future in self._first if not future.done()] or awaited
            # The wait starts after the redraw, so a busy server redraws less and catches up.
            await asyncio.wait(awaited, timeout=wait, return_when=asyncio.FIRST_EXCEPTION)
            wait = min(wait * 1.25, LONGEST_WAIT)

    def _pending(self) -> list["asyncio.Future[Any]"]:
        return [future for future in self._futures.values() if not future.done()]
