"""The code that a user brings to a study: a digest of it, and a way to send it to workers."""

import contextlib
import dis
import functools
import hashlib
import importlib.util
import site
import sys
import sysconfig
import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import is_dataclass
from importlib.machinery import ModuleSpec
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd
import param

from samplescope.engine.study import Estimator, Study
from samplescope.errors import SettingError

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"

_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
_DECLARATIONS = {"family", "title", "key", *dir(Study), *dir(Estimator)}
_registering = threading.Lock()


class UserCode:
    """The user's own classes and functions behind some studies, and the values that they read."""

    def __init__(self, studies: Iterable[Study]) -> None:
        self._modules: set[ModuleType] = set()
        self._seen: dict[int, Any] = {}
        self._parts: list[str] = []
        for study in studies:
            for settings in (study, *study.options()):
                if self._is_users(type(settings)):
                    self._add(type(settings))
                    if settings.extras():
                        self._add(vars(settings.extras()))

    @property
    def digest(self) -> str:
        """A text that changes with the code, but not with its comments. Empty if there is none.

        It begins with Python's version, since digests from two versions cannot be compared.
        """
        content = "\0".join(self._parts).encode(errors="replace")
        return f"{PYTHON}:{hashlib.sha256(content).hexdigest()[:16]}" if content else ""

    def pickled(self, content: Any) -> bytes:
        """Pickle with the code inside: a worker may lack its file, or have an older copy loaded."""
        with _registering:
            already = cloudpickle.list_registry_pickle_by_value()
            modules = [module for module in self._modules if module.__name__ not in already]
            with contextlib.suppress(Exception), contextlib.ExitStack() as stack:
                for module in modules:
                    cloudpickle.register_pickle_by_value(module)
                    stack.callback(cloudpickle.unregister_pickle_by_value, module)
                return bytes(cloudpickle.dumps(content))
        try:  # the module holds something like a lock, so workers must import it
            return bytes(cloudpickle.dumps(content))
        except Exception as error:
            raise SettingError(
                f"The study cannot be sent to worker processes: {error}. Open files and "
                "connections inside the functions that use them."
            ) from error

    def _is_users(self, thing: Any) -> bool:
        if (own := is_users(thing)) and (module := sys.modules.get(thing.__module__)):
            self._modules |= {module} - {sys.modules["__main__"]}
        return own

    def _add(self, *things: Any) -> None:
        for thing in things:
            if thing is None or isinstance(thing, str | bytes | int | float | np.generic):
                self._parts.append(repr(thing))
            elif id(thing) not in self._seen:
                self._seen[id(thing)] = thing  # held, so that its id is not reused
                self._add(*self._contents(thing))

    def _contents(self, thing: Any) -> Iterator[Any]:
        """Yield what a thing's behaviour depends on, as far as that can be told."""
        if isinstance(thing, type | FunctionType) and not self._is_users(thing):
            yield thing.__qualname__
        elif isinstance(thing, type):
            yield from _members(thing)
            yield from (base for base in thing.__bases__ if self._is_users(base))
        elif isinstance(thing, FunctionType):
            yield from self._function_contents(thing)
        elif isinstance(thing, functools.partial):
            yield from (thing.func, thing.args, thing.keywords)
        elif isinstance(thing, MethodType):
            yield from (thing.__func__, thing.__self__)
        elif isinstance(thing, pd.DataFrame | pd.Series):
            yield from (list(thing.axes[-1][:1000]), pd.util.hash_pandas_object(thing).to_numpy())
        elif isinstance(thing, np.ndarray) and thing.dtype != object:
            yield f"{thing.shape} {hashlib.sha256(thing.tobytes()).hexdigest()}"
        elif isinstance(thing, Mapping):
            yield from (part for item in thing.items() for part in item)
        elif isinstance(thing, list | tuple | np.ndarray):
            yield from thing
        elif isinstance(thing, set | frozenset):
            yield from sorted(map(repr, thing))
        elif hasattr(type(thing), "get_params"):  # scikit-learn
            yield from (type(thing), thing.get_params(deep=False))
        elif hasattr(type(thing), "rvs") and hasattr(thing, "kwds"):  # a law from scipy.stats
            yield from (type(thing.dist), thing.args, thing.kwds)
        elif (
            isinstance(thing, SimpleNamespace) or is_dataclass(thing) or self._is_users(type(thing))
        ):
            yield from (type(thing), _public(getattr(thing, "__dict__", {})))
        else:
            yield getattr(thing, "__wrapped__", getattr(thing, "__name__", type(thing).__name__))

    def _function_contents(self, function: FunctionType) -> Iterator[Any]:
        names: list[str] = []
        codes = [function.__code__]
        for code in codes:
            yield code.co_code
            names += code.co_names
            for constant in code.co_consts:
                if isinstance(constant, CodeType):
                    codes.append(constant)
                elif isinstance(constant, frozenset):
                    yield sorted(map(repr, constant))
                elif constant is not None and constant != function.__doc__:
                    yield repr(constant)
        yield from (names, function.__defaults__, function.__kwdefaults__)
        read = _named(function.__globals__, names)
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        for name, cell in cells:
            with contextlib.suppress(ValueError):  # a variable that is not assigned yet
                read[name] = cell.cell_contents
        yield _public(read)
        # Of a module, as in `helpers.fit(data)`, only what the function names can matter.
        reached = [*read.values(), *(module for code in codes for module in _imported(code))]
        modules = set[ModuleType]()
        for each in reached:
            if isinstance(each, ModuleType) and each not in modules:
                modules.add(each)
                if _is_users_module(each.__name__):
                    self._modules |= {each} - {sys.modules["__main__"]}
                    reached += (used := _named(vars(each), names)).values()
                    yield _public(used)


def is_users(thing: Any) -> bool:
    """Whether a class or a function comes from a user's own file, and not from a library."""
    return _is_users_module(getattr(thing, "__module__", "builtins") or "__main__")


def _is_users_module(name: str) -> bool:
    if name.partition(".")[0] in ("samplescope", *sys.stdlib_module_names):
        return False
    return name == "__main__" or not _is_installed(getattr(sys.modules.get(name), "__spec__", None))


def _is_installed(spec: ModuleSpec | None) -> bool:
    places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    return any(str(place).startswith(_INSTALLED) for place in places)


def differs(saved: str, present: str) -> bool:
    """Whether two digests show that the code has changed."""
    return saved != present and saved.partition(":")[0] == present.partition(":")[0]


def _members(cls: type) -> Iterator[Any]:
    for name, member in sorted(vars(cls).items()):
        if isinstance(member, property):
            yield from (name, member.fget)
        elif isinstance(member, FunctionType | staticmethod | classmethod):
            yield from (name, getattr(member, "__func__", member))
        elif not (name[0] == "_" or name in _DECLARATIONS or isinstance(member, param.Parameter)):
            yield from (name, member)


def _imported(code: CodeType) -> Iterator[ModuleType]:
    """Yield the user's modules that a function imports when it runs."""
    names = [each.argval for each in dis.get_instructions(code) if each.opname == "IMPORT_NAME"]
    for name in names:
        with contextlib.suppress(ImportError, ValueError):  # the function will say so itself
            spec = importlib.util.find_spec(name.partition(".")[0])
            if _is_users_module(name) and not _is_installed(spec):
                yield importlib.import_module(name)


def _named(namespace: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: namespace[name] for name in names if name in namespace}


def _public(values: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out caches and the like, which have a leading underscore and change as trials run."""
    return {name: v for name, v in values.items() if name[0] != "_" or callable(v)}
