"""The library's search for n, run on the shared workers."""

import asyncio

from samplescope.experiments.planner import Plan, Planner, Target
from samplescope_dashboard.compute.jobs import Trials
from samplescope_dashboard.compute.ledger import Ledger
from samplescope_dashboard.compute.pool import Client
from samplescope_dashboard.explorer.view import MAX_N


class LivePlan:
    """A plan that narrows while `run` is awaited, and ends as `samplescope.plan` would."""

    def __init__(self, ledger: Ledger, target: Target) -> None:
        self._ledger, self._target = ledger, target
        self.plan: Plan | None = ledger.memos.get(target)
        self.finished = self.plan is not None

    async def run(self, client: Client) -> None:
        """Search to the end. Trials that the cache holds are not run again."""
        ledger = self._ledger
        max_n = min(MAX_N, ledger.experiment.study.largest_n)
        planner = Planner(ledger.experiment, self._target, max_n=max_n)
        while wanted := planner.search.wanted():
            jobs = [Trials(ledger, n, trials, background=True) for n, trials in wanted.items()]
            futures = [client.submit(job) for job in jobs]
            try:
                rows = await asyncio.gather(*futures)
            finally:
                for future in futures:
                    future.cancel()
            planner.record(dict(zip(wanted, rows, strict=True)))
            self.plan = planner.plan()
        with client.pool.changed:
            ledger.remember(self._target, self.plan)
        self.finished = True
