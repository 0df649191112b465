"""Run trials. This is the only code that workers are asked to execute for a sweep."""

import contextlib
import functools
import math
import pickle
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from numpy.random import Generator

from samplescope.engine.seeding import Purpose, checked_seed, trial_rng
from samplescope.engine.study import CONVERGED, FAILED, Estimate, Estimator, Shortcut, Study
from samplescope.engine.user_code import UserCode
from samplescope.errors import SampleScopeError, SettingError, TrialError
from samplescope.numerics.blas import one_blas_thread
from samplescope.numerics.compiled import working_clocks
from samplescope.settings.registry import is_built_in
from samplescope.settings.validation import short_repr

TOO_FEW = "too_few_samples"
UNSCORED = "score_is_nan"
SMALL_N = 30
SMALL_N_HINT = (
    " If so few samples are too few, give the study a smallest_n, or return None from the fit."
)

Row = dict[str, Any]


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
        return _unpack if self.study.private else _unpack_and_keep, (self.payload,)

    @functools.cached_property
    def payload(self) -> bytes:
        """The experiment as bytes that any executor can ship, a user's own code included."""
        return UserCode([self.study]).pickled((self.study, self.seed, self.metrics))

    @property
    def payload_size(self) -> int:
        """The bytes that `payload` holds, once it has been made."""
        return len(vars(self).get("payload", b""))

    def identity(self) -> Hashable:
        """Return a key that is equal for experiments with equal rows."""
        return self.study.identity(), UserCode([self.study]).digest, self.seed, self.metrics

    @functools.cached_property
    def _shortcut(self) -> Shortcut | None:
        return self.study.shortcut(self.metrics)

    def trial(self, n: int, trial: int) -> list[Trial]:
        """Draw one data set, then fit and score it with each estimator."""
        with one_blas_thread(), self._naming(n, lambda: trial):
            return self._parts(n, trial)

    def rows(self, n: int, trials: Iterable[int]) -> list[Row]:
        """Return the rows of the numbered trials."""
        trials, rows, key = list(trials), [], self._estimators[0].key
        shortcut = self._shortcut if n >= self.study.smallest_n else None
        trial = min(trials, default=0)
        with one_blas_thread(), self._naming(n, lambda: trial):
            quick = iter(shortcut(self.seed, n, trials) if shortcut else ())
            for trial in trials:
                if (scores := next(quick, None)) is None:
                    rows += [part.row for part in self._parts(n, trial)]
                else:
                    row = {"n": n, "trial": trial, "estimator": key, "status": CONVERGED, **scores}
                    rows.append(row)
        return rows

    @contextlib.contextmanager
    def _naming(self, n: int, trial: Callable[[], int]) -> Iterator[None]:
        """Name the trial that is under way, if it meets a bug."""
        try:
            yield
        except SampleScopeError:
            raise
        except Exception as error:
            hint = SMALL_N_HINT if n < SMALL_N and not is_built_in(type(self.study)) else ""
            raise TrialError(
                f"{self.study!r} failed at seed={self.seed}, n={n}, trial={trial()}: "
                f"{type(error).__name__}: {str(error).rstrip('.')}."
                f"{''.join(f' {note}' for note in getattr(error, '__notes__', ()))}{hint}"
            ) from error

    def _parts(self, n: int, trial: int) -> list[Trial]:
        if n < self.study.smallest_n:
            return [self._failure(each, None, TOO_FEW, n, trial) for each in self._estimators]
        parts, data = [], None
        for estimator in self._estimators:
            if data is None:
                data = self.study._generate_at(self.seed, n, trial)
            parts.append(self._fit(estimator, data, n, trial))
            if not (is_built_in(type(estimator)) and is_built_in(type(self.study))):
                data = None  # a user's code may have changed them, so the same ones are redrawn
        return parts

    def _fit(self, estimator: Estimator, data: Any, n: int, trial: int) -> Trial:
        estimate = fitted(estimator, data, trial_rng(self.seed, Purpose.FIT, n, trial))
        if estimate.model is None:
            return self._failure(estimator, data, estimate.status, n, trial)
        rng = trial_rng(self.seed, Purpose.SCORE, n, trial)
        scores = self.study._score_at(n, estimate, data, rng, self.metrics)
        return Trial(data, estimate, self._row(estimator, estimate.status, scores, n, trial))

    def _failure(self, estimator: Estimator, data: Any, status: str, n: int, trial: int) -> Trial:
        scores = {name: self.study.metrics[name].worst for name in self.metrics}
        row = {"n": n, "trial": trial, "estimator": estimator.key, "status": str(status)}
        return Trial(data, Estimate(None, status), row | scores)

    def _row(
        self, estimator: Estimator, status: str, scores: Mapping[str, float], n: int, trial: int
    ) -> Row:
        try:
            numbers = {name: float(value) for name, value in scores.items()}
            unscored = [name for name in self.metrics if math.isnan(numbers[name])]
        except (AttributeError, KeyError, TypeError, ValueError):
            raise SettingError(
                f"{type(self.study).__name__}.score must return a dict with one number for each "
                f"of {', '.join(self.metrics)}; got {short_repr(scores)}."
            ) from None
        if unscored:
            if is_built_in(type(self.study)):
                raise ValueError(
                    f"the estimate of {estimator.key!r} cannot be scored: it gives NaN"
                )
            status = UNSCORED if status == CONVERGED else status
            numbers |= {name: self.study.metrics[name].worst for name in unscored}
        return {"n": n, "trial": trial, "estimator": estimator.key, "status": str(status)} | numbers


def fitted(estimator: Estimator, data: Any, rng: Generator) -> Estimate[Any]:
    """Fit some data. A user's estimator is checked, and what it keeps reaches no other trial."""
    if is_built_in(kind := type(estimator)):
        return estimator.fit(data, rng) or Estimate(None, FAILED)
    twin = object.__new__(kind)
    vars(twin).update(vars(estimator))
    estimate = twin.fit(data, rng)
    if estimate is not None and not isinstance(estimate, Estimate):
        raise SettingError(
            f"{kind.__name__}.fit must return ss.Estimate(model), or None if the fit fails; "
            f"got {short_repr(estimate)}."
        )
    if estimate is None or (estimate.model is None and estimate.status == CONVERGED):
        return Estimate(None, FAILED)
    if estimate.model is not None:
        twin._check_model(estimate.model, data)
    return estimate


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
