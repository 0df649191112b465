"""Turn trials into a sample size."""

import contextlib
import itertools
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from samplescope.engine.executors import Where
from samplescope.engine.grid import Point, grid_points, is_several, listed
from samplescope.engine.journal import peek
from samplescope.engine.progress import progress_bar
from samplescope.engine.run_file import new_run
from samplescope.engine.runner import Runner, start_run
from samplescope.engine.seeding import checked_seed
from samplescope.engine.setup import Setup
from samplescope.engine.study import Study
from samplescope.engine.target import chosen_target
from samplescope.errors import SettingError
from samplescope.results.plan_grid import EVERY_ESTIMATOR, PlanGrid
from samplescope.results.planner import (
    DEFAULT_MAX_N,
    DEFAULT_MAX_TRIALS,
    DEFAULT_PRECISION,
    Planner,
    planners_of,
)
from samplescope.results.sweep_result import tabulate
from samplescope.settings.validation import short_repr

__all__ = ["DEFAULT_MAX_N", "DEFAULT_MAX_TRIALS", "DEFAULT_PRECISION", "Planner", "plan"]

_COLUMNS = {"f1": "target_f1"}  # rows already have a score of that name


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
    If success is seen to fall again at a larger n, the plan says so, and has it in `fall`.
    With `vary`, or a list for a target or the estimator, the answer is a grid of plans.

    Args:
        study: The truth and the estimators.
        epsilon: The largest acceptable TV.
        success_rate: The share of trials that must reach the target.
        f1: For a network, the least acceptable F1.
        exact: For a network, ask for the whole skeleton.
        seed: Draws the data. The same seed gives the same plan on any executor.
        estimator: Which of the study's estimators to plan for. By default each of them: the
            answer's `n` is then the first one's, and `by_estimator` holds them all.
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
    planners = planners_of(setup, precision, max_n, max_trials)
    run = new_run(
        precision=float(precision), max_n=max_n and int(max_n), max_trials=int(max_trials)
    )
    if estimator is None and len(keys := [each.key for each in study.estimators]) > 1:
        try:
            if _holds_one_estimator(path):
                raise SettingError(f"{path} holds no other. For them all, choose another file.")
            whole = plan_setup(study, aims | {"estimator": keys}, exact, seed, vary)
            planners = planners_of(whole, precision, max_n, max_trials)
            setup, run = whole, run | {EVERY_ESTIMATOR: True}
        except SettingError as error:  # the others may be over a size limit
            warnings.warn(f"This plan is for the estimator {keys[0]} alone: {error}", stacklevel=2)
    with start_run(setup, run, executor, path) as runner:
        try:
            _search(planners, runner, progress)
        except KeyboardInterrupt as stop:
            stop.add_note(repr(_grid(setup, planners, runner)))
            raise
    grid = _grid(setup, planners, runner)
    return grid if grid.setup.varied else grid.plans[0]


def _holds_one_estimator(path: str | PathLike[str] | None) -> bool:
    """Whether a file was begun for one estimator. Any fault in it is named when it is opened."""
    with contextlib.suppress(OSError, LookupError, TypeError):
        if path is not None and Path(path).is_file():
            with Path(path).open("rb") as file:
                if file.peek().startswith(b'{"format"'):
                    return "estimator" not in peek(file.readline())["points"][0]["at"]
    return False


def _grid(setup: Setup, planners: Sequence[Planner], runner: Runner) -> PlanGrid:
    """Gather the answers of the searches that have ended, and the rows of all of them."""
    plans, tables = [], []
    for i, (planner, point) in enumerate(zip(planners, setup.points, strict=True)):
        counts = planner.search.trials.items()
        tables.append(tabulate((row for n, t in counts for row in runner.rows(i, n, t)), [point]))
        ended = not planner.search.wanted()
        plans.append(replace(planner.answer(), rows=tables[-1]) if ended else None)
    return PlanGrid(setup, plans, pd.concat(tables, ignore_index=True), runner.runs)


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


def _search(planners: Sequence[Planner], runner: Runner, progress: bool | None) -> None:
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
            runner.run(runner.missing(counts), advance)
            for i, sizes in wanted.items():
                if sizes:
                    going[i].record({n: runner.rows(i, n, count) for n, count in sizes.items()})
                else:
                    runner.answer(i, going.pop(i).answer().to_dict())
                    bar.update()


def _only(study: Study, estimator: str | None) -> Study:
    by_key = {each.key: each for each in study.estimators}
    if estimator is not None and estimator not in by_key:
        raise SettingError(
            f"estimator must be one of the study's, {', '.join(by_key)}; got "
            f"{short_repr(estimator)}."
        )
    return study.replace(estimators=[by_key[estimator] if estimator else study.estimators[0]])
