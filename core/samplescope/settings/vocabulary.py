"""Name an option as its reader knows it: a keyword, a command's option or a control on the page."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar

Vocabulary = Callable[[str, object], str]
"""Writes an option's name, with a value unless that is None."""


def as_keyword(name: str, value: object) -> str:
    """Write an option as in Python."""
    return f"{name}=" if value is None else f"{name}={value!r}"


def typed(value: object) -> str:
    """Write a value as it is typed outside Python: `{"age": [98, 99]}` is age=98,age=99."""
    if isinstance(value, dict):
        return ",".join(f"{name}={item}" for name, some in value.items() for item in some)
    return ",".join(value) if isinstance(value, list) else str(value)


_current: ContextVar[Vocabulary] = ContextVar("vocabulary", default=as_keyword)


def option(name: str, value: object = None) -> str:
    """Write an option for a message, so that it can follow the word "use"."""
    return _current.get()(name, value)


@contextlib.contextmanager
def speaking(vocabulary: Vocabulary) -> Iterator[None]:
    """Have the messages that are made inside the block use this vocabulary."""
    token = _current.set(vocabulary)
    try:
        yield
    finally:
        _current.reset(token)
