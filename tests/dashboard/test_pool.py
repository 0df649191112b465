import asyncio
import os
import signal
import time
from functools import partial

import pytest

import samplescope as ss
from samplescope.errors import TrialError
from samplescope.experiments.trials import Experiment, run_batch
from samplescope_dashboard.compute import pool as pooling
from samplescope_dashboard.compute.jobs import Call, Trials
from samplescope_dashboard.compute.ledger import Cache
from samplescope_dashboard.compute.pool import Client, Pool
from samplescope_dashboard.compute.worker import WorkerLostError
from samplescope_dashboard.your_data.examples import spending


@pytest.fixture(scope="module")
def pool():
    pool = Pool(1)
    yield pool
    pool.close()


def order(client, n, count, **settings):
    ledger = client.ledger(Experiment(ss.GenerativeStudy(**settings), 0))
    return client.submit(Trials(ledger, n, count))


def finish(work):
    async def run():
        return await asyncio.wait_for(work(), 120)

    return asyncio.run(run())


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
    assert Client(pool).ledger(experiment) is not Client(pool).ledger(experiment)
    assert pool.cache.size == before


def test_the_cache_forgets_the_least_recently_used():
    cache, experiments = Cache(1000), [Experiment(ss.GenerativeStudy(), seed) for seed in range(20)]
    first, second = map(cache.ledger, experiments[:2])
    for experiment in experiments[2:]:
        cache.ledger(experiment)
        assert cache.ledger(experiments[0]) is first
    cache.trim()
    assert cache.size <= 1000
    assert cache.ledger(experiments[1]) is not second


def test_a_heavy_visitor_does_not_hold_up_a_light_one(pool):
    async def heavy_then_light():
        heavy = order(Client(pool), 3000, 5000, d=3)
        await order(Client(pool), 100, 100, k=2)
        return heavy.cancel()

    assert finish(heavy_then_light)


def test_a_killed_worker_is_replaced_and_the_run_goes_on(pool):
    async def run_and_kill():
        client = Client(pool)
        rows = order(client, 5000, 300, k=3)
        await order(client, 5000, 20, k=3)
        assert not rows.done()
        os.kill(pool.workers[0].pid, signal.SIGKILL)
        return await rows

    assert (
        finish(run_and_kill)
        == run_batch(Experiment(ss.GenerativeStudy(k=3), 0), 5000, range(300)).rows
    )


def test_a_call_that_never_ends_leaves_the_quick_lane(pool, monkeypatch):
    monkeypatch.setattr(pooling, "QUICK_LIMIT", 1.0)

    async def stuck_then_quick():
        stuck = Client(pool).submit(Call(partial(time.sleep, 1000)))
        await asyncio.sleep(0.2)
        return await Client(pool).submit(Call(partial(abs, -3))), stuck.cancel()

    assert finish(stuck_then_quick) == (3, True)


def test_a_faulty_plug_in_fails_its_own_run_alone(pool, monkeypatch):
    monkeypatch.setattr(pooling, "MAX_LOSSES", 1)

    class Faulty(ss.Covariates):
        withdrawn = True

        def sample(self, n, k, rng):
            return os._exit(1) if k == 1 else 1 / 0

    with pytest.raises(TrialError, match="n=10, trial=0: ZeroDivisionError"):
        finish(lambda: order(Client(pool), 10, 5, x_distribution=Faulty()))
    with pytest.raises(WorkerLostError):
        finish(lambda: order(Client(pool), 10, 5, x_distribution=Faulty(), k=1))
    assert len(finish(lambda: order(Client(pool), 10, 5))) == 5
