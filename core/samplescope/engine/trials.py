"""Run trials. This is the only code that workers are asked to execute for a sweep."""

import functools
import math
import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import cloudpickle

from samplescope.engine.blas import one_blas_thread
from samplescope.engine.compiled import working_clocks
from samplescope.engine.seeding import Purpose, checked_seed
from samplescope.engine.study import CONVERGED, Estimate, Estimator, Shortcut, Study
from samplescope.engine.trial_seeding import trial_rng
from samplescope.errors import SampleScopeError, TrialError

Row = dict[str, Any]
T = TypeVar("T")


@dataclass(frozen=True)
class Trial:
    """One estimator's part in one trial, with everything that went into its row."""

    data: Any
    estimate: Estimate[Any]
    row: Row


class Experiment:
    """A snapshot of a study, with the seed and metrics that fix all of its rows."""

    def __init__(self, study: Study, seed: int, metrics: Iterable[str] = ()) -> None:
        study.check()
        self.study = study.replace()
        self.seed = checked_seed(seed)
        self.metrics = study.with_metrics(metrics)
        self._estimators: list[Estimator] = self.study.estimators

    def __reduce__(self) -> tuple[Any, ...]:
        # Workers are shared, so they keep nothing of a user's own data.
        return _unpack if self.study.private else _unpack_and_keep, (self._payload,)

    @functools.cached_property
    def _payload(self) -> bytes:
        """The experiment as bytes that any executor can ship, notebook classes included."""
        return bytes(cloudpickle.dumps((self.study, self.seed, self.metrics)))

    @functools.cached_property
    def _shortcut(self) -> Shortcut | None:
        return self.study.shortcut(self.metrics)

    def trial(self, n: int, trial: int) -> list[Trial]:
        """Draw one data set, then fit and score it with each estimator."""
        with one_blas_thread():
            return self._named(self._parts, n, trial)

    def rows(self, n: int, trials: Iterable[int]) -> list[Row]:
        """Return the rows of the numbered trials."""
        with one_blas_thread():
            return [row for trial in trials for row in self._named(self._rows, n, trial)]

    def _named(self, run: Callable[[int, int], T], n: int, trial: int) -> T:
        """Run a trial, and name it if it meets a bug."""
        try:
            return run(n, trial)
        except SampleScopeError:
            raise
        except Exception as error:
            raise TrialError(
                f"{self.study!r} failed at seed={self.seed}, n={n}, trial={trial}: "
                f"{type(error).__name__}: {error}"
            ) from error

    def _rows(self, n: int, trial: int) -> list[Row]:
        if self._shortcut:
            data_rng = trial_rng(self.seed, Purpose.DATA, n, trial)
            scores = self._shortcut(n, data_rng, trial_rng(self.seed, Purpose.SCORE, n, trial))
            if scores is not None:
                return [self._row(self._estimators[0], CONVERGED, scores, n, trial)]
        return [part.row for part in self._parts(n, trial)]

    def _parts(self, n: int, trial: int) -> list[Trial]:
        data = self.study.generate(n, trial_rng(self.seed, Purpose.DATA, n, trial))
        return [self._fit(each, data, n, trial) for each in self._estimators]

    def _fit(self, estimator: Estimator, data: Any, n: int, trial: int) -> Trial:
        estimate = estimator.fit(data, trial_rng(self.seed, Purpose.FIT, n, trial))
        if estimate.model is None:
            scores = {name: self.study.metrics[name].worst for name in self.metrics}
        else:
            rng = trial_rng(self.seed, Purpose.SCORE, n, trial)
            scores = self.study.score(estimate, data, rng, self.metrics)
        return Trial(data, estimate, self._row(estimator, estimate.status, scores, n, trial))

    def _row(
        self, estimator: Estimator, status: str, scores: dict[str, float], n: int, trial: int
    ) -> Row:
        if any(math.isnan(scores[name]) for name in self.study.core_metrics):
            raise ValueError(f"the estimate of {estimator.key!r} cannot be scored: it gives NaN")
        row = {"n": n, "trial": trial, "estimator": estimator.key, "status": str(status)}
        return row | {name: float(value) for name, value in scores.items()}


@dataclass(frozen=True)
class Batch:
    """The rows of some trials at one n, and the time they took, apart from any compiling."""

    rows: list[Row]
    seconds: float


def run_batch(experiment: Experiment, n: int, trials: Iterable[int]) -> Batch:
    """Run the numbered trials of an experiment."""
    with one_blas_thread():
        start, busy_before = working_clocks()
        rows = experiment.rows(n, trials)
        end, busy_after = working_clocks()
    # Waiting for a core is not a trial's cost, but some systems count processor time coarsely.
    return Batch(rows, min(end - start, busy_after - busy_before + 0.016))


def _unpack(payload: bytes) -> Experiment:
    return Experiment(*pickle.loads(payload))


@functools.lru_cache(maxsize=64)
def _unpack_and_keep(payload: bytes) -> Experiment:
    # Keeping the experiment keeps its truth, which would be redrawn for each batch otherwise.
    return _unpack(payload)
