"""Every combination of the values given for some settings."""

import itertools
import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from samplescope.engine.names import column_of
from samplescope.engine.study import Study
from samplescope.errors import SettingError
from samplescope.settings.text import as_text
from samplescope.settings.validation import short_repr

MAX_POINTS = 10_000


@dataclass(frozen=True)
class Point:
    """A study at one place on a grid, with the values that place it there."""

    at: dict[str, Any]
    study: Study


def is_several(values: Any) -> bool:
    """Whether a setting is given a collection of values, and not one."""
    return isinstance(values, Iterable) and not isinstance(values, str | Mapping)


def listed(name: str, values: Any) -> list[Any]:
    """Return one value or several as a list that is not empty."""
    items = list(values) if is_several(values) else [values]
    if not items:
        raise SettingError(f"{name} has no values. Give at least one.")
    return items


def check_is_study(study: object) -> None:
    """Refuse an argument that should be a study."""
    if not isinstance(study, Study):
        example = f"{study.__name__}()" if isinstance(study, type) else "GenerativeStudy(k=5)"
        raise SettingError(f"Expected a study, such as {example}; got {short_repr(study)}.")


def grid_points(study: Study, vary: Mapping[str, Any]) -> list[Point]:
    """Return the study at each distinct combination; with nothing to vary, the study alone."""
    check_is_study(study)
    if "estimators" in vary:
        raise SettingError("Set estimators on the study: every trial is then fitted by each.")
    for name in vary.keys() & {"workers", "n_jobs"} - study.declared().keys():
        raise SettingError(f"There is no setting {name!r}. For two processes, use executor=2.")
    axes = {name: listed(name, values) for name, values in vary.items()}
    size = math.prod(map(len, axes.values()))
    if size > MAX_POINTS:
        raise SettingError(f"The grid has {size:,} points; the limit is {MAX_POINTS:,}.")
    points: dict[tuple[Any, ...], Point] = {}
    for values in itertools.product(*axes.values()):
        variant = study.replace(**dict(zip(axes, values, strict=True)))
        at = {column_of(key, study.metrics): _cell(variant, key) for key in axes}
        twin = points.setdefault(tuple(at.values()), Point(at, variant))
        if twin.study is not variant and twin.study.to_dict() != variant.to_dict():
            raise SettingError(f"Two values of the grid both read {at}. Run them one at a time.")
    for name in axes:
        reasons = [point.study.inactive().get(name) for point in points.values()]
        if len(axes[name]) > 1 and all(reasons):
            warnings.warn(f"Varying {name} changes nothing here. {reasons[0]}", stacklevel=3)
    return list(points.values())


def _cell(study: Study, key: str) -> Any:
    """Return a value that can stand in a table and tell options of one kind apart."""
    owner, name = study.owner(key), key.rpartition(".")[2]
    encoded = getattr(owner, name) if name in owner.shorthands else owner.to_dict()[name]
    if isinstance(encoded, dict):
        return repr(getattr(owner, name))
    return as_text(encoded) if encoded is None else encoded
