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
from samplescope.engine.grid import Point, check_is_study, grid_points, is_several, listed
from samplescope.engine.journal import peek
from samplescope.engine.progress import progress_bar
from samplescope.engine.run_file import new_run
from samplescope.engine.runner import Runner, start_run
from samplescope.engine.setup import Setup
from samplescope.engine.study import Study
from samplescope.engine.target import Target, ask_for_a_term
from samplescope.errors import SettingError
from samplescope.results.plan_grid import EVERY_ESTIMATOR, Plan, PlanGrid
from samplescope.results.planner import (
    DEFAULT_MAX_N,
    DEFAULT_MAX_TRIALS,
    DEFAULT_PRECISION,
    Planner,
    planners_of,
)
from samplescope.results.sweep_result import tabulate
from samplescope.settings.validation import number, short_repr
from samplescope.settings.vocabulary import option

__all__ = ["DEFAULT_MAX_N", "DEFAULT_MAX_TRIALS", "DEFAULT_PRECISION", "Planner", "plan"]

_SHORTHANDS = {"epsilon": ("tv", "at_most", 1e-6, 0.999), "f1": ("f1", "at_least", 0.01, 1)}
"""Keywords that name a metric and give its bound at once, with the range of that bound."""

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
    precision: float = DEFAULT_PRECISION,
    max_n: int | None = None,
    max_trials: int = DEFAULT_MAX_TRIALS,
    executor: Where = None,
    path: str | PathLike[str] | None = None,
    progress: bool | None = None,
    **vary: Any,
) -> Plan | PlanGrid:
    """Find the smallest sample size at which a study usually meets a target.

    A target is a metric with a bound, or a yes/no metric alone. With none given it is the study's
    own: TV ≤ 0.05 for a generative model, exact recovery for a network, and detection for a test.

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
        Which of the study's estimators to plan for. By default each of them: the answer's `n` is
        then the first one's, and `by_estimator` holds them all.
    precision
        How closely to find n. At 0.04, trials are added until its 95% interval is about n ± 4%.
    max_n
        The sample size at which to give up. By default a million, or the study's limit if lower.
    max_trials
        The number of trials at which to stop, even if the interval is still too wide.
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
        n. With `vary`, or a list for a bound, the success rate or the estimator, the answer is a
        `PlanGrid`, which has a plan for each combination.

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
    planners = planners_of(setup, precision, max_n, max_trials)
    run = new_run(
        precision=float(precision), max_n=max_n and int(max_n), max_trials=int(max_trials)
    )
    if estimator is None and len(keys := [each.key for each in study.estimators]) > 1:
        try:
            if _holds_one_estimator(path):
                raise SettingError(f"{path} holds no other. For them all, choose another file.")
            whole = plan_setup(study, aims | {"estimator": keys}, seed, vary)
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
    return grid if grid.setup.varied else grid.plans[0] or grid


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


def plan_setup(study: Study, aims: Mapping[str, Any], seed: int, vary: Mapping[str, Any]) -> Setup:
    """Cross the grid of settings with whichever of the aims, `plan`'s keywords, is a list."""
    check_is_study(study)
    aims = {name: value for name, value in aims.items() if value is not None}
    # A study of one's own may well have an epsilon, as in differential privacy.
    own = [name for name in (*_SHORTHANDS, "power") if name in aims and name in study.declared()]
    vary = {**vary, **{name: aims.pop(name) for name in own}}
    axes = {n: listed(n, v) for n, v in aims.items() if is_several(v) and n != "metric"}
    cells = {}
    for point, *values in itertools.product(grid_points(study, vary), *axes.values()):
        aim = aims | dict(zip(axes, values, strict=True))
        variant = _only(point.study, aim.get("estimator"))
        variant.check()
        target = target_of(variant, aim)
        at = point.at | {
            _COLUMNS.get(n, n): str(aim[n]) if n == "estimator" else float(aim[n]) for n in axes
        }
        cells[tuple(at.values())] = Point(at, variant), target
    points, targets = zip(*cells.values(), strict=True)
    return Setup.of(study, seed, study.with_metrics([targets[0].metric]), points, targets)


def target_of(study: Study, aim: Mapping[str, Any]) -> Target:
    """Return the target that some of `plan`'s keywords state, each with one value."""
    metric, bounds = aim.get("metric"), {n: aim[n] for n in ("at_most", "at_least") if n in aim}
    short = [name for name in _SHORTHANDS if name in aim] + ["exact"] * bool(aim.get("exact"))
    for name in short:
        meant, side, low, high = _SHORTHANDS.get(name, (name, "", 0, 0))
        if len(short) > 1 or bounds or metric not in (None, meant):
            raise SettingError(
                f"Give one target: {option('metric')} with {option('at_most')} or "
                f"{option('at_least')}, or else one of epsilon, f1 and exact."
            )
        if meant not in study.metrics:
            raise SettingError(
                f"{type(study).__name__} has no {meant} to plan for. Use {option('metric')} with "
                f"one of {', '.join(study.metrics)}.{_namesake(study) * (name == 'epsilon')}"
            )
        metric, bounds = meant, {side: number(name, aim[name], low, high)} if side else {}
    if "power" not in aim:
        return Target.of(study, metric, **bounds, success_rate=aim.get("success_rate"))
    if bounds or "success_rate" in aim:
        raise SettingError(
            f"{option('power')} is a whole target. Leave out the bound and the success rate."
        )
    events = [name for name, each in study.metrics.items() if each.is_event]
    if (metric := metric or next(iter(events), "")) not in events:
        raise SettingError(
            f"Power is the chance of a yes/no metric, and {metric or 'this study'} "
            f"{'is' if metric else 'has'} none.{ask_for_a_term(study) * (not events)}"
        )
    return Target.of(study, metric, success_rate=number("power", aim["power"], 0.01, 0.999))


def _namesake(study: Study) -> str:
    """Point to a setting that the page calls ε too."""
    named = [name for name, each in study.declared().items() if "ε" in (each.label or "")]
    return "".join(f" To set its ε, use {option(name)}." for name in named)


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
