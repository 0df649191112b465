"""How much a score varies with the rows that it is measured on, by the jackknife."""

import functools
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from samplescope.arrays import Array, Indices
from samplescope.errors import SettingError
from samplescope.planning.learning.validation import CrossValidation

MOST_BLOCKS = 100  # to leave out in turn, in each fold
_PREDICTIONS = ("predict", "predict_proba", "predict_log_proba", "decision_function")


def covariance_of_a_row(validation: CrossValidation, names: Sequence[str]) -> Array:
    """Return the covariance of some models' scores on a test set, times its number of rows."""
    examples, each_fold = validation.examples, []
    for fold in range(validation.folds):
        train, test = validation.split(fold)
        blocks = np.unique(examples.units_of(test), return_inverse=True)[1] % MOST_BLOCKS
        count, given = blocks.max() + 1, examples.take(np.sort(train))
        with warnings.catch_warnings(action="ignore"):
            models = [
                _Recalling(validation.fitted(name, fold, given), examples.take(test)[0])
                for name in names
            ]
            scores = np.array(
                [
                    _scores(validation, models, test, np.flatnonzero(blocks != block))
                    for block in range(count)
                ]
            )
        scores = scores[np.isfinite(scores).all(1)]
        if len(scores) > 1:
            each_fold.append(np.atleast_2d(np.cov(scores.T, ddof=0)) * (count - 1) * len(test))
    if not each_fold:
        raise SettingError("The score cannot be found on part of a fold, so its spread is unknown.")
    return np.asarray(np.mean(each_fold, 0))


def _scores(
    validation: CrossValidation, models: Sequence["_Recalling"], test: Indices, kept: Indices
) -> list[float]:
    x, y = validation.examples.take(test[kept])
    try:
        return [validation.scorer(model.on(x, kept), x, y) for model in models]
    except ValueError:  # the only row of a rare class is left out
        return [np.nan] * len(models)


class _Recalling:
    """A fitted model that predicts a whole test set once, however many parts of it are scored."""

    def __init__(self, model: Any, x: Any) -> None:
        self._model, self._whole = model, functools.cache(lambda name: getattr(model, name)(x))

    def on(self, part: Any, places: Indices) -> "_Recalling":
        """Say which rows of the test set it will be given next."""
        self._part, self._places = part, places
        return self

    def __getattr__(self, name: str) -> Any:
        own = getattr(self._model, name)
        if name not in _PREDICTIONS:
            return own

        @functools.wraps(own)
        def predict(x: Any) -> Any:
            return np.asarray(self._whole(name))[self._places] if x is self._part else own(x)

        return predict
