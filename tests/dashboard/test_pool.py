import asyncio
import importlib
import os
import signal
import sys
import time
from functools import partial

import pytest

import samplescope as ss
from samplescope.engine.trials import Experiment, run_batch
from samplescope.errors import TrialError
from samplescope_dashboard.compute import lanes
from samplescope_dashboard.compute import pool as pooling
from samplescope_dashboard.compute.cache import Cache, TrialsAt
from samplescope_dashboard.compute.jobs import Errand, Trials
from samplescope_dashboard.compute.pool import Client, Delay, Pool
from samplescope_dashboard.compute.worker import WorkerLostError
from samplescope_dashboard.your_data.examples import spending
from support import run_async


@pytest.fixture(scope="module")
def pool():
    pool = Pool(1)
    yield pool
    pool.close()


def order(client, n, count, **settings):
    place = TrialsAt(client.log(Experiment(ss.GenerativeStudy(**settings), 0)), n)
    submitted = client.submit(Trials({place: count}))

    async def rows():
        await submitted
        return place.rows(count)

    return asyncio.create_task(rows())


def finish(work):
    async def run():
        return await asyncio.wait_for(work(), 240)

    return run_async(run())


async def until(condition):
    while not condition():
        await asyncio.sleep(0.05)


def test_equal_settings_are_computed_once(pool):
    async def two_visitors():
        # κ has no effect at d = 1, so these are the same trials.
        return await asyncio.gather(
            order(Client(pool), 50, 30), order(Client(pool), 50, 30, kappa=9)
        )

    one, other = finish(two_visitors)
    assert one == run_batch(Experiment(ss.GenerativeStudy(), 0), 50, range(30)).rows
    assert all(mine is theirs for mine, theirs in zip(one, other, strict=True))


def test_a_user_s_own_fit_is_in_no_shared_cache(pool):
    experiment, before = Experiment(ss.fit(spending(), "spending").study(), 0), pool.cache.size
    assert Client(pool).log(experiment) is not Client(pool).log(experiment)
    assert pool.cache.size == before


def test_the_cache_forgets_the_least_recently_used_unless_a_page_shows_it():
    cache, experiments = Cache(1000), [Experiment(ss.GenerativeStudy(), seed) for seed in range(20)]
    for experiment in experiments[:2]:
        cache.log(experiment).remember("seen", True)
    shown = cache.log(experiments[2])
    for experiment in experiments[3:]:
        cache.log(experiment)
        assert cache.log(experiments[0]).memos
    cache.trim()
    assert cache.size <= 1000
    assert not cache.log(experiments[1]).memos
    assert cache.log(experiments[2]) is shown


@pytest.mark.parametrize(("visitors", "is_kept"), [(3, True), (100, False)])
def test_a_resting_cache_keeps_a_few_results_and_forgets_a_crowd_s(visitors, is_kept):
    cache = Cache()
    for seed in range(visitors):
        latest = Experiment(ss.GenerativeStudy(), seed)
        cache.log(latest).remember("seen", True)
    cache.rest()
    assert bool(cache.log(latest).memos) is is_kept


@pytest.mark.slow
def test_a_killed_worker_is_replaced_and_the_run_goes_on(pool):
    async def run_and_kill():
        client = Client(pool)
        rows = order(client, 5000, 600, k=3)
        await order(client, 5000, 20, k=3)
        assert not rows.done()
        os.kill(pool.quick.workers[0].pid, signal.SIGKILL)
        return await rows

    expected = run_batch(Experiment(ss.GenerativeStudy(k=3), 0), 5000, range(600)).rows
    assert finish(run_and_kill) == expected


@pytest.mark.slow
def test_trials_that_never_end_hold_up_nobody_s_curve_or_upload(pool):
    class Endless(ss.Covariates):
        def sample(self, n, k, rng):
            time.sleep(1000)

    async def heavy_then_light():
        clients = [Client(pool) for _ in pool.long.workers]
        heavy = [
            order(client, 10, 5, x_distribution=Endless(), k=k)
            for k, client in enumerate(clients, start=1)
        ]
        await until(lambda: len(pool.long.turns) == len(pool.long.workers))
        rows = await order(Client(pool), 100, 100, k=2)
        read = await Client(pool).submit(Errand(partial(abs, -3)))
        assert all(each.cancel() for each in heavy)
        await until(lambda: not pool.long.turns)
        return len(rows), read

    assert finish(heavy_then_light) == (100, 3)


@pytest.mark.slow
def test_a_full_lane_says_so_and_then_makes_way(pool, monkeypatch):
    async def crowd_then_newcomer():
        crowd = [Client(pool).submit(Errand(partial(time.sleep, 1000))) for _ in range(3)]
        await until(lambda: len(pool.errands.turns) == 3)
        newcomer = Client(pool)
        read = newcomer.submit(Errand(partial(abs, -3)))
        await until(lambda: newcomer.delay() is Delay.CROWDED)
        monkeypatch.setattr(lanes, "TURN_SECONDS", 0.1)
        return await read, newcomer.delay(), [each.cancel() for each in crowd]

    monkeypatch.setattr(lanes, "TURN_SECONDS", 1000)
    assert finish(crowd_then_newcomer) == (3, None, [True] * 3)


def test_a_slow_import_does_not_make_a_trial_long(pool, tmp_path):
    (tmp_path / "slow_to_import.py").write_text(
        f"import time\nend = time.process_time() + {1.5 * pooling.QUICK_LIMIT}\n"
        "while time.process_time() < end: pass"
    )

    class Importing(ss.Covariates):
        def sample(self, n, k, rng):
            sys.path.append(str(tmp_path))
            importlib.import_module("slow_to_import")
            return rng.standard_normal((n, k))

    async def first_trial():
        client = Client(pool)
        study = ss.GenerativeStudy(x_distribution=Importing())
        place = TrialsAt(client.log(Experiment(study, 0)), 10)
        await client.submit(job := Trials({place: 1}))
        return job.presumed_long, place.cost

    sent_to_the_long_lane, cost = finish(first_trial)
    assert not sent_to_the_long_lane
    assert cost < pooling.QUICK_LIMIT


def test_a_faulty_plug_in_fails_its_own_run_alone(pool, monkeypatch):
    monkeypatch.setattr(pooling, "MAX_LOSSES", 1)

    class Faulty(ss.Covariates):
        def sample(self, n, k, rng):
            return os._exit(1) if k == 1 else 1 / 0

    with pytest.raises(TrialError, match="n=10, trial=0: ZeroDivisionError"):
        finish(lambda: order(Client(pool), 10, 5, x_distribution=Faulty()))
    with pytest.raises(WorkerLostError):
        finish(lambda: order(Client(pool), 10, 5, x_distribution=Faulty(), k=1))
    assert len(finish(lambda: order(Client(pool), 10, 5))) == 5


@pytest.mark.slow
def test_a_resting_pool_keeps_one_fresh_worker_and_still_answers():
    pool = Pool(2)
    workers = [each for lane in (pool.quick, pool.long, pool.errands) for each in lane.workers]

    def running():
        return {each.pid for each in workers if each.alive}

    async def a_class_and_then_a_visitor():
        pool.prepare_for_a_room()
        await until(lambda: len(running()) == 4 and pool._idle == set(workers))
        used = running()
        pool.rest()
        await until(lambda: len(running()) == 1 and running().isdisjoint(used))
        return await order(Client(pool), 50, 300)

    try:
        assert len(finish(a_class_and_then_a_visitor)) == 300
        assert len(running()) == 1
    finally:
        pool.close()
