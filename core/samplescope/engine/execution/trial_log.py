"""Which trials of an experiment are done, and what they cost. Runs and the page both keep these."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from samplescope.engine.trials import Batch, Experiment, Row

OVERHEAD_ROWS = 1000  # a trial's fixed cost is about that of this many samples


class TrialsSoFar:
    """The trials of one experiment at one n. Each has a row for every estimator."""

    def __init__(self, estimators: int) -> None:
        self.rows: list[Row] = []
        """The rows of trials 0, 1, 2, … with no gap."""

        self.done = 0
        """How many trials `rows` holds."""

        self.running: set[int] = set()
        self._estimators = estimators
        self._early: dict[int, dict[str, Row]] = {}

    @property
    def started(self) -> int:
        """How many trials are done or under way."""
        return self.done + len(self._early) + len(self.running)

    def first(self, count: int) -> list[Row]:
        """Return the rows of as many of the first `count` trials as there are."""
        return self.rows[: count * self._estimators]

    def missing(self, count: int, most: int | None = None) -> list[int]:
        """Return those of the first `count` trials that nobody has started, or the first few."""
        trials = range(self.done, count)
        open_ = (
            t
            for t in trials
            if t not in self.running and not (t in self._early and self._is_whole(t))
        )
        return list(itertools.islice(open_, most))

    def add(self, rows: Iterable[Row]) -> None:
        """Keep rows, which may arrive in any order."""
        for row in rows:
            if row["trial"] == self.done and self._estimators == 1 and not self._early:
                self.rows.append(row)
                self.done += 1
            elif row["trial"] >= self.done:
                self._early.setdefault(row["trial"], {})[row["estimator"]] = row
        while self._is_whole(self.done):
            self.rows += self._early.pop(self.done).values()
            self.done += 1

    def _is_whole(self, trial: int) -> bool:
        return len(self._early.get(trial, ())) == self._estimators


class TrialLog:
    """The trials of one experiment at each n, and how long they took."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.at: defaultdict[int, TrialsSoFar] = defaultdict(
            partial(TrialsSoFar, len(experiment.study.estimators))
        )
        self.seconds_per_trial: dict[int, float] = {}

    def record(self, n: int, batch: Batch) -> None:
        """Keep some trials that have just been run."""
        self.at[n].add(batch.rows)
        trials = len(batch.rows) / len(self.experiment.study.estimators)
        self.seconds_per_trial[n] = batch.seconds / trials

    def cost(self, n: int) -> float | None:
        """Estimate the seconds that a trial takes at n, once any trial has been timed."""
        if n in self.seconds_per_trial:
            return self.seconds_per_trial[n]
        if not (timed := dict(self.seconds_per_trial)):
            return None
        near = min(timed, key=lambda size: abs(math.log(size / n)))
        rows = self.experiment.study.rows_drawn
        return timed[near] * (rows(n) + OVERHEAD_ROWS) / (rows(near) + OVERHEAD_ROWS)
