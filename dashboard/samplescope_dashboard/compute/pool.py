"""The worker processes that all visitors share, and one visitor's access to them."""

import asyncio
import atexit
import contextlib
import os
import threading
import time
from enum import Enum, auto
from functools import cache, partial
from typing import Any

import loky

from samplescope.engine.trials import Experiment
from samplescope.warm_up import warm_up
from samplescope_dashboard.compute.cache import Cache, CachedLog
from samplescope_dashboard.compute.jobs import Job
from samplescope_dashboard.compute.lanes import ErrandLane, Lane, LongLane, Queue, QuickLane, Turn
from samplescope_dashboard.compute.worker import Worker, WorkerLostError

MAX_WORKERS = 8
QUICK_LIMIT = 1.0  # a quick task that computes for this long was misjudged
STUCK_SECONDS = 5.0
GRACE_SECONDS = 1.5  # about what a new process costs, so shorter calls are left to finish
NOTICE_SECONDS = 2.0
MAX_LOSSES = 3
PRIVATE_ROWS = 30_000


class Delay(Enum):
    """Why a visitor's work is not moving."""

    PREPARING = auto()
    CROWDED = auto()


class _OverrunError(Exception):
    """A task is too long for the quick lane."""


class _InterruptedError(Exception):
    """A task must make way, or is no longer wanted."""


class Client:
    """One visitor's access to the pool."""

    def __init__(self, pool: "Pool") -> None:
        self.pool = pool
        self._queue = Queue()
        self._own_cache = Cache(PRIVATE_ROWS)

    def log(self, experiment: Experiment) -> CachedLog:
        """Return what is known of an experiment."""
        with self.pool.lock:
            cache = self._own_cache if experiment.study.private else self.pool.cache
            return cache.log(experiment)

    def submit(self, job: Job) -> "asyncio.Future[Any]":
        """Queue a job. Cancelling the returned future abandons it."""
        self.pool.add(self._queue, job)
        if not job.future.done():
            return asyncio.wrap_future(job.future)
        # A cached answer must not have to wait for a turn of the event loop.
        future = asyncio.get_running_loop().create_future()
        future.set_result(job.future.result())
        return future

    def delay(self) -> Delay | None:
        """Return why some of the visitor's work is held up, if it is."""
        return self.pool.delay(self._queue)


