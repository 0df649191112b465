"""A plan with all that a reviewer will ask about it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from samplescope.engine.executors import Where
from samplescope.engine.inquiry import Ask, Inquiry, answer, together
from samplescope.engine.study import Study
from samplescope.engine.target import Target
from samplescope.engine.trials import Experiment
from samplescope.engine.whole_file import whole_file
from samplescope.errors import SettingError
from samplescope.families.regression.checks import (
    Checks,
    Need,
    ask_checks,
    ask_need,
    most_simulated,
)
from samplescope.families.regression.pilot.layer_study import PilotStudy
from samplescope.families.regression.power import affordable
from samplescope.families.regression.simulation import Regression
from samplescope.families.regression.tested import TestedRegression
from samplescope.results.plan import Plan
from samplescope.results.planner import DEFAULT_PRECISION, Planner
from samplescope.results.planning import target_of
from samplescope.results.report import Report

if TYPE_CHECKING:
    import holoviews as hv

MULTIPLES = (0.5, 0.75, 1, 1.5, 2)
RATES = (0.8, 0.9, 0.95)
CURVE_TRIALS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Justification:
    """A sample size with its method, its checks and its alternatives. `save` writes the report."""

    study: Regression | PilotStudy
    plan: Plan
    """The answer. Its `rows` are those of the report's curve."""

    checks: Checks
    table: pd.DataFrame
    """The `n` for other effects, or other bounds, and other powers or success rates."""

    keywords: Mapping[str, Any]
    """The seed, and whatever else `justify` needs to repeat it."""

    def to_html(self) -> str:
        """Return the report as one page that needs no network, and prints well."""
        from samplescope.families.regression.write_up import page

        return page(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the report as an HTML file, in place of any file of that name."""
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise SettingError(f"A report is HTML. Give it a name such as report.html; got {path}.")
        content = self.to_html().encode()
        with whole_file(Path(path).expanduser(), replace=True) as draft:
            draft.write_bytes(content)

    def plot(self) -> "hv.Overlay":
        """Return the report's curve as a HoloViews object."""
        from samplescope.charts.plots import to_holoviews
        from samplescope.families.regression.write_up import curve_chart

        return to_holoviews(curve_chart(self))

    def __repr__(self) -> str:
        return repr(self._summary())

    def _repr_html_(self) -> str:
        return self._summary()._repr_html_()

    def _summary(self) -> Report:
        from samplescope.families.regression.write_up import alternatives

        facts = [*self.plan.caveats, *self.checks.sentences]
        notes = filter(None, [self.study.assumption])
        return Report(f"{self.plan.sentence}.", facts, [alternatives(self)], list(notes))


def justify(
    study: Study,
    power: float | None = None,
    *,
    metric: str | None = None,
    at_most: float | None = None,
    success_rate: float | None = None,
    seed: int = 0,
    precision: float = DEFAULT_PRECISION,
    max_n: int | None = None,
    executor: Where = None,
    progress: bool | None = None,
) -> Justification:
    """Plan a regression study, check the plan, and write it up for a grant or an ethics form.

    Parameters
    ----------
    study
        A `RegressionStudy`, or what `fit.study` returns.
    power
        The chance of detecting the effect. With no target at all, it is 0.8.
    metric, at_most, success_rate
        Another target, as for `plan`, such as `metric="half_width", at_most=5`.
    seed, precision, max_n, executor, progress
        As for `plan`.

    Returns
    -------
    Justification
        Print it for a summary, and call `save("report.html")` for the report. It has the `plan`,
        its `checks`, and a `table` of n for other effects and powers.

    Examples
    --------
    >>> found = ss.justify(ss.RegressionStudy(model="linear", effect=0.5), power=0.8)
    >>> found.table.query("power == 0.8")["effect"].tolist()
    [0.25, 0.375, 0.5, 0.75, 1.0]
    >>> found.to_html()[:15]
    '<!doctype html>'
    """
    aim = {"power": power, "metric": metric, "at_most": at_most, "success_rate": success_rate}
    aim = {name: value for name, value in aim.items() if value is not None}
    study = of_a_regression(study)
    inquiry = ask_justification(study, target_of(study, aim), seed, precision, max_n)
    return answer(inquiry, executor, progress)


def of_a_regression(study: object) -> Regression | PilotStudy:
    """Return a copy of a study that can be written up, with its first estimator alone."""
    if not isinstance(study, Regression | PilotStudy):
        raise SettingError("A report is about a regression: a pilot table's, or a RegressionStudy.")
    return study.replace(estimators=study.estimators[:1])


def ask_justification(
    study: Regression | PilotStudy, target: Target, seed: int, precision: float, max_n: int | None
) -> Inquiry[Justification]:
    """Do the work of `justify`."""
    experiment = Experiment(study, seed, [target.metric])
    plan = yield from Planner(study, target, precision, max_n).inquire(experiment)
    checks, table, rows = yield from together(
        [
            ask_checks(study, target, plan.n, seed),
            _ask_table(study, plan, seed),
            _ask_curve(experiment, plan),
        ]
    )
    aim: dict[str, Any] = {"power": target.success_rate}
    if target.metric != "detected":
        aim = {"metric": target.metric, "at_most": target.threshold, "success_rate": aim["power"]}
    search = {"precision": precision} if precision != DEFAULT_PRECISION else {}
    keywords = aim | {"seed": experiment.seed} | search | ({"max_n": max_n} if max_n else {})
    return Justification(study, replace(plan, rows=rows), checks, table, keywords)


def _ask_table(study: Study, plan: Plan, seed: int) -> Inquiry[pd.DataFrame]:
    target = plan.target
    for_power = isinstance(study, TestedRegression) and target.metric == "detected"
    usual = (
        study.true_effect if isinstance(study, TestedRegression) and for_power else target.threshold
    )
    tested = study if isinstance(study, TestedRegression) and for_power else None
    sizes = dict.fromkeys(usual if m == 1 else _tidy(m * usual, tested) for m in MULTIPLES)
    sizes = {s: None for s in sizes if for_power or s < study.metrics[target.metric].worst}
    cells = [(size, rate) for size in sizes for rate in sorted({*RATES, target.success_rate})]

    def ask(size: float, rate: float) -> Inquiry[Need]:
        if (size, rate) == (usual, target.success_rate) and plan.n:
            return Need(plan.n, True)
        variant = study.replace(effect=size) if for_power and size != usual else study
        bound = None if for_power else size
        return (
            yield from ask_need(variant, Target.of(study, target.metric, bound, None, rate), seed)
        )

    needs = yield from together(ask(*cell) for cell in cells)
    names = ["effect", "power"] if for_power else ["at_most", "success_rate"]
    lines = [(*cell, *need) for cell, need in zip(cells, needs, strict=True)]
    table = pd.DataFrame(lines, columns=[*names, *Need._fields]).astype({"n": "Int64"})
    if tested and tested.ratio_name:
        table[tested.ratio_keyword] = table["effect"].map(tested.as_ratio)
    return table


def _tidy(size: float, study: TestedRegression | None) -> float:
    """Round an effect or a bound to what the report shows of it."""
    if study and study.as_ratio(size):
        return math.log(float(study.in_own_terms(size).replace(",", "")))
    return float(f"{size:.3g}")


def _ask_curve(experiment: Experiment, plan: Plan) -> Inquiry[pd.DataFrame]:
    study = experiment.study
    top = min(2.5 * plan.n if plan.n else min(plan.max_n, most_simulated(study)), study.largest_n)
    sizes = sorted({max(round(n), 1) for n in np.geomspace(top / 16, top, 11)})
    rows = yield [Ask(experiment, n, affordable(CURVE_TRIALS, study, n)) for n in sizes]
    return pd.DataFrame([row for some in rows for row in some])
