"""The answers of plans at each point of a grid."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, NoReturn

import pandas as pd

from samplescope.charts.display import plot
from samplescope.charts.marks import Chart
from samplescope.engine.storage import run_file
from samplescope.engine.storage.journal import Entry
from samplescope.engine.storage.run_file import SavedRun
from samplescope.engine.storage.setup import Setup
from samplescope.errors import SettingError
from samplescope.planning.code import call
from samplescope.planning.plans import grid_charts
from samplescope.planning.plans.answer import Plan
from samplescope.planning.plans.grid_table import GridTable, numeric, power_law
from samplescope.planning.plans.planner import planners_of
from samplescope.planning.plans.success_chart import success_chart
from samplescope.planning.report import Report
from samplescope.planning.rows import groups, place_in_words, records

if TYPE_CHECKING:
    import holoviews as hv


MAX_MAPS = 12
_IN_WORDS = ("max_n", "sentence", "assumption")
_NOT_COUNTS = ("estimator", "unit", "falls_to", "levels_off_at", "floor", "exact")
_ANSWERS = ("n", "low", "high", "reached", "settled", "trials")


@dataclass(eq=False, repr=False)
class PlanGrid:
    """The n needed at every combination of some settings.

    A study's several estimators are such a setting, so that each has a line of its own.

    Examples
    --------
    >>> grid = ss.plan(ss.DiscreteStudy(estimators=["empirical", "add_constant"]), at_most=0.2)
    >>> grid.summary()["estimator"].tolist()
    ['empirical', 'add_constant']
    >>> grid.plan(estimator="empirical").reached
    True
    """

    setup: Setup
    plans: Sequence[Plan | None]
    """One for each point. None where the search has not ended: see `guesses`."""

    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Every trial that the searches ran."""

    runs: Sequence[Entry] = ()
    """What each run asked for, and its library versions."""

    def plan(self, **at: Any) -> Plan:
        """Return the plan at one place on the grid, as in `grid.plan(estimator="hc", k=5)`."""
        places = [point.at for point in self.setup.points]
        found = [i for i, place in enumerate(places) if at.items() <= place.items()]
        if len(found) != 1:
            raise SettingError(
                f"{len(found)} points of the grid have those values. Name one, as in "
                f"{call('grid.plan', **places[0])}."
            )
        if (plan := self.plans[found[0]]) is None:
            raise SettingError("That search has not ended. Run it again, or see grid.guesses.")
        return plan

    @property
    def n(self) -> NoReturn:
        """A grid has no one n, and says where to find each."""
        example = call("grid.plan", **self.setup.points[0].at)
        raise AttributeError(f"A grid has an n for each row of summary(). For one, use {example}.n")

    @property
    def unfinished(self) -> str:
        """What a stopped run left undone, in words. Empty if nothing."""
        left = sum(plan is None for plan in self.plans)
        return f"{left} of {len(self.plans)} searches have not ended." if left else ""

    @cached_property
    def guesses(self) -> dict[int, Plan]:
        """The provisional plans of searches that were stopped on the way, by the point's number."""
        if not self.unfinished or not self.runs or self.rows.empty:
            return {}
        asked = (self.runs[-1][name] for name in ("precision", "max_n", "max_trials"))
        planners = planners_of(self.setup, *asked)
        rows = dict(groups(self.rows, self.setup.varied))
        return {
            i: guess
            for i, point in enumerate(self.setup.points)
            if self.plans[i] is None and (own := rows.get(tuple(point.at.values()))) is not None
            if (guess := planners[i].replay(records(own)))
        }

    def summary(self) -> pd.DataFrame:
        """Return each point's settings and sizes, and its n with the 95% interval low to high.

        Searches that have not ended are left out. Where success falls again, `falls_to` is its
        share at the n `falls_by`. Where it levels off too low, `levels_off_at` is its share from
        the n `level_from`.
        """
        return self._table.lines.reset_index(drop=True)

    @cached_property
    def _table(self) -> GridTable:
        lines = [
            point.at
            | {name: getattr(point.study, name) for name in point.study.sizes}
            | {k: v for k, v in plan.to_row().items() if k not in _IN_WORDS}
            for point, plan in zip(self.setup.points, self.plans, strict=True)
            if plan is not None
        ]
        usual = [*self.setup.varied, *self.setup.study.sizes, *_ANSWERS]
        further = list(dict.fromkeys(name for line in lines for name in line if name not in usual))
        counts = [*_ANSWERS[:3], *(n for n in further if n not in _NOT_COUNTS)]
        table = pd.DataFrame(lines, [i for i, p in enumerate(self.plans) if p], usual + further)
        return GridTable(self.setup, table.astype(dict.fromkeys(counts, "Int64")))

    def findings(self) -> list[str]:
        """Say in words what a table or a chart of n could hide.

        That is each plan that is not reached, falls again, ran out of trials or is provisional.
        With no setting varied, it is every plan. Last comes what the plans assume.
        """
        findings, has_no_setting = [], self.setup.varied in ([], ["estimator"])
        for i, (point, ended) in enumerate(zip(self.setup.points, self.plans, strict=True)):
            plan = ended or self.guesses.get(i)
            if plan and (plan.caveats or not plan.reached or has_no_setting):
                findings.append(": ".join(filter(None, [place_in_words(point.at), plan.finding])))
        assumptions = {plan.assumption: None for plan in self.plans if plan and plan.assumption}
        return [*findings, *assumptions]

    def exponents(self, x: str | None = None) -> pd.DataFrame:
        """Fit n ≈ constant × x ** exponent along each curve, over the points that are reached.

        `exponent_se` reflects the simulation's noise alone. Where the points do not lie on a line
        in log-log, no one exponent describes them: `straight` is false, and there is a warning.
        Against `success_rate`, which is 1 − δ, the exponent is that of 1/δ.
        """
        if not (x := x or next(iter(numeric(self.setup)), None)):
            return pd.DataFrame()
        for bend in self._table.bends(x):
            warnings.warn(bend, stacklevel=2)
        laws = [(fixed, power_law(curve, x)) for fixed, curve in self._table.curves(x)]
        return pd.DataFrame([fixed | {"against": x} | vars(law) for fixed, law in laws if law])

    def plot(self, x: str | None = None) -> "hv.Overlay":
        """Draw the n needed against a varied setting or a size, with the fitted exponents."""
        return plot(self.chart(x))

    def heat_map(self, x: str | None = None, y: str | None = None) -> "hv.Overlay | hv.Layout":
        """Return a HoloViews heat map of the n needed over two settings."""
        return plot(*self.heat_maps(x, y))

    def heat_maps(self, x: str | None = None, y: str | None = None) -> list[Chart]:
        """Return what `heat_map` draws."""
        return grid_charts.heat_maps(self._table, x, y)

    def chart(self, x: str | None = None) -> Chart:
        """Return what `plot` draws. With no setting varied, that is each search's own trials."""
        plans, varied = [p for p in self.plans if p and not p.rows.empty], self.setup.varied
        if x or varied not in ([], ["estimator"]) or len(plans) < len(self.plans):
            return grid_charts.needed_chart(self._table, x)
        if not varied:
            return plans[0].chart()
        answers = self.summary().assign(label=[self._table.label(p.at) for p in self.setup.points])
        rows, first = [plan.rows for plan in plans], plans[0]
        return success_chart(rows, answers, first.target, first.sampling_unit)

    def overview(self, x: str | None = None) -> tuple[dict[str, Chart], list[str]]:
        """Return all the charts that a page shows of it, and what must be said beside those."""
        table, axes = self._table, grid_charts.usual_axes(self.setup, x)
        charts = {"needed": replace(self.chart(x), table=grid_charts.with_exponents(table, axes))}
        for size in axes[1:]:
            charts["by size"] = grid_charts.needed_chart(table, size)
        maps = self.heat_maps(x)[:MAX_MAPS] if len(self.setup.varied) > 1 else []
        charts |= {f"heat map {i}": chart for i, chart in enumerate(maps)}
        return charts, [*self.findings(), *(bend for x in axes for bend in table.bends(x))]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the settings, the answers and every row to a new file, for `samplescope.load`."""
        answers = {i: plan.to_dict() for i, plan in enumerate(self.plans) if plan}
        run_file.write(SavedRun(self.setup, list(self.runs), records(self.rows), answers), path)

    @property
    def title(self) -> str:
        """What the n is for: the target and the estimator, unless they vary."""
        setup = self.setup
        goals = {target.goal for target in setup.targets}
        if len(goals) > 1:
            goals = {"power" if each.is_power else each.description for each in setup.targets}
        title = f"{setup.study.sampling_unit.name.capitalize()} needed"
        title += f" for {goals.pop()}" if len(goals) == 1 else ""
        if "estimator" in setup.varied:
            return title
        return f"{title} ({setup.points[0].study.estimators[0].title})"

    def __repr__(self) -> str:
        summary = self.summary()
        table = "" if summary.empty else summary.to_string(index=False, max_rows=200, na_rep="–")
        heading = f"{self.title}: {self.setup.study!r}, seed {self.setup.seed}"
        return "\n".join(filter(None, [heading, table, *self.findings(), self.unfinished]))

    def _repr_html_(self) -> str:
        facts = [f"{self.setup.study!r}, seed {self.setup.seed}", *self.findings()]
        tables = [("n, with its 95% interval from low to high", self.summary())]
        return Report(self.title, facts, tables, [self.unfinished])._repr_html_()