class Pool:
    """Workers, each fed by a thread so that none waits for a busy event loop."""

    def __init__(self, cores: int, cache: Cache | None = None) -> None:
        self.cache = cache or Cache()
        self.lock = threading.RLock()
        self.cores = cores
        # The other lanes keep a worker beyond what one visitor may hold, for the next to come.
        self.quick = QuickLane(cores, most=cores, niceness=10)
        self.long = LongLane(cores + 1, most=cores, niceness=19)
        self.errands = ErrandLane(3, most=2, niceness=5)
        lanes: tuple[Lane, ...] = self.quick, self.long, self.errands
        self._lanes = {lane: threading.Condition(self.lock) for lane in lanes}
        self._queues: set[Queue] = set()
        self._idle: set[Worker] = set()
        self._kept_ready = set(self.quick.workers)
        self._retiring: set[Worker] = set()
        self._warming = threading.Lock()
        self._closed = False
        self._feeders = [
            threading.Thread(target=self._feed, args=(lane, worker), daemon=True)
            for lane in self._lanes
            for worker in lane.workers
        ]
        for feeder in self._feeders:
            feeder.start()
        # Otherwise the feeders replace the workers that Python ends, and it waits for those.
        atexit.register(self.close)

    @property
    def visitors(self) -> int:
        """How many visitors have work under way."""
        return len(self._queues)

    def prepare_for_a_room(self) -> None:
        """Keep a worker of every lane ready, and compile all that may be needed later."""
        with self.lock:
            self._kept_ready = {*self.quick.workers, self.errands.workers[0], self.long.workers[0]}
            self._wake(*self._lanes)

    def rest(self) -> None:
        """Give memory back: keep a small cache at most, and one fresh worker."""
        with self.lock:
            self.cache.rest()
            self._kept_ready = {self.quick.workers[0]}
            self._retiring = {each for lane in self._lanes for each in lane.workers if each.alive}
            self._wake(*self._lanes)

    def add(self, queue: Queue, job: Job) -> None:
        """Queue a visitor's job, unless the cache already answers it."""
        with self.lock:
            job.settle()
            if not job.future.done():
                queue.add(job)
                self._queues.add(queue)
                self._reconsider(queue)

    def delay(self, queue: Queue) -> Delay | None:
        """Return why some of a visitor's work is held up, if it is."""
        with self.lock:
            for lane in self._lanes:
                own = [turn.worker for turn in lane.turns if turn.queue is queue]
                if any(worker.preparing_seconds > NOTICE_SECONDS for worker in own):
                    return Delay.PREPARING
                if lane.wait(queue) > NOTICE_SECONDS:
                    return Delay.CROWDED if lane.turns else Delay.PREPARING
        return None

    def close(self) -> None:
        """End the workers."""
        with self.lock:
            self._closed = True
            self._wake(*self._lanes)
        for feeder in self._feeders:
            feeder.join()

    def _feed(self, lane: Lane, worker: Worker) -> None:
        while not self._closed:
            if worker in self._retiring:
                self._retiring.discard(worker)
                worker.kill()
            if worker in self._kept_ready and not worker.alive:
                self._prepare(worker)
            with self.lock:
                if (turn := self._next_turn(lane, worker)) is None:
                    self._idle.add(worker)
                    self._lanes[lane].wait(timeout=0 if self._closed else 5)
                    self._idle.discard(worker)
                    continue
            self._run(lane, turn)
        worker.kill()

    def _prepare(self, worker: Worker) -> None:
        def check() -> None:
            if self._closed:
                raise _InterruptedError

        with contextlib.suppress(Exception):  # the first real call reports a failed start
            worker.call(os.getpid, check)
            with self._warming:  # one compiles, and the others find its work in the cache
                worker.call(warm_up, check)
            if worker in self.long.workers:
                worker.call(partial(warm_up, everything=True), check)

    def _next_turn(self, lane: Lane, worker: Worker) -> Turn | None:
        soon_free = self._kept_ready if lane is self.quick else self._idle
        if not worker.alive and any(each.alive and each in soon_free for each in lane.workers):
            return None  # a running process will take it sooner than a new one could
        if turn := lane.begin(worker):
            self._wake(lane)
        return turn

    def _wake(self, *lanes: Lane) -> None:
        for lane in lanes:
            self._lanes[lane].notify_all()

    def _reconsider(self, queue: Queue) -> None:
        """Settle what can be of a visitor's jobs, and put the rest in line."""
        queue.tidy()
        self._wake(*(lane for lane in self._lanes if lane.consider(queue)))
        if not queue.jobs:
            self._queues.discard(queue)

    def _run(self, lane: Lane, turn: Turn) -> None:
        job, result = turn.job, None
        try:
            result = turn.worker.call(turn.task.call, lambda: self._check(lane, turn))
        except _OverrunError:  # it starts again in the long lane
            with self.lock:
                job.overran(turn.task, QUICK_LIMIT)
                turn.queue.overran()
        except _InterruptedError:
            job.interruptions += 1
        except WorkerLostError as error:
            job.losses += 1
            if job.losses == MAX_LOSSES:
                job.end(error=error)
        except Exception as error:
            job.end(error=error)
        with self.lock:
            job.release(turn.task, result)
            lane.end(turn, turn.worker.seconds)
            for queue in list(self._queues):
                if queue is turn.queue or any(map(job.affects, queue.jobs)):
                    self._reconsider(queue)

    def _check(self, lane: Lane, turn: Turn) -> None:
        """Raise if a turn under way has to end. Preparing is left to finish, as it is kept."""
        with self.lock:
            now = time.monotonic()
            if turn.worker.preparing or self._wanted(turn):
                turn.wanted_at = now
            if self._closed or now - turn.wanted_at > GRACE_SECONDS:
                raise _InterruptedError
            if lane is self.quick:
                if turn.worker.busy_seconds > QUICK_LIMIT or turn.worker.seconds > STUCK_SECONDS:
                    raise _OverrunError
            elif lane.must_yield(turn):
                raise _InterruptedError

    def _wanted(self, turn: Turn) -> bool:
        """Whether a turn's job, or another that has taken over its work, is still waiting."""
        waiting = (job for queue in self._queues for job in queue.jobs if not job.future.done())
        return any(job is turn.job or job.needs(turn.task) for job in waiting)


@cache
def shared_pool() -> Pool:
    """Return the pool of this process, starting it on first use."""
    return Pool(min(max(loky.cpu_count(), 2), MAX_WORKERS))
