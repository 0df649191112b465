"""Run a few trials of a user's functions, to learn their metrics and to meet mistakes early."""

import contextlib
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from samplescope.engine.metric import Metric
from samplescope.engine.study import Estimator
from samplescope.engine.trials import fitted
from samplescope.errors import SampleScopeError, SettingError
from samplescope.families.functions.functions import Functions, Values

SIZES = (100, 1000, 10_000)
TRIALS = 5


def rehearse(
    functions: Functions,
    estimators: Sequence[Estimator],
    settings: Values,
    declared: Mapping[str, Metric],
    sizes: Sequence[int],
) -> tuple[dict[str, Metric], list[str]]:
    """Return every metric, and the names of those that theory predicts."""
    # The first estimator shows the metrics' usual size. The others need only work.
    samples = [
        _scores(functions, each, settings, sizes, 1 if i else TRIALS)
        for i, each in enumerate(estimators)
    ]
    names = list(samples[0][0])
    for scores in (scores for sample in samples for scores in sample):
        check_same_metrics(names, scores)
    with _explained(SIZES[0]):
        predicted = list(functions.curves(settings, np.array(SIZES, float)).columns)
    for role, given in [("metrics", declared), ("theory", predicted)]:
        for name in set(given) - set(names):
            raise SettingError(
                f"{role} names {name!r}, but score returns only {', '.join(map(str, names))}."
            )
    values = {name: [scores[name] for scores in samples[0]] for name in names}
    return {name: _metric(name, values[name], declared.get(name)) for name in names}, predicted


def check_same_metrics(names: Sequence[str], scores: Mapping[str, Any]) -> None:
    """Refuse a trial's scores unless they have just these names."""
    if scores.keys() != set(names):
        raise SettingError(
            f"score must return the same metrics every time; it gave {list(names)} and then "
            f'{list(scores)}. For one that does not apply, give float("nan").'
        )


def _scores(
    functions: Functions, estimator: Estimator, settings: Values, sizes: Sequence[int], wanted: int
) -> list[dict[str, Any]]:
    for n in sizes:
        found: list[dict[str, Any]] = []
        for trial in range(TRIALS):
            rng = np.random.default_rng(trial)
            with _explained(n):
                data = functions.draw(settings, n, rng)
                if rng.bit_generator.state == np.random.default_rng(trial).bit_generator.state:
                    warnings.warn(
                        "generate does not draw from its rng, so a seed will not repeat a run, "
                        "and estimators will not meet the same data. Write rng.normal(...) for "
                        "np.random.normal(...), and pass random_state=rng to SciPy.",
                        stacklevel=1,
                    )
                estimate = fitted(estimator, data, rng)
                if (model := estimate.model) is not None:
                    found.append(
                        functions.scores(settings, estimate=model, data=data, rng=rng, n=n)
                    )
            if len(found) == wanted:
                break
        if found:
            return found
    raise SettingError(
        f"fit never gave an estimate, in {TRIALS} trials at each n up to {n:,}. The status of "
        f"{estimator.key!r} was: {estimate.status.rstrip('.')}. Check that it returns its "
        "estimate, and that the data have the form that it needs."
    )


@contextlib.contextmanager
def _explained(n: int) -> Iterator[None]:
    try:
        yield
    except SampleScopeError:
        raise
    except Exception as error:
        place = " ".join(getattr(error, "__notes__", ["It was raised in fit."]))
        raise SettingError(
            f"A first trial, at n = {n:,}, met {type(error).__name__}: {str(error).rstrip('.')}. "
            f"{place} If it needs more samples than that, give smallest_n."
        ) from error


def _metric(name: str, values: Sequence[Any], declared: Metric | None) -> Metric:
    if declared is None:
        declared = Metric(name, higher_is_better=None)
    if not isinstance(declared, Metric):
        raise SettingError(f'metrics must be a dict such as {{{name!r}: ss.Metric("Its label")}}.')
    kinds = {type(value) for value in values if not np.isnan(value)}
    if kinds == {bool} and not np.isfinite(declared.worst):
        declared = replace(declared, is_event=True)
    finite = [value for value in values if np.isfinite(value)]
    if declared.is_event or declared.typical is not None or not finite:
        return declared
    return replace(declared, typical=float(f"{np.median(finite):.2g}"))
