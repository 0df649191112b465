"""Repeat trials over sample sizes, and over any other settings."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

from samplescope.engine.execution.executors import Where
from samplescope.engine.execution.inquiry import Ask
from samplescope.engine.execution.runner import running
from samplescope.engine.grid import grid_points, listed
from samplescope.engine.storage.resuming import recording
from samplescope.engine.storage.run_file import new_run
from samplescope.engine.storage.setup import Setup
from samplescope.engine.study import Study
from samplescope.errors import SettingError
from samplescope.planning.rows import tabulate
from samplescope.planning.sweeps.result import SweepResult
from samplescope.settings.validation import whole_number

MAX_TRIALS = 1_000_000
MAX_ROWS = 5_000_000


def sweep(
    study: Study,
    n: int | Iterable[int],
    *,
    trials: int = 200,
    seed: int = 0,
    metrics: Iterable[str] = (),
    executor: Where = None,
    path: str | PathLike[str] | None = None,
    progress: bool | None = None,
    **vary: Any,
) -> SweepResult:
    """Measure a study's error at some sample sizes, by running many trials at each.

    A trial draws one data set, fits it with each of the study's estimators, and scores the fits.

    Parameters
    ----------
    study
        The truth and the estimators.
    n
        One sample size, or several.
    trials
        How many data sets to draw at each n.
    metrics
        Further scores to compute, from `study.metrics`.
    path
        A file to write to as the sweep goes. The same call resumes from it, and more trials or
        more n extend it.
    seed, executor, progress
        As for `plan`.
    **vary
        Values of the study's settings to run in every combination, as in `k=[5, 10]`.

    Returns
    -------
    SweepResult
        Its `rows` has a line for each trial and estimator. It has `summary`, `plot` and `save`.

    Examples
    --------
    >>> result = ss.sweep(ss.GenerativeStudy(), n=[100, 400], trials=100, k=[5, 20])
    >>> result.summary()[["k", "n", "mean"]].round(2)
        k    n  mean
    0   5  100  0.07
    1   5  400  0.03
    2  20  100  0.16
    3  20  400  0.06
    """
    points = grid_points(study, vary)
    sizes = listed("n", n)
    trials = whole_number("trials", trials, 1, MAX_TRIALS)
    metrics = study.with_metrics([*study.default_metrics, *study.with_metrics(metrics)])
    for point in points:
        sizes = sorted({point.study.checked_n(size) for size in sizes})
    if (count := len(points) * len(sizes) * trials * len(study.estimators)) > MAX_ROWS:
        raise SettingError(
            f"This sweep would have {count:,} rows; the limit is {MAX_ROWS:,}. "
            "Lower trials, or split the grid."
        )

    setup = Setup.of(study, seed, metrics, points)
    run = new_run(setup, n=sizes, trials=trials)
    with running(executor, progress) as runner, recording(setup, run, runner, path) as recorder:
        asks = [Ask(each, size, trials) for each in recorder.experiments for size in sizes]
        found = runner.run(asks, is_all=True)
    places = [point.at for point in points for _ in sizes]
    rows = (at | row if at else row for at, some in zip(places, found, strict=True) for row in some)
    return SweepResult(setup, tabulate(rows, points), recorder.runs)
