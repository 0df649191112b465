"""Load a file that defines further studies, laws of x or estimators."""

import itertools
import sys
import traceback
from collections import Counter
from pathlib import Path
from types import ModuleType
from weakref import WeakKeyDictionary

import cloudpickle

from samplescope.engine.study import Study
from samplescope.errors import FileError
from samplescope.settings import registry
from samplescope.settings.base import Option

_numbers = itertools.count()
_sources = WeakKeyDictionary[type, Path]()


def load_plugin(path: Path) -> list[type[Study]]:
    """Run a Python file, and return the studies that it defines.

    It can import the files beside it. Its classes travel whole, so workers need not have them.
    """
    try:
        source = path.read_bytes()
    except OSError as error:
        raise FileError(f"Cannot read the plug-in {path.name}: {error.strerror}.") from None
    module = ModuleType(f"samplescope_plugin_{next(_numbers)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    sys.path.append(str(path.resolve().parent))  # last, so that no file there hides a library
    before = set(registry.users().values())
    with registry.temporary() as kept:
        try:
            exec(compile(source, str(path), "exec"), vars(module))
            defined = [cls for cls in registry.users().values() if cls not in before]
            _check(module, defined)
        except (Exception, SystemExit) as error:
            cause = _cause(error, path)
            raise FileError(f"The plug-in {path.name} was not loaded. {cause}") from None
        kept += defined
    cloudpickle.register_pickle_by_value(module)
    _sources.update(dict.fromkeys(defined, path.resolve()))
    return [cls for cls in Study.available().values() if cls in defined]


def plugin_of(cls: type) -> Path | None:
    """Return the plug-in that defined a class, if one did."""
    return _sources.get(cls)


def _check(module: ModuleType, defined: list[type]) -> None:
    if not any(issubclass(cls, Study | Option) for cls in defined):
        raise TypeError(
            "it defines no study, and no subclass of ss.Covariates, ss.GenerativeEstimator or "
            "ss.NetworkEstimator"
        )
    studies = {type(value) for value in vars(module).values() if isinstance(value, Study)}
    for name, count in Counter(study.family for study in studies).items():
        if count > 1:
            raise TypeError(f"{count} of its studies are called {name!r}. Give each its own name=")
    for cls in defined:
        if not cls.__subclasses__():
            cls()  # a missing method or a bad default shows now, not at a visitor's choice


def _cause(error: BaseException, path: Path) -> str:
    if isinstance(error, SyntaxError) and error.lineno:
        return f"Line {error.lineno}: SyntaxError: {error.msg}."
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
    where = f"Line {frames[-1].lineno}: " if frames else ""
    return f"{where}{type(error).__name__}: {str(error).rstrip('.')}."
