"""Repeat trials over sample sizes, and over any other settings."""

from collections.abc import Iterable
from concurrent.futures import Executor
from typing import Any

from samplescope.errors import SettingError
from samplescope.experiments.dispatch import Dispatcher, Work
from samplescope.experiments.grid import grid_points, listed
from samplescope.experiments.progress import progress_bar
from samplescope.experiments.results import SweepResult, tabulate
from samplescope.experiments.study import Study
from samplescope.experiments.trials import Experiment, Row
from samplescope.experiments.validation import whole_number

MAX_TRIALS = 1_000_000
MAX_ROWS = 10_000_000


def sweep(
    study: Study,
    n: int | Iterable[int],
    *,
    trials: int = 200,
    seed: int = 0,
    metrics: Iterable[str] = (),
    executor: Executor | None = None,
    progress: bool | None = None,
    **vary: Any,
) -> SweepResult:
    """Run `trials` trials at each n, and return a row for each trial and estimator.

    Args:
        study: The truth and the estimators.
        n: One sample size, or several.
        trials: How many data sets to draw at each n.
        seed: Draws the data. The same seed gives the same rows on any executor.
        metrics: Further scores to compute, from `study.metrics`.
        executor: Where to run. By default, on all cores.
        progress: Whether to show a bar. By default, in a terminal or a notebook.
        **vary: Values of the study's settings to run in every combination, as in `k=[5, 10]`.
    """
    points = grid_points(study, vary)
    sizes = listed("n", n)
    trials = whole_number("trials", trials, 1, MAX_TRIALS)
    metrics = study.with_metrics([*study.default_metrics, *study.with_metrics(metrics)])
    experiments = {Experiment(point.study, seed, metrics): point for point in points}
    work = [
        Work(experiment, size, range(trials))
        for experiment in experiments
        for size in sorted({experiment.study.checked_n(size) for size in sizes})
    ]
    if (count := len(work) * trials * len(study.estimators)) > MAX_ROWS:
        raise SettingError(
            f"This sweep would have {count:,} rows; the limit is {MAX_ROWS:,}. "
            "Lower trials, or split the grid."
        )

    rows: list[Row] = []
    with progress_bar(progress, total=len(work) * trials) as bar:
        for batch, new_rows in Dispatcher(executor).run(work):
            rows += [experiments[batch.experiment].at | row for row in new_rows]
            bar.update(len(batch.trials))
    return SweepResult(study.replace(), int(seed), metrics, points, tabulate(rows, points))
