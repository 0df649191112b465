"""Turn trials into a sample size."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import pandas as pd

from samplescope.errors import SettingError
from samplescope.experiments.executors import Where
from samplescope.experiments.grid import Point, grid_points, is_several, listed
from samplescope.experiments.plans import Plan, PlanGrid
from samplescope.experiments.progress import progress_bar
from samplescope.experiments.results import tabulate
from samplescope.experiments.search import Search
from samplescope.experiments.seeding import checked_seed
from samplescope.experiments.setup import Setup
from samplescope.experiments.storage import new_run
from samplescope.experiments.store import Store, open_store
from samplescope.experiments.study import Study
from samplescope.experiments.target import Target, chosen_target
from samplescope.experiments.trials import Row
from samplescope.experiments.validation import brief, number, whole_number

DEFAULT_MAX_N = 1_000_000
DEFAULT_MAX_TRIALS = 30_000
DEFAULT_PRECISION = 0.04
_COLUMNS = {"f1": "target_f1"}  # rows already have a score of that name


class Planner:
    """A search for one target on one study, whoever runs the trials."""

    def __init__(
        self,
        study: Study,
        target: Target,
        precision: float = DEFAULT_PRECISION,
        max_n: int | None = None,
        max_trials: int = DEFAULT_MAX_TRIALS,
    ) -> None:
        largest = study.largest_n
        self.target = target
        self.search = Search(
            target.success_rate,
            number("precision", precision, 0.005, 1),
            whole_number(
                "max_n", min(DEFAULT_MAX_N, largest) if max_n is None else max_n, 1, largest
            ),
            whole_number("max_trials", max_trials, 100, 10_000_000),
        )

    def record(self, rows: Mapping[int, Sequence[Row]]) -> None:
        """Take, for each n that the search wanted, all of its rows."""
        self.search.record(
            {n: len(some) for n, some in rows.items()},
            {n: self.target.successes(some) for n, some in rows.items()},
        )

    def plan(self) -> Plan | None:
        """Return the answer so far, or None while the search is still climbing."""
        search, found = self.search, self.search.crossing
        if found is None:
            return None
        reached = found.n <= search.max_n
        return Plan(
            n=math.ceil(found.n) if reached else None,
            interval=(math.ceil(found.low), math.ceil(found.high)) if reached else None,
            target=self.target,
            max_n=search.max_n,
            trials=search.total,
            settled=search.settled,
        )

    def answer(self) -> Plan:
        """Return the answer of a search that has ended."""
        found = self.plan()
        assert found is not None
        return found


def plan(
    study: Study,
    epsilon: float | Iterable[float] | None = None,
    success_rate: float | Iterable[float] = 0.9,
    *,
    f1: float | Iterable[float] | None = None,
    exact: bool = False,
    seed: int = 0,
    estimator: str | Iterable[str] | None = None,
    precision: float = DEFAULT_PRECISION,
    max_n: int | None = None,
    max_trials: int = DEFAULT_MAX_TRIALS,
    executor: Where = None,
    path: str | PathLike[str] | None = None,
    progress: bool | None = None,
    **vary: Any,
) -> Any:
    """Find the smallest n at which a share `success_rate` of trials reach a target.

    Give one target. The default is exact recovery for a network, and otherwise TV ≤ 0.05.
    The search assumes that, near the answer, more samples do not lower the chance of success.
    With `vary`, or a list for a target or the estimator, the answer is a grid of plans.

    Args:
        study: The truth and the estimators.
        epsilon: The largest acceptable TV.
        success_rate: The share of trials that must reach the target.
        f1: For a network, the least acceptable F1.
        exact: For a network, ask for the whole skeleton.
        seed: Draws the data. The same seed gives the same plan on any executor.
        estimator: Which of the study's estimators to plan for. By default, the first.
        precision: Trials are added until the 95% interval is within about ± this share of n.
        max_n: Where to give up. By default a million, or the study's size limit if lower.
        max_trials: When to stop with a wider interval than asked for.
        executor: An executor, a number of workers, or a Dask client or address.
            By default, all cores.
        path: A file to write to as the search goes. The same call resumes from it.
        progress: Whether to show a bar. By default, in a terminal or a notebook.
        **vary: Values of the study's settings to plan in every combination, as in `k=[5, 10]`.
    """
    aims = {"epsilon": epsilon, "f1": f1, "success_rate": success_rate, "estimator": estimator}
    setup = plan_setup(study, aims, exact, seed, vary)
    planners = [
        Planner(point.study, target, precision, max_n, max_trials)
        for point, target in zip(setup.points, setup.targets, strict=True)
    ]
    run = new_run(
        precision=float(precision), max_n=max_n and int(max_n), max_trials=int(max_trials)
    )
    with open_store(setup, run, executor, path) as store:
        _search(planners, store, progress)
    rows = [
        tabulate((r for n, t in each.search.trials.items() for r in store.rows(i, n, t)), [point])
        for i, (each, point) in enumerate(zip(planners, setup.points, strict=True))
    ]
    plans = [replace(each.answer(), rows=own) for each, own in zip(planners, rows, strict=True)]
    if not setup.varied:
        return plans[0]
    return PlanGrid(setup, plans, pd.concat(rows, ignore_index=True), [run])


def plan_setup(
    study: Study, aims: Mapping[str, Any], exact: bool, seed: int, vary: Mapping[str, Any]
) -> Setup:
    """Cross the grid of settings with whichever of the aims is a list."""
    axes = {name: listed(name, values) for name, values in aims.items() if is_several(values)}
    cells = {}
    for point, *values in itertools.product(grid_points(study, vary), *axes.values()):
        aim = {**aims, **dict(zip(axes, values, strict=True))}
        target = chosen_target(study, aim.get("epsilon"), aim.get("f1"), exact, aim["success_rate"])
        variant = _only(point.study, aim.get("estimator"))
        variant.check()
        at = point.at | {
            _COLUMNS.get(n, n): str(aim[n]) if n == "estimator" else float(aim[n]) for n in axes
        }
        cells[tuple(at.values())] = Point(at, variant), target
    points, targets = zip(*cells.values(), strict=True)
    metrics = study.with_metrics([targets[0].metric])
    return Setup(study.replace(), checked_seed(seed), metrics, points, targets)


def _search(planners: Sequence[Planner], store: Store, progress: bool | None) -> None:
    """Advance all the searches a round at a time, so that together they fill many workers."""
    going = dict(enumerate(planners))
    with progress_bar(progress, total=len(going), unit="plan") as bar:
        trials = 0

        def advance(count: int) -> None:
            nonlocal trials
            trials += count
            bar.set_postfix_str(f"{trials:,} trials", refresh=False)
            bar.update(0)

        while going:
            wanted = {i: planner.search.wanted() for i, planner in going.items()}
            counts = {(i, n): count for i in wanted for n, count in wanted[i].items()}
            store.run(store.missing(counts), advance)
            for i, sizes in wanted.items():
                if sizes:
                    going[i].record({n: store.rows(i, n, count) for n, count in sizes.items()})
                else:
                    store.answer(i, going.pop(i).answer().to_dict())
                    bar.update()


def _only(study: Study, estimator: str | None) -> Study:
    by_key = {each.key: each for each in study.estimators}
    if estimator is not None and estimator not in by_key:
        raise SettingError(
            f"estimator must be one of the study's, {', '.join(by_key)}; got {brief(estimator)}."
        )
    return study.replace(estimators=[by_key[estimator] if estimator else study.estimators[0]])
