"""The library's search for n, run on the shared workers."""

from functools import partial

from samplescope.engine.target import Target
from samplescope.engine.trials import Row
from samplescope.planning.plans.answer import Plan
from samplescope.planning.plans.planner import Planner
from samplescope.views.parts import floor_key
from samplescope.views.settings import MAX_N
from samplescope_dashboard.compute.cache import CachedLog, TrialsAt
from samplescope_dashboard.compute.inquiries import pursue
from samplescope_dashboard.compute.jobs import Memo, Trials
from samplescope_dashboard.compute.pool import Client

THEORY_ROWS = 20_000  # a study's slow call is taken to cost as much as a trial of this size
FEW_ROWS = 100


class LivePlan:
    """A plan that narrows while `run` is awaited, and ends as `samplescope.plan` would."""

    def __init__(
        self, log: CachedLog, target: Target, precision: float, max_trials: int | None = None
    ) -> None:
        self._log, self._key = log, (target, precision, max_trials)
        self.max_n = log.experiment.study.largest_n_within(MAX_N)
        self.plan: Plan | None
        self._trials: dict[int, int]
        self.plan, self._trials = log.memos.get(self._key, (None, {}))
        self.finished = self.plan is not None

    async def run(self, client: Client) -> None:
        """Search to the end. Trials that the cache holds are not run again."""
        log, (target, precision, max_trials) = self._log, self._key
        study, floor = log.experiment.study, None
        if study.levels_off(target.metric):
            place, key = TrialsAt(log, THEORY_ROWS), floor_key(target.metric)
            await client.submit(Trials({TrialsAt(log, FEW_ROWS): 1}))  # which shows what calls cost
            floor = await client.submit(Memo(place, key, partial(study.floor, target.metric)))
        planner = Planner(study, target, precision, self.max_n, max_trials, floor)

        async def show_the_guess(_: int) -> None:
            self.plan = planner.plan()

        self.plan = await pursue(client, planner.inquire(log.experiment), show_the_guess)
        self._trials = {n: len(rows) for n, rows in planner.rows.items()}
        with client.pool.lock:
            log.remember(self._key, (self.plan, self._trials))
        self.finished = True

    def rows(self) -> list[Row]:
        """Return the trials that a finished search ran."""
        counts = sorted(self._trials.items())
        return [row for n, count in counts for row in self._log.at[n].first(count)]
