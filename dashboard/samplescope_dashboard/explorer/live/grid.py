"""A grid of plans whose answers stream in."""

import asyncio
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from samplescope.engine.study import Study
from samplescope.engine.trials import Experiment
from samplescope.planning.code import call, construct, imports
from samplescope.planning.plans.grid import PlanGrid
from samplescope.planning.plans.plan import plan_setup
from samplescope_dashboard.explorer.live.plan import LivePlan
from samplescope_dashboard.explorer.live.run_jobs import RunJobs
from samplescope_dashboard.explorer.live.source import Draw, Live


@dataclass(frozen=True)
class GridRequest:
    """The arguments of `samplescope.plan`."""

    study: Study
    aims: Mapping[str, Any]
    vary: Mapping[str, Any]
    precision: float
    seed: int = 0


class GridSource(Live):
    """Searches one point after another, and ends with the grid that the library would give."""

    _shown: tuple[GridRequest, PlanGrid, list[LivePlan]] | None = None

    @abstractmethod
    def request(self) -> GridRequest:
        """Return the grid that the current settings call for."""

    @abstractmethod
    def show(self, grid: PlanGrid) -> None:
        """Draw the plans that have ended."""

    @property
    def rows(self) -> pd.DataFrame:
        if self._shown is None:
            return pd.DataFrame()
        _, grid, lives = self._shown
        ended = zip(grid.setup.points, grid.plans, lives, strict=True)
        return pd.DataFrame(p.at | row for p, plan, live in ended if plan for row in live.rows())

    def python(self) -> str:
        if self._shown is None:
            return ""
        asked, grid, lives = self._shown
        search = {"precision": asked.precision, "max_n": lives[0].max_n, "seed": asked.seed}
        plan = call("ss.plan", "study", **{**asked.aims, **asked.vary, **search})
        code = f"{imports([asked.study])}\nstudy = {construct(asked.study)}\n"
        code += f"grid = {plan}\nrows = grid.rows\nprint(grid)\n"
        if not grid.unfinished:
            return code
        ended = [i for i, plan in enumerate(grid.plans) if plan]
        return (
            f"{code}\n# The page's run had not ended. Keep the trials of the searches that had.\n"
            f"rows = rows.merge(grid.summary().loc[{ended}, {grid.setup.varied}])\n"
        )

    def pictures(self, jobs: RunJobs) -> Iterator[Draw]:
        self._shown, asked, client = None, self.request(), self.screen.client
        setup = plan_setup(asked.study, {"success_rate": 0.9, **asked.aims}, asked.seed, asked.vary)
        logs = [client.log(Experiment(p.study, setup.seed, setup.metrics)) for p in setup.points]
        searches = zip(logs, setup.targets, strict=True)
        lives = [LivePlan(log, target, asked.precision) for log, target in searches]
        if not self.stopped:
            jobs.follow("Searching", asyncio.create_task(self._run_in_turn(lives)))
        while True:
            grid = PlanGrid(setup, [live.plan if live.finished else None for live in lives])
            jobs.count(sum(plan is not None for plan in grid.plans), len(lives), "points")
            yield partial(self._draw, asked, grid, lives)

    def _draw(self, asked: GridRequest, grid: PlanGrid, lives: list[LivePlan]) -> None:
        self._shown = asked, grid, lives
        self.show(grid)

    async def _run_in_turn(self, lives: list[LivePlan]) -> None:
        for live in lives:
            if not live.finished:
                await live.run(self.screen.client)
