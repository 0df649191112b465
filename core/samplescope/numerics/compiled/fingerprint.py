"""A digest of all that goes into a kernel's machine code.

numba checks its cache against the kernel's own file alone, and so would miss an edit to a routine
or a constant in another. The digest is taken from the objects in memory, which are what numba
compiles, whatever has happened to the files since they were imported.
"""

import hashlib
import pickle
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from samplescope.numerics.compiled.routines import OPTIONS, ROUTINES


def fingerprint(function: Any, *context: str) -> str:
    """Return a digest of a function, of all that it refers to by name, and of some more text."""
    parts = [*context, *_describe(function, (), set())]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _describe(thing: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[object]:
    """Describe an object. Of a module, only the attributes among `names` matter."""
    if isinstance(thing, FunctionType):
        yield thing.__module__, thing.__name__
        if thing not in seen:
            seen.add(thing)
            yield from _function(thing, seen)
    elif isinstance(thing, ModuleType):
        yield thing.__name__, vars(thing).get("__version__")
        # Another library's version stands for its contents.
        if thing.__name__.partition(".")[0] not in ("math", "numpy"):
            for name in names:
                if name in vars(thing):
                    yield from _describe(vars(thing)[name], names, seen)
    elif isinstance(thing, CodeType):
        yield thing.co_code, thing.co_names, thing.co_argcount
        for constant in thing.co_consts:
            yield from _describe(constant, names, seen)
    elif isinstance(thing, type):
        yield thing.__qualname__, getattr(thing, "_fields", None)
    else:
        yield pickle.dumps(thing)


def _function(function: FunctionType, seen: set[Any]) -> Iterator[object]:
    options = ROUTINES.get(function, OPTIONS)
    yield {name: sorted(each) if isinstance(each, set) else each for name, each in options.items()}
    names = _names(function.__code__)
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    for thing in (function.__code__, function.__defaults__, *used, *enclosed):
        yield from _describe(thing, names, seen)


def _names(code: CodeType) -> tuple[str, ...]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return code.co_names + tuple(name for each in inner for name in _names(each))
