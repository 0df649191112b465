"""Turn trials into a sample size."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import pandas as pd

from samplescope.engine.execution.executors import Where
from samplescope.engine.execution.inquiry import Inquiry, together
from samplescope.engine.execution.runner import running
from samplescope.engine.grid import Point, check_is_study, grid_points, is_several, listed
from samplescope.engine.storage.journal import Entry
from samplescope.engine.storage.resuming import recording
from samplescope.engine.storage.run_file import new_run
from samplescope.engine.storage.setup import Setup
from samplescope.engine.study import Study
from samplescope.planning.plans.answer import Plan
from samplescope.planning.plans.grid import PlanGrid
from samplescope.planning.plans.planner import Planner, planners_of, precision_of
from samplescope.planning.rows import tabulate
from samplescope.planning.targets import SHORTHANDS, target_of
from samplescope.settings.validation import number

_COLUMNS = {"f1": "target_f1"}  # rows already have a score of that name

Values = float | Iterable[float]


def plan(
    study: Study,
    epsilon: Values | None = None,
    success_rate: Values | None = None,
    *,
    power: Values | None = None,
    metric: str | None = None,
    at_most: Values | None = None,
    at_least: Values | None = None,
    f1: Values | None = None,
    exact: bool = False,
    seed: int = 0,
    estimator: str | Iterable[str] | None = None,
    precision: float | None = None,
    max_n: int | None = None,
    max_trials: int | None = None,
    executor: Where = None,
    path: str | PathLike[str] | None = None,
    progress: bool | None = None,
    **vary: Any,
) -> Plan | PlanGrid:
    """Find the smallest sample size at which a study usually meets a target.

    A target is a metric with a bound, or a yes/no metric alone. With none given it is the study's
    own: TV ≤ 0.05 for a generative model, exact recovery for a network, and 80% power for a test.

    Parameters
    ----------
    study
        The truth and the estimators.
    epsilon
        Short for `metric="tv", at_most=epsilon`: the largest total-variation error to accept.
    success_rate
        The share of simulated trials that must meet the target: by default 0.9. For the detection
        of an effect it is the power, and by default 0.8.
    power
        Short for `success_rate=power` on the study's yes/no metric, such as `detected`.
    metric
        The score that the target is about, from `study.metrics`.
    at_most
        The largest value of the metric that counts as a success.
    at_least
        The smallest value of the metric that counts as a success.
    f1
        Short for `metric="f1", at_least=f1`.
    exact
        Short for `metric="exact"`: a network's whole skeleton must be found.
    seed
        Fixes the random data. The same seed gives the same plan on any executor.
    estimator
        Which of the study's estimators to plan for. By default each of them.
    precision
        How closely to find n. At the default, 0.04, trials are added until its 95% interval is
        about n ± 4%. For one of `ss.designs` the default is 0.02.
    max_n
        The sample size at which to give up. By default a million, or the study's limit if that is
        lower or its trials draw only sums.
    max_trials
        The number of trials at which to stop, even if the interval is still too wide. By default
        30,000, rising to 100,000 at a success rate of 0.999.
    executor
        Where to run: a number of worker processes, an executor, or a Dask client or address.
        By default, on all cores.
    path
        A file to write to as the search goes. The same call resumes from it.
    progress
        Whether to show a bar. By default there is one in a terminal or a notebook.
    **vary
        Values of the study's settings to plan in every combination, as in `k=[5, 10]`.

    Returns
    -------
    Plan or PlanGrid
        A `Plan` has `n`, its `interval`, and `fall` if success is seen to fall again at a larger
        n. With `vary`, several estimators, or a list for a bound or the success rate, the answer
        is a `PlanGrid`, which has a plan for each combination.

    Examples
    --------
    >>> study = ss.GenerativeStudy(k=5)
    >>> ss.plan(study, epsilon=0.05).n
    355
    >>> ss.plan(study, metric="kl", at_most=0.01, success_rate=0.8)
    About 459 samples (441–477) reach KL divergence ≤ 0.01 in 80% of trials.
    >>> ss.plan(study, at_most=0.1, k=[5, 10]).summary()["n"].tolist()
    [102, 159]
    """
    bounds = {"epsilon": epsilon, "f1": f1, "at_most": at_most, "at_least": at_least}
    aims = bounds | {"success_rate": success_rate, "estimator": estimator}
    aims |= {"power": power, "metric": metric, "exact": exact}
    setup = plan_setup(study, aims, seed, vary)
    precision = precision_of(study, precision)
    planners = planners_of(setup, precision, max_n, max_trials)
    limits = {"max_n": max_n and int(max_n), "max_trials": max_trials and int(max_trials)}
    run = new_run(setup, precision=precision, **limits)
    plans: list[Plan | None] = [None] * len(planners)
    with running(executor, progress) as runner, recording(setup, run, runner, path) as recorder:

        def search(point: int) -> Inquiry[None]:
            plans[point] = found = yield from planners[point].inquire(recorder.experiments[point])
            recorder.write_answer(point, found.to_dict())
            runner.bar.set_postfix_str(f"{sum(map(bool, plans))} of {len(plans)} plans", False)

        try:
            runner.pursue(together(map(search, range(len(plans)))))
        except KeyboardInterrupt as stop:
            stop.add_note(repr(_grid(setup, planners, plans, recorder.runs)))
            raise
    grid = _grid(setup, planners, plans, recorder.runs)
    return grid if setup.varied else grid.plan()


def _grid(
    setup: Setup, planners: Sequence[Planner], plans: Sequence[Plan | None], runs: Sequence[Entry]
) -> PlanGrid:
    """Gather the answers of the searches that have ended, and the rows of all of them."""
    tables = [
        tabulate((point.at | row for rows in planner.rows.values() for row in rows), [point])
        for planner, point in zip(planners, setup.points, strict=True)
    ]
    plans = [plan and replace(plan, rows=rows) for plan, rows in zip(plans, tables, strict=True)]
    return PlanGrid(setup, plans, pd.concat(tables, ignore_index=True), runs)


def plan_setup(study: Study, aims: Mapping[str, Any], seed: int, vary: Mapping[str, Any]) -> Setup:
    """Cross the grid of settings with whichever of the aims, `plan`'s keywords, is a list."""
    check_is_study(study)
    if aims.get("estimator") is None and len(study.estimators) > 1:
        aims = {**aims, "estimator": [each.key for each in study.estimators]}
    aims = {name: value for name, value in aims.items() if value is not None}
    # A study of one's own may well have an epsilon, as in differential privacy.
    own = [name for name in (*SHORTHANDS, "power") if name in aims and name in study.declared()]
    vary = {**vary, **{name: aims.pop(name) for name in own}}
    axes = {n: listed(n, v) for n, v in aims.items() if is_several(v) and n != "metric"}
    cells = {}
    for point, *values in itertools.product(grid_points(study, vary), *axes.values()):
        aim = aims | dict(zip(axes, values, strict=True))
        variant = point.study.with_estimator(aim.get("estimator"))
        variant.check()
        target = target_of(variant, aim)
        at = point.at | {
            _COLUMNS.get(n, n): str(aim[n]) if n == "estimator" else number(n, aim[n]) for n in axes
        }
        cells[tuple(at.values())] = Point(at, variant), target
    points, targets = zip(*cells.values(), strict=True)
    return Setup.of(study, seed, study.with_metrics([targets[0].metric]), points, targets)
