"""Every combination of the values given for some settings."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from samplescope.errors import SettingError
from samplescope.experiments.study import Study
from samplescope.experiments.text import as_text

MAX_POINTS = 10_000


@dataclass(frozen=True)
class Point:
    """A study at one place on a grid, with the values that place it there."""

    at: dict[str, Any]
    study: Study


def listed(name: str, values: Any) -> list[Any]:
    """Return one value or several as a list that is not empty."""
    several = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
    items = list(values) if several else [values]
    if not items:
        raise SettingError(f"{name} has no values. Give at least one.")
    return items


def grid_points(study: Study, vary: Mapping[str, Any]) -> list[Point]:
    """Return the study at each distinct combination; with nothing to vary, the study alone."""
    if not isinstance(study, Study):
        raise SettingError(f"Expected a study, such as GenerativeStudy(k=5); got {study!r}.")
    if "estimators" in vary:
        raise SettingError("Set estimators on the study: every trial is then fitted by each.")
    axes = {name: listed(name, values) for name, values in vary.items()}
    size = math.prod(map(len, axes.values()))
    if size > MAX_POINTS:
        raise SettingError(f"The grid has {size:,} points; the limit is {MAX_POINTS:,}.")
    points = {}
    for values in itertools.product(*axes.values()):
        variant = study.replace(**dict(zip(axes, values, strict=True)))
        encoded = variant.to_dict()
        at = {name: _cell(variant, name, encoded[name]) for name in axes}
        points[tuple(at.values())] = Point(at, variant)
    return list(points.values())


def _cell(study: Study, name: str, encoded: Any) -> Any:
    """Return a value that can stand in a table and tell options of one kind apart."""
    if isinstance(encoded, dict):
        return repr(getattr(study, name))
    return as_text(encoded) if encoded is None else encoded
