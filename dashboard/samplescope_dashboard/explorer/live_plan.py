"""The library's search for n, run on the shared workers."""

from samplescope.experiments.planner import DEFAULT_MAX_TRIALS, Planner
from samplescope.experiments.plans import Plan
from samplescope.experiments.target import Target
from samplescope.experiments.trials import Row
from samplescope_dashboard.compute.jobs import Trials
from samplescope_dashboard.compute.ledger import Ledger, Place
from samplescope_dashboard.compute.pool import Client
from samplescope_dashboard.explorer.view import MAX_N


class LivePlan:
    """A plan that narrows while `run` is awaited, and ends as `samplescope.plan` would."""

    def __init__(
        self, ledger: Ledger, target: Target, precision: float, max_trials: int = DEFAULT_MAX_TRIALS
    ) -> None:
        self._ledger, self._key = ledger, (target, precision, max_trials)
        self.max_n = min(MAX_N, ledger.experiment.study.largest_n)
        self.plan: Plan | None
        self._trials: dict[int, int]
        self.plan, self._trials = ledger.memos.get(self._key, (None, {}))
        self.finished = self.plan is not None

    async def run(self, client: Client) -> None:
        """Search to the end. Trials that the cache holds are not run again."""
        ledger, (target, precision, max_trials) = self._ledger, self._key
        planner = Planner(ledger.experiment.study, target, precision, self.max_n, max_trials)
        while wanted := planner.search.wanted():
            places = {Place(ledger, n): count for n, count in wanted.items()}
            await client.submit(Trials(places))
            planner.record({place.n: place.rows(count) for place, count in places.items()})
            self.plan = planner.plan()
        self._trials = planner.search.trials
        with client.pool.lock:
            ledger.remember(self._key, (self.plan, self._trials))
        self.finished = True

    def rows(self) -> list[Row]:
        """Return the trials that a finished search ran."""
        cells = self._ledger.cells
        return [row for n in sorted(self._trials) for row in cells[n].rows[: self._trials[n]]]
