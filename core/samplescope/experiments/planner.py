"""Turn trials into a sample size."""

import math
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from samplescope.errors import SettingError
from samplescope.experiments.dispatch import Dispatcher, Work
from samplescope.experiments.grid import grid_points
from samplescope.experiments.progress import progress_bar
from samplescope.experiments.results import tabulate
from samplescope.experiments.search import Search
from samplescope.experiments.study import Study
from samplescope.experiments.trials import Experiment, Row
from samplescope.experiments.validation import brief, number, whole_number

DEFAULT_MAX_N = 1_000_000
DEFAULT_MAX_TRIALS = 30_000
DEFAULT_PRECISION = 0.04


@dataclass(frozen=True)
class Target:
    """What a trial must reach, and in what share of trials."""

    metric: str
    threshold: float
    success_rate: float
    higher_is_better: bool
    description: str

    @classmethod
    def of(cls, study: Study, metric: str, threshold: float, success_rate: float) -> "Target":
        """Build the target for one of a study's metrics."""
        kind = study.metrics[metric]
        description = f"{kind.label} {'≥' if kind.higher_is_better else '≤'} {threshold:g}"
        description = kind.label.lower() if kind.is_event else description
        success_rate = number("success_rate", success_rate, 0.01, 0.999)
        return cls(metric, threshold, success_rate, kind.higher_is_better, description)

    def successes(self, rows: Iterable[Row]) -> int:
        """Count the rows that reach the threshold."""
        sign = -1 if self.higher_is_better else 1
        return sum(sign * row[self.metric] <= sign * self.threshold for row in rows)


@dataclass(frozen=True, repr=False)
class Plan:
    """The smallest n that reaches a target, as far as the trials so far can tell."""

    n: int | None
    """The estimate, or None when the target is not reached by `max_n`."""

    interval: tuple[int, int] | None
    """A 95% interval for n, from the simulation's randomness alone."""

    target: Target
    max_n: int
    trials: int
    settled: bool
    """False when the trials ran out before the interval was as narrow as asked."""

    rows: pd.DataFrame = field(default_factory=pd.DataFrame, compare=False)
    """Every trial that the search ran."""

    @property
    def reached(self) -> bool:
        """Whether the target is reached by `max_n`."""
        return self.n is not None

    @property
    def sentence(self) -> str:
        """The answer in words."""
        goal = f"{self.target.description} in {self.target.success_rate * 100:g}% of trials"
        if self.n is None or self.interval is None:
            return f"{goal[0].upper()}{goal[1:]} is not reached by n = {self.max_n:,}"
        n, low, high = (f"{rounded(size):,}" for size in (self.n, *self.interval))
        if self.n == 1:
            return f"A single sample reaches {goal}"
        return f"About {n} samples ({low}–{high}) reach {goal}"

    def to_dict(self) -> dict[str, Any]:
        """Return the answer as JSON-ready data."""
        low, high = self.interval or (None, None)
        answer = {"n": self.n, "low": low, "high": high, "reached": self.reached}
        return answer | {"settled": self.settled, "trials": self.trials, "sentence": self.sentence}

    def __repr__(self) -> str:
        caveat = "" if self.settled else f" Stopped early, after {self.trials:,} trials."
        return f"{self.sentence}.{caveat}"


def rounded(n: int) -> int:
    """Round a sample size to the three digits that a simulation can support."""
    return round(n, 3 - len(str(n)))


class Planner:
    """A search for one target on one experiment, whoever runs the trials."""

    def __init__(
        self,
        experiment: Experiment,
        target: Target,
        precision: float = DEFAULT_PRECISION,
        max_n: int | None = None,
        max_trials: int = DEFAULT_MAX_TRIALS,
    ) -> None:
        largest = experiment.study.largest_n
        self.experiment = experiment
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

    def plan(self, rows: pd.DataFrame | None = None) -> Plan | None:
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
            rows=pd.DataFrame() if rows is None else rows,
        )


def plan(
    study: Study,
    epsilon: float | None = None,
    success_rate: float = 0.9,
    *,
    f1: float | None = None,
    exact: bool = False,
    seed: int = 0,
    estimator: str | None = None,
    precision: float = DEFAULT_PRECISION,
    max_n: int | None = None,
    max_trials: int = DEFAULT_MAX_TRIALS,
    executor: Executor | None = None,
    progress: bool | None = None,
) -> Plan:
    """Find the smallest n at which a share `success_rate` of trials reach a target.

    Give one target. The default is exact recovery for a network, and otherwise TV ≤ 0.05.
    The search assumes that, near the answer, more samples do not lower the chance of success.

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
        executor: Where to run. By default, on all cores.
        progress: Whether to show a bar. By default, in a terminal or a notebook.
    """
    points = grid_points(study, {})
    target = _target(study, epsilon, f1, exact, success_rate)
    experiment = Experiment(_only(study, estimator), seed, [target.metric])
    planner = Planner(experiment, target, precision, max_n, max_trials)

    dispatcher = Dispatcher(executor)
    rows: dict[int, list[Row]] = {}
    with progress_bar(progress, total=None) as bar:
        while wanted := planner.search.wanted():
            work = [
                Work(experiment, n, range(len(rows.setdefault(n, [])), trials))
                for n, trials in wanted.items()
            ]
            for batch, new_rows in dispatcher.run(work):
                rows[batch.n] += new_rows
                bar.update(len(new_rows))
            planner.record({n: rows[n] for n in wanted})
    answer = planner.plan(tabulate((row for some in rows.values() for row in some), points))
    assert answer is not None
    return answer


def _target(
    study: Study, epsilon: float | None, f1: float | None, exact: bool, success_rate: float
) -> Target:
    given = {}
    if epsilon is not None:
        given["tv"] = number("epsilon", epsilon, 1e-6, 0.999)
    if f1 is not None:
        given["f1"] = number("f1", f1, 0.01, 1)
    if exact or (not given and "exact" in study.metrics):
        given["exact"] = 1
    if len(given) > 1:
        raise SettingError("Give one target: epsilon, f1 or exact.")
    metric, threshold = given.popitem() if given else ("tv", 0.05)
    if metric not in study.metrics:
        raise SettingError(f"{type(study).__name__} has no {metric} to plan for. Give epsilon.")
    return Target.of(study, metric, threshold, success_rate)


def _only(study: Study, estimator: str | None) -> Study:
    by_key = {each.key: each for each in study.estimators}
    if estimator is not None and estimator not in by_key:
        raise SettingError(
            f"estimator must be one of the study's, {', '.join(by_key)}; got {brief(estimator)}."
        )
    return study.replace(estimators=[by_key[estimator] if estimator else study.estimators[0]])
