"""The answers of plans at each point of a grid."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from samplescope.engine import run_file
from samplescope.engine.grid import Point
from samplescope.engine.journal import Entry
from samplescope.engine.setup import Setup
from samplescope.engine.summary import Z95, PowerLaw, fit_power_law
from samplescope.engine.whole_file import whole_file
from samplescope.errors import SettingError
from samplescope.results.plan import Plan
from samplescope.results.planner import planners_of
from samplescope.results.report import Report
from samplescope.results.sweep_result import records
from samplescope.settings.text import as_text
from samplescope.settings.validation import short_repr

if TYPE_CHECKING:
    import holoviews as hv

__all__ = ["Plan", "PlanGrid", "groups", "in_words", "power_law"]

EVERY_ESTIMATOR = "every_estimator"
"""Marks a run in which the estimator varies only because the study has several."""

_ROUNDING_SE = 12**-0.5  # n is a whole number, however narrow its interval
_IN_WORDS = ("max_n", "sentence", "assumption")
_NOT_COUNTS = ("estimator", "unit", "falls_to", "levels_off_at", "floor")
_ANSWERS = ("n", "low", "high", "reached", "settled", "trials")


@dataclass(eq=False, repr=False)
class PlanGrid:
    """The n needed at every combination of some settings.

    If the study has several estimators and none was named, `plans`, `rows`, `summary` and
    `exponents` are the first one's. `compared` then holds them all, and is what is printed,
    drawn and saved.
    """

    setup: Setup
    plans: Sequence[Plan | None]
    """One for each point. None where the search has not ended: see `guesses`."""

    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Every trial that the searches ran."""

    runs: Sequence[Entry] = ()
    """What each run asked for, and its library versions."""

    compared: "PlanGrid" = field(init=False)
    """The grid of every estimator that was planned for, with `estimator` as a varied setting."""

    def __post_init__(self) -> None:
        self.compared = self
        if self.runs and self.runs[-1].get(EVERY_ESTIMATOR):
            last = {name: value for name, value in self.runs[-1].items() if name != EVERY_ESTIMATOR}
            self.compared = replace(self, runs=[*self.runs[:-1], last])
            self._keep_the_first_estimator()

    def _keep_the_first_estimator(self) -> None:
        setup, plans = self.setup, self.plans
        keys = list(dict.fromkeys(point.at["estimator"] for point in setup.points))
        firsts = slice(None, None, len(keys))  # the estimator varies fastest
        points = [
            Point({name: v for name, v in point.at.items() if name != "estimator"}, point.study)
            for point in setup.points[firsts]
        ]
        self.setup = replace(setup, points=points, targets=setup.targets[firsts])
        own = [plan and replace(plan, rows=_as_if_alone(plan.rows)) for plan in plans]
        ended = [
            {key: plan for key, plan in zip(keys, own[start:], strict=False) if plan}
            for start in range(len(own))[firsts]
        ]
        self.plans = [Plan.of_several(each) if len(each) == len(keys) else None for each in ended]
        if not self.rows.empty:
            self.rows = _as_if_alone(self.rows[self.rows["estimator"] == keys[0]])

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
        guesses = {}
        for i, point in enumerate(self.setup.points):
            if self.plans[i] is None and (own := rows.get(tuple(point.at.values()))) is not None:
                planners[i].replay(records(own))
                if guess := planners[i].plan():
                    guesses[i] = guess
        return guesses

    def summary(self) -> pd.DataFrame:
        """Return each point's settings and sizes, and its n with the 95% interval low to high.

        Searches that have not ended are left out. Where success falls again, `falls_to` is its
        share at the n `falls_by`. Where it levels off too low, `levels_off_at` is its share from
        the n `level_from`. With several estimators, `n_hc` is the n of the estimator `hc`.
        """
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
        return pd.DataFrame(lines, columns=usual + further).astype(dict.fromkeys(counts, "Int64"))

    def findings(self) -> list[str]:
        """Say in words what a table or a chart of n could hide.

        That is each plan that is not reached, falls again, ran out of trials or is provisional.
        A grid of one point gives its plan in any case. Last comes what the plans assume.
        """
        whole, findings = self.compared, []
        for i, (point, ended) in enumerate(zip(whole.setup.points, whole.plans, strict=True)):
            plan = ended or whole.guesses.get(i)
            if plan and (plan.caveats or not plan.reached or not self.setup.varied):
                findings.append(": ".join(filter(None, [in_words(point.at), plan.finding])))
        assumptions = {plan.assumption: None for plan in whole.plans if plan and plan.assumption}
        return [*findings, *assumptions]

    def numeric(self) -> list[str]:
        """Return what n can be set against: the varied numbers, then the model's sizes."""
        points = self.setup.points
        varied = [
            name
            for name in self.setup.varied
            if all(type(point.at[name]) in (int, float) for point in points)
        ]
        return [*varied, *self.setup.study.sizes]

    def curves(self, x: str) -> list[tuple[dict[str, Any], pd.DataFrame]]:
        """Split the summary into curves along x, each with the settings that it holds fixed."""
        if x not in self.numeric():
            choice = f"one of {', '.join(self.numeric())}" if self.numeric() else "a varied number"
            raise SettingError(f"x must be {choice}; got {short_repr(x)}.")
        table, varied = self.summary(), self.setup.varied
        fixed = [name for name in varied if name != x]
        if x not in varied:  # a size stands for all the numbers that move it
            fixed = [n for n in fixed if n not in self.numeric() or not _moves(table, varied, n, x)]
        return [
            (dict(zip(fixed, place, strict=True)), group.sort_values(x))
            for place, group in groups(table, fixed)
        ]

    def exponents(self, x: str | None = None) -> pd.DataFrame:
        """Fit n ≈ constant × x ** exponent along each curve, over the points that are reached.

        `exponent_se` reflects the simulation's noise alone. Where the points do not lie on a line
        in log-log, no one exponent describes them: `straight` is false, and there is a warning.
        """
        if not (x := x or next(iter(self.numeric()), None)):
            return pd.DataFrame()
        for bend in self.bends(x):
            warnings.warn(bend, stacklevel=2)
        return self.laws(x)

    def laws(self, x: str) -> pd.DataFrame:
        """Return `exponents` without its warnings, for those who show `bends` themselves."""
        laws = [(fixed, power_law(curve, x)) for fixed, curve in self.curves(x)]
        return pd.DataFrame([fixed | {"against": x} | vars(law) for fixed, law in laws if law])

    @property
    def estimator_titles(self) -> dict[str, str]:
        """The name that each estimator has on the page, by its key."""
        return {each.key: each.title for each in self.setup.study.estimators}

    def label(self, settings: Mapping[str, Any]) -> str:
        """Put settings in words, with an estimator under the name that it has on the page."""
        others = {name: value for name, value in settings.items() if name != "estimator"}
        title = self.estimator_titles.get(settings.get("estimator", ""))
        return ", ".join(filter(None, [title, in_words(others)]))

    def bends(self, x: str) -> list[str]:
        """Warn in words of each curve along x that a power law does not fit."""
        bends = []
        for fixed, curve in self.curves(x):
            if (law := power_law(curve, x)) and not law.straight:
                where = f" ({self.label(fixed)})" if fixed else ""
                bends.append(
                    f"Against {x}{where}, the points do not lie on a line, so the exponent "
                    f"{_signed(law.exponent)} is only an average, and its ± is too narrow."
                    f"{_local_exponents(curve, x)}"
                )
        return bends

    def plot(self, x: str | None = None) -> "hv.Overlay":
        """Draw the n needed against a varied setting or a size, with the fitted exponents."""
        from samplescope.charts.plots import to_holoviews
        from samplescope.results.grid_charts import grid_chart

        return to_holoviews(grid_chart(self, x))

    def heat_map(self, x: str | None = None, y: str | None = None) -> "hv.Overlay | hv.Layout":
        """Return a HoloViews heat map of the n needed over two settings."""
        from samplescope.charts.plots import side_by_side
        from samplescope.results.grid_charts import heat_maps

        return side_by_side(heat_maps(self.compared, x, y))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the settings, the answers and every row to a new file, for `samplescope.load`."""
        whole = self.compared
        answers = {i: plan.to_dict() for i, plan in enumerate(whole.plans) if plan}
        record = run_file.Record(whole.setup, list(self.runs), records(whole.rows), answers)
        run_file.check_name(path)
        with whole_file(path, replace=False) as draft:
            run_file.write(record, draft)

    @property
    def title(self) -> str:
        """What the n is for: the target and the estimator, unless they vary."""
        setup = self.compared.setup
        goals = {target.goal for target in setup.targets}
        title = f"{setup.study.sampling_unit.name.capitalize()} needed"
        title += f" for {goals.pop()}" if len(goals) == 1 else ""
        if "estimator" in setup.varied:
            return title
        return f"{title} ({setup.points[0].study.estimators[0].title})"

    def __repr__(self) -> str:
        summary = self.compared.summary()
        table = "" if summary.empty else summary.to_string(index=False, max_rows=200, na_rep="–")
        heading = f"{self.title}: {self.setup.study!r}, seed {self.setup.seed}"
        return "\n".join(filter(None, [heading, table, *self.findings(), self.unfinished]))

    def _repr_html_(self) -> str:
        facts = [f"{self.setup.study!r}, seed {self.setup.seed}", *self.findings()]
        tables = [("n, with its 95% interval from low to high", self.compared.summary())]
        return Report(self.title, facts, tables, [self.unfinished])._repr_html_()


def _as_if_alone(rows: pd.DataFrame) -> pd.DataFrame:
    """Move the column `estimator` from among the varied settings to its usual place."""
    rows = rows.reset_index(drop=True)
    if "estimator" in rows:
        column = rows.pop("estimator")
        rows.insert(list(rows).index("status"), "estimator", column)
    return rows


def in_words(settings: Mapping[str, Any]) -> str:
    """Return a place on a grid as in "k = 5, d = 2"."""
    return ", ".join(f"{name} = {as_text(np.asarray(v).item())}" for name, v in settings.items())


def power_law(curve: pd.DataFrame, x: str) -> PowerLaw | None:
    """Fit the n of some lines of a grid's summary."""
    n, low, high = (curve[name].astype(float) for name in ("n", "low", "high"))
    return fit_power_law(curve[x], n, np.maximum((high - low) / (2 * Z95), _ROUNDING_SE))


def _local_exponents(curve: pd.DataFrame, x: str) -> str:
    """Give the slopes at the two ends of a curve, if it has one point at each x."""
    logs = np.log(curve.loc[curve["reached"] & (curve[x] > 0), [x, "n"]].to_numpy(float))
    across, up = np.diff(logs, axis=0).T
    if not across.all():
        return ""
    first, last = _signed(up[0] / across[0]), _signed(up[-1] / across[-1])
    return f" It is {first} between the first two points, and {last} between the last two."


def _signed(value: float) -> str:
    return f"{value:.2f}".replace("-", "−")


def groups(table: pd.DataFrame, by: list[str]) -> list[tuple[tuple[Any, ...], pd.DataFrame]]:
    """Split a table by some columns, or by none."""
    return list(table.groupby(by, sort=False)) if by else [((), table)]


def _moves(table: pd.DataFrame, varied: list[str], setting: str, size: str) -> bool:
    others = [name for name in varied if name != setting]
    return any(len(set(group[size])) > 1 for _, group in groups(table, others))
