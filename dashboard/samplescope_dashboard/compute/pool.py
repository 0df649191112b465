"""Share the workers among visitors.

Whoever has had the least worker time lately goes next. Trials too long to wait behind run in a
second lane of low-priority processes, so they take only the time that quick ones leave.
"""

import asyncio
import atexit
import functools
import math
import threading
import time
from typing import Any

import loky

from samplescope.experiments.trials import Experiment
from samplescope_dashboard.compute.jobs import Job
from samplescope_dashboard.compute.ledger import Cache, Ledger
from samplescope_dashboard.compute.worker import OverrunError, Worker, WorkerLostError

MAX_WORKERS = 8
SLOW_SECONDS = 0.25
QUICK_LIMIT = 5.0  # what takes this long was misjudged, or never ends
USAGE_HALF_LIFE = 5.0
BACKGROUND_WEIGHT = 8.0  # a visitor's background jobs get an eighth of what the others get
MAX_LOSSES = 3
PRIVATE_ROWS = 30_000


class Client:
    """One visitor's access to the pool."""

    def __init__(self, pool: "Pool") -> None:
        self.pool = pool
        self.jobs: list[Job] = []
        self.background_lead = 0.0
        self._own_cache = Cache(PRIVATE_ROWS)
        self._usage, self._charged_at = 0.0, time.monotonic()

    def ledger(self, experiment: Experiment) -> Ledger:
        """Return what is known of an experiment."""
        with self.pool.changed:
            cache = self._own_cache if experiment.study.private else self.pool.cache
            return cache.ledger(experiment)

    def submit(self, job: Job) -> "asyncio.Future[Any]":
        """Queue a job. Cancelling the returned future abandons it."""
        self.pool.add(self, job)
        if not job.future.done():
            return asyncio.wrap_future(job.future)
        # A cached answer must not have to wait for a turn of the event loop.
        future = asyncio.get_running_loop().create_future()
        future.set_result(job.future.result())
        return future

    def usage(self, now: float) -> float:
        """Return the worker seconds that the visitor has had lately."""
        return float(self._usage * 0.5 ** ((now - self._charged_at) / USAGE_HALF_LIFE))

    def charge(self, job: Job, seconds: float) -> None:
        """Count worker time against the visitor."""
        now = time.monotonic()
        self._usage, self._charged_at = self.usage(now) + seconds, now
        lead = self.background_lead + seconds * (BACKGROUND_WEIGHT if job.background else -1)
        self.background_lead = min(max(lead, -0.2), 1.0)

    def next_job(self, slow: bool) -> Job | None:
        """Return the visitor's most urgent job for a lane."""
        background_first = self.background_lead < 0
        for job in sorted(self.jobs, key=lambda j: (j.background != background_first, j.rank())):
            cost = None if job.future.done() else job.next_cost()
            if cost is not None and (cost > SLOW_SECONDS) == slow:
                return job
        return None


class Pool:
    """Workers, each fed by a thread so that none waits for a busy event loop."""

    def __init__(self, workers: int, cache: Cache | None = None) -> None:
        self.cache = cache or Cache()
        self.changed = threading.Condition()
        self.size = workers
        self.workers: list[Worker] = []
        self._clients: set[Client] = set()
        self._closed = False
        self._feeders = []
        for slow in [False] * workers + [True] * workers:
            self.workers.append(worker := Worker(niceness=15 if slow else 3))
            self._feeders.append(
                threading.Thread(target=self._feed, args=(worker, slow), daemon=True)
            )
            self._feeders[-1].start()
        # Otherwise the feeders replace the workers that Python ends, and it waits for those.
        atexit.register(self.close)

    def add(self, client: Client, job: Job) -> None:
        """Queue a visitor's job, unless the cache already answers it."""
        with self.changed:
            job.settle()
            if not job.future.done():
                client.jobs.append(job)
                self._clients.add(client)
                self.changed.notify_all()

    def close(self) -> None:
        """End the workers."""
        with self.changed:
            self._closed = True
            self.changed.notify_all()
        for feeder in self._feeders:
            feeder.join()

    def _feed(self, worker: Worker, slow: bool) -> None:
        while not self._closed:
            if not slow:
                worker.start()
            with self.changed:
                if (turn := self._next_turn(slow)) is None:
                    self.changed.wait(timeout=0 if self._closed else 5)
                    continue
                client, job = turn
                piece = job.claim()
            self._run(worker, slow, client, job, piece)
        worker.kill()

    def _next_turn(self, slow: bool) -> tuple[Client, Job] | None:
        now = time.monotonic()
        for client in sorted(self._clients, key=lambda client: client.usage(now)):
            for job in client.jobs:
                if not job.future.done():
                    job.settle()
            client.jobs = [job for job in client.jobs if not job.future.done()]
            if not client.jobs:
                self._clients.discard(client)
            elif chosen := client.next_job(slow):
                return client, chosen
        return None

    def _run(self, worker: Worker, slow: bool, client: Client, job: Job, piece: Any) -> None:
        result, seconds = None, 0.0
        try:
            limit = math.inf if slow else QUICK_LIMIT
            result, seconds = worker.call(piece, lambda: self._wanted(job), limit)
        except OverrunError:  # it starts again in the slow lane
            seconds = QUICK_LIMIT
            job.overran(seconds)
        except WorkerLostError as error:
            job.losses += 1
            if job.losses == MAX_LOSSES:
                job.end(error=error)
        except Exception as error:
            job.end(error=error)
        with self.changed:
            job.release(piece, result)
            job.settle()
            client.charge(job, seconds)
            if job.future.done():
                self.cache.trim()
            self.changed.notify_all()

    def _wanted(self, job: Job) -> bool:
        """Whether a job, or another that has taken over its work, is still waiting."""
        with self.changed:
            waiting = [j for client in self._clients for j in client.jobs if not j.future.done()]
            return not self._closed and any(job.serves(other) for other in waiting)


@functools.cache
def shared_pool() -> Pool:
    """Return the pool of this process, starting it on first use."""
    return Pool(min(loky.cpu_count(), MAX_WORKERS))
