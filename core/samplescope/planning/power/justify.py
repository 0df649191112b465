"""Plan a study, and simulate all that a reviewer will ask about the plan."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from samplescope.engine.effect import Effect
from samplescope.engine.execution.executors import Where
from samplescope.engine.execution.inquiry import Ask, Inquiry, together
from samplescope.engine.execution.runner import answer
from samplescope.engine.grid import check_is_study
from samplescope.engine.study import Study
from samplescope.engine.target import Target
from samplescope.engine.trials import Experiment
from samplescope.planning.effects import can_have, is_hopeless, with_effect
from samplescope.planning.plans.answer import Plan
from samplescope.planning.plans.planner import Planner, precision_of
from samplescope.planning.power.at_n import affordable
from samplescope.planning.power.checks import Need, ask_checks, ask_need, most_simulated
from samplescope.planning.power.justification import Justification
from samplescope.planning.targets import target_of

MULTIPLES = (0.5, 0.75, 1, 1.5, 2)
RATES = (0.8, 0.9, 0.95)
CURVE_TRIALS = 1000

Variants = dict[float, tuple[Study, Target]]
"""By effect, or else by bound."""


def justify(
    study: Study,
    power: float | None = None,
    *,
    metric: str | None = None,
    at_most: float | None = None,
    at_least: float | None = None,
    success_rate: float | None = None,
    estimator: str | None = None,
    seed: int = 0,
    precision: float | None = None,
    max_n: int | None = None,
    executor: Where = None,
    progress: bool | None = None,
) -> Justification:
    """Plan a study, check the plan, and write it up for a grant or an ethics form.

    Parameters
    ----------
    study
        Any study, such as a `RegressionStudy`, what `fit.study` returns, or one of your own.
    power
        The chance of detecting the effect. For a study that makes a test, it is 0.8 by default.
    metric, at_most, at_least, success_rate
        Another target, as for `plan`, such as `metric="half_width", at_most=5`.
    estimator
        Which of the study's estimators is to be used, if it has several.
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
    check_is_study(study)
    aim = {"power": power, "metric": metric, "at_most": at_most, "at_least": at_least}
    study, aim = study.with_estimator(estimator), aim | {"success_rate": success_rate}
    inquiry = ask_justification(study, target_of(study, aim), seed, precision, max_n)
    return answer(inquiry, executor, progress)


def ask_justification(
    study: Study, target: Target, seed: int, precision: float | None, max_n: int | None
) -> Inquiry[Justification]:
    """Do the work of `justify`."""
    experiment = Experiment(study, seed, [target.metric])
    plan = yield from Planner(study, target, precision, max_n).inquire(experiment)
    checking = ask_checks(study, target, plan.n, seed)
    tabulating, drawing = _ask_table(study, plan, seed), _ask_curve(experiment, plan)
    checks, table, rows = yield from together([checking, tabulating, drawing])
    aim: dict[str, Any] = {"metric": target.metric}
    if not study.metrics[target.metric].is_event:
        aim[target.keyword] = target.threshold
    aim["power" if target.is_power else "success_rate"] = target.success_rate
    search = {"precision": precision} if precision not in (None, precision_of(study, None)) else {}
    keywords = aim | {"seed": experiment.seed} | search | ({"max_n": max_n} if max_n else {})
    return Justification(study, replace(plan, rows=rows), checks, table, keywords)


def _ask_table(study: Study, plan: Plan, seed: int) -> Inquiry[pd.DataFrame]:
    """Find n for other rates, and for other effects or bounds where the target has any."""
    target = plan.target
    effect = study.tested_effect if target.is_power else None
    variants = _other_effects(study, effect, target) if effect else _other_bounds(study, target)
    cells = [(size, rate) for size in variants for rate in sorted({*RATES, target.success_rate})]

    def ask(size: float, rate: float) -> Inquiry[Need]:
        variant, aim = variants[size]
        aim = replace(aim, success_rate=rate)
        if variant is study and aim == target and plan.n:
            return Need.of(plan)
        return (yield from ask_need(variant, aim, seed))

    needs = yield from together(ask(*cell) for cell in cells)
    names = ["effect" if effect else target.keyword, "power" if target.is_power else "success_rate"]
    lines = [(*cell, *need) for cell, need in zip(cells, needs, strict=True)]
    table = pd.DataFrame(lines, columns=[*names, *Need._fields]).astype({"n": "Int64"})
    if effect and effect.ratio_name:
        table[effect.ratio_keyword] = table["effect"].map(effect.as_ratio)
    return table


def _other_effects(study: Study, effect: Effect, target: Target) -> Variants:
    variants: Variants = {}
    for multiple in MULTIPLES:
        size = effect.null + multiple * (effect.size - effect.null)
        # Each is rounded to what the report shows of it.
        if effect.as_ratio(size):
            size = math.log(float(effect.written(size).replace(",", "")))
        else:
            size = float(f"{size:.3g}")
        if multiple == 1:
            variants[effect.size] = study, target
        elif can_have(study, size) and not is_hopeless(with_effect(study, size)):
            variants.setdefault(size, (with_effect(study, size), target))
    return variants


def _other_bounds(study: Study, target: Target) -> Variants:
    metric, usual = study.metrics[target.metric], target.threshold
    low, high = metric.limits
    bounds = (usual if m == 1 else float(f"{m * usual:.3g}") for m in MULTIPLES)
    return {
        bound: (study, replace(target, threshold=bound))
        for bound in bounds
        if bound == usual or (low < bound < high and not metric.is_event)
    }


def _ask_curve(experiment: Experiment, plan: Plan) -> Inquiry[pd.DataFrame]:
    study = experiment.study
    top = min(2.5 * plan.n if plan.n else min(plan.max_n, most_simulated(study)), study.largest_n)
    wanted = (max(round(n), study.smallest_n) for n in np.geomspace(top / 16, top, 11))
    sizes = sorted(set(map(study.sampling_unit.allowed, wanted)))
    rows = yield [Ask(experiment, n, affordable(CURVE_TRIALS, study, n)) for n in sizes]
    return pd.DataFrame([row for some in rows for row in some])
