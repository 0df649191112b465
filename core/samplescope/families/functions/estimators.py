"""Estimators made of a plain function, or of a scikit-learn model."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.random import Generator

from samplescope.engine.study import Estimate, Estimator
from samplescope.errors import SettingError
from samplescope.families.functions import calls
from samplescope.settings.base import check_key, in_words
from samplescope.settings.validation import short_repr

_HOUSEKEEPING = ("tol", "max_iter", "verbose", "n_jobs", "random_state", "cache_size")


class FunctionEstimator(calls.KeywordSettings, Estimator):
    """Calls a function of the data."""

    call: ClassVar[calls.Call]

    def fit(self, data: Any, rng: Generator) -> Estimate[Any] | None:
        found = self.call(self._derive("values", self.values) | {"data": data, "rng": rng})
        if isinstance(found, float | np.floating) and np.isnan(found):
            return Estimate(None, "estimate_is_nan")
        return found if found is None or isinstance(found, Estimate) else Estimate(found)


class ScikitEstimator(calls.KeywordSettings, Estimator):
    """Fits a fresh copy of a scikit-learn model to `data = (x, y)`, or to x alone."""

    libraries = ("scikit-learn",)
    model: ClassVar[Any]

    def fit(self, data: Any, rng: Generator) -> Estimate[Any]:
        from sklearn.base import clone

        if isinstance(data, np.ndarray | pd.DataFrame) and not self._needs_y():
            data = (data,)
        elif not (isinstance(data, tuple | list) and len(data) == 2):
            raise SettingError(
                f"generate must return (x, y) for the scikit-learn estimator {self.key}; got "
                f"{short_repr(data)}."
            )
        model = clone(self.model).set_params(**self._derive("values", self.values))
        given = model.get_params()
        unseeded = [n for n in given if n.endswith("random_state") and given[n] is None]
        model.set_params(**{name: int(rng.integers(2**31)) for name in unseeded})
        try:
            model.fit(*data)
        except ValueError as error:
            if isinstance(error, TypeError):  # a bad parameter is both
                raise
            # It is how scikit-learn refuses a sample that is too small, or all of one class.
            return Estimate(None, " ".join(str(error).split())[:200])
        return Estimate(model)

    def _needs_y(self) -> bool:
        from sklearn.utils import get_tags

        return bool(get_tags(self.model).target_tags.required)


def estimators_of(fit: Any) -> list[Estimator]:
    """Make an estimator of `fit`, or of each item in a dict or a list."""
    if isinstance(fit, Mapping):
        named = dict(fit)
    else:
        named = {}
        for number, each in enumerate(fit if isinstance(fit, list | tuple) else [fit], start=1):
            name = _name(each)
            named[f"{name}_{number}" if name in named else name] = each
    if not named:
        raise SettingError("fit is empty. Give at least one function or scikit-learn estimator.")
    return [_estimator(key, each, several=len(named) > 1) for key, each in named.items()]


def _name(fit: Any) -> str:
    name = getattr(fit, "key", None) or getattr(fit, "__name__", type(fit).__name__)
    return re.sub(r"\W+", "_", in_words(name).lower()) if name.isidentifier() else "fit"


def _estimator(key: str, fit: Any, several: bool) -> Estimator:
    check_key(key)
    if isinstance(fit, type) and hasattr(fit, "fit"):
        fit = fit()
    if isinstance(fit, Estimator):
        return fit if fit.key == key else fit.named(key)
    names = {"key": key, "title": key}
    if hasattr(fit, "fit") and hasattr(fit, "get_params"):
        numbers = {
            name: setting
            for name, value in fit.get_params().items()
            if type(value) in (int, float) and not name.endswith(_HOUSEKEEPING)
            if (setting := calls.setting_for(name, value, fractional=name.endswith(("alpha", "C"))))
        }
        for setting in (each for each in numbers.values() if each.default == 0):
            setting.softbounds = 0, setting.softbounds[1]  # scikit-learn's are never negative
        made = calls.new_class("Fit", ScikitEstimator, **numbers | names, model=fit)
    else:
        call, settings = calls.read_function(
            f"fit[{key!r}]" if several else "fit", fit, ["data"], ["rng"]
        )
        for name in settings.keys() & {*dir(FunctionEstimator), *names, "call"}:
            raise SettingError(
                f"{call.role} has a keyword {name!r}, but SampleScope uses that name itself. "
                f"Call it something else, such as my_{name}."
            )
        made = calls.new_class("Fit", FunctionEstimator, **settings | names, call=call)
    estimator: Estimator = made()
    return estimator
