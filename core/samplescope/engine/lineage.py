"""Tell a user's classes from those they extend or replace, so a saved run is never another's."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from samplescope.engine.study import Study
from samplescope.errors import SettingError
from samplescope.settings.base import all_options


class _StandIn:
    """Takes the place of a subclass that is not here, so that its rows can still be read."""

    def check(self) -> None:
        raise SettingError(
            f"This study is of the class {type(self).__name__}, which was not defined when its "
            "file was opened. Define or import that class, and open the file again."
        )

    def theory(self, n: ArrayLike, **_: Any) -> pd.DataFrame:
        """Return no curves: those of the family's own truth need not hold for a subclass."""
        return pd.DataFrame({"n": pd.Series(n)})


def subclass_name(study: Study) -> str | None:
    """Return the name of a study's class, unless its family alone says which that is."""
    cls = type(study)
    return cls.__name__ if any(_family(base) == cls.family for base in cls.__mro__[1:]) else None


def study_class(family: str, subclass: str | None, settings: Iterable[str]) -> type[Study]:
    """Return the class that a file names. Of two with one name, the later wins."""
    founders = [
        cls
        for cls in _descendants(Study)
        if _family(cls) == family and not any(_family(b) == family for b in cls.__mro__[1:])
    ]
    if not founders:
        raise SettingError(f"There is no family of studies called {family!r}.")
    founder: type[Study] = founders[-1]
    if subclass is None:
        return founder
    for cls in reversed(list(_descendants(founder))):
        if cls.__name__ == subclass and not issubclass(cls, _StandIn):
            return cls
    if set(settings) - founder.declared().keys():
        raise SettingError(f"The class {subclass}, with settings of its own, is not defined.")
    return type(subclass, (_StandIn, founder), {})


def replaced_options(studies: Iterable[Study]) -> list[str]:
    """Return the keys of built-in laws and estimators whose place a user's class has taken."""
    built_in = {cls.key for cls in all_options() if _is_built_in(cls)}
    chosen = {type(option) for study in studies for option in study.options()}
    return sorted({cls.key for cls in chosen if not _is_built_in(cls)} & built_in)


def _is_built_in(cls: type) -> bool:
    return cls.__module__.startswith("samplescope.")


def _family(cls: type) -> str | None:
    return vars(cls).get("family")


def _descendants(base: type[Any]) -> Iterator[type[Study]]:
    for cls in base.__subclasses__():
        yield cls
        yield from _descendants(cls)
