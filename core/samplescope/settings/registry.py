"""Every class that can be chosen by name: studies, laws of x and estimators.

A class is entered when it is defined. A notebook's cell that is run again replaces its own.
"""

import contextlib
import inspect
from collections.abc import Iterator
from typing import Any, TypeVar

from samplescope.errors import SettingError

T = TypeVar("T")

_classes: dict[tuple[str, str], type[Any]] = {}


def is_built_in(cls: type) -> bool:
    """Whether a class is SampleScope's, and not a user's."""
    return cls.__module__.startswith(("samplescope.", "samplescope_dashboard."))


def register(cls: type, kind: str, name: str) -> None:
    """Enter a class under its name, among the others of its kind, such as "law of x"."""
    holder = _classes.get((kind, name), cls)
    if holder is not cls and is_built_in(holder) and not inspect.isabstract(holder):
        raise SettingError(
            f"The class {cls.__name__} would be the {kind} {name!r}, but that one is built in. "
            f"Give yours another name, such as My{cls.__name__}."
        )
    _classes[kind, name] = cls


def find(kind: str, name: str) -> type[Any] | None:
    """Return the class of that name, if there is one."""
    return _classes.get((kind, name))


def registered(base: type[T]) -> list[type[T]]:
    """Return the subclasses that can be made, in the order of their definition."""
    return [c for c in _classes.values() if issubclass(c, base) and not inspect.isabstract(c)]


def users() -> dict[tuple[str, str], type[Any]]:
    """Return the classes that are not built in, by kind and name."""
    return {key: cls for key, cls in _classes.items() if not is_built_in(cls)}


@contextlib.contextmanager
def temporary() -> Iterator[list[type[Any]]]:
    """Forget the user's classes that a block defines, unless it adds them to the given list."""
    before, kept = dict(_classes), list[type[Any]]()
    try:
        yield kept
    finally:
        before |= {key: cls for key, cls in _classes.items() if cls in kept or is_built_in(cls)}
        _classes.clear()
        _classes.update(before)
