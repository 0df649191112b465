"""The study that `Study.from_functions` makes."""

import inspect
import warnings
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import param
from numpy.random import Generator
from numpy.typing import ArrayLike

from samplescope.engine.metric import Metric, Theory
from samplescope.engine.names import check_names
from samplescope.engine.study import Estimate, Study
from samplescope.engine.unit import Unit
from samplescope.errors import SettingError
from samplescope.families.functions.calls import KeywordSettings, new_class, read_function
from samplescope.families.functions.estimators import estimators_of
from samplescope.families.functions.functions import Functions
from samplescope.families.functions.rehearsal import SIZES, check_same_metrics, rehearse
from samplescope.settings.base import check_key, in_words
from samplescope.settings.validation import (
    Parameter,
    sample_sizes,
    short_repr,
    validated,
    whole_number,
)
from samplescope.settings.words import joined


class FunctionStudy(KeywordSettings, Study):
    """Each set of functions has a subclass, whose settings are the functions' keywords."""

    family = "from functions"
    _unit: ClassVar[tuple[str, int | str]]

    @property
    @abstractmethod
    def functions(self) -> Functions:
        """The user's own."""

    @classmethod
    def define(
        cls,
        generate: Any,
        fit: Any,
        score: Any,
        name: str,
        metrics: Mapping[str, Metric] | None,
        theory: Any,
        effect: str | None,
        null_effect: float | str,
        unit: str,
        multiple_of: int | str,
        smallest_n: int,
    ) -> Study:
        """Define the subclass, and return a study with its default settings."""
        check_key(name)
        smallest_n = whole_number("smallest_n", smallest_n, 1, 1_000_000)
        draw, settings = read_function("generate", generate, ["n", "rng"])
        judge, more = read_function("score", score, ["estimate"], ["data", "rng", "n", *settings])
        _check_defaults(score, settings)
        settings |= more
        predict = None if theory is None else read_function("theory", theory, ["n"], settings)[0]
        check_names(name, settings, (), [*dir(cls), "estimators"])
        if not isinstance(unit, str) or not unit.strip():
            raise SettingError(f'unit must be a word such as "schools"; got {short_repr(unit)}.')
        if isinstance(multiple_of, str):
            _check_names_a_setting("multiple_of", multiple_of, param.Integer, settings)
        if effect is not None:
            _check_names_a_setting("effect", effect, param.Number, settings)
        if isinstance(null_effect, str):
            _check_names_a_setting("null_effect", null_effect, param.Number, settings)
        else:
            validated("null_effect", settings.get(effect or "", param.Number()), null_effect)
        functions, estimators = Functions(draw, judge, predict), estimators_of(fit)
        for shared in {key for each in estimators for key in each.declared()} & settings.keys():
            warnings.warn(
                f"fit has a setting {shared} of its own, which does not follow the study's: an "
                "estimator never sees the truth. To tell it, make the value part of the data.",
                stacklevel=3,
            )
        defaults = {key: setting.default for key, setting in settings.items()}
        recruited = _unit(unit, multiple_of, defaults)
        sizes = sorted({recruited.allowed(max(size, smallest_n)) for size in SIZES})
        metrics, predicted = rehearse(functions, estimators, defaults, metrics or {}, sizes)
        words = in_words(name)
        study: Study = new_class(
            name,
            cls,
            **settings,
            title=words[:1].upper() + words[1:],
            functions=functions,
            estimators=estimators,
            metrics=metrics,
            theory_curves={key: Theory("Theory", (key,)) for key in predicted},
            smallest_n=smallest_n,
            effect_setting=effect or cls.effect_setting,
            null_effect=null_effect,
            _unit=(unit, multiple_of),
            __doc__=inspect.getdoc(generate),
        )()
        return study

    @property
    def sampling_unit(self) -> Unit:
        return _unit(*self._unit, self.values())

    def generate(self, n: int, rng: Generator) -> Any:
        return self.functions.draw(self._derive("values", self.values), n, rng)

    def score(
        self, estimate: Estimate[Any], data: Any, rng: Generator, metrics: Sequence[str]
    ) -> Mapping[str, float]:
        return self._score_at(None, estimate, data, rng, metrics)

    def theory(self, n: ArrayLike) -> pd.DataFrame:
        curves = self.functions.curves(self.values(), sample_sizes(n))
        return pd.DataFrame({"n": np.ravel(n)}).join(curves)

    def _score_at(
        self, n: int | None, estimate: Estimate[Any], data: Any, rng: Generator, _: Sequence[str]
    ) -> Mapping[str, float]:
        settings = self._derive("values", self.values)
        scores = self.functions.scores(settings, estimate=estimate.model, data=data, rng=rng, n=n)
        check_same_metrics(list(self.metrics), scores)
        for name, value in scores.items():
            if self.metrics[name].is_event and value not in (0, 1) and not np.isnan(value):
                raise SettingError(f"score must give True or False for {name!r}; got {value!r}.")
        return scores


def _unit(name: str, multiple_of: int | str, settings: Mapping[str, Any]) -> Unit:
    size = settings[multiple_of] if isinstance(multiple_of, str) else multiple_of
    return Unit(name, multiple_of=whole_number("multiple_of", size, 1, 10_000))


def _check_names_a_setting(
    keyword: str, name: str, kind: type, settings: Mapping[str, Parameter]
) -> None:
    if name not in (suitable := [n for n, each in settings.items() if isinstance(each, kind)]):
        raise SettingError(
            f"{keyword} must name a keyword of generate or score whose default is a "
            f"{'whole ' if kind is param.Integer else ''}number; got {short_repr(name)}. "
            f"{f'Choose from {joined(suitable)}.' if suitable else 'Add one.'}"
        )


def _check_defaults(score: Any, settings: Mapping[str, Parameter]) -> None:
    """Refuse a default of `score` that would be ignored, since `generate` has that setting."""
    for name, each in inspect.signature(score).parameters.items():
        if name in settings and each.default not in (each.empty, settings[name].default):
            raise SettingError(
                f"generate and score share the setting {name}, but give it the defaults "
                f"{settings[name].default!r} and {each.default!r}. Leave out the one in score, or "
                "give that keyword another name."
            )
