"""Load a file that defines further laws of x or estimators."""

import itertools
import sys
import traceback
from pathlib import Path
from types import ModuleType

import cloudpickle

from samplescope.errors import FileError
from samplescope.settings.base import Option

_numbers = itertools.count()


def load_plugin(path: Path) -> None:
    """Run a Python file. Its classes then travel whole, so workers need not have the file."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise FileError(f"Cannot read the plug-in {path.name}: {error.strerror}.") from None
    module = ModuleType(f"samplescope_plugin_{next(_numbers)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, str(path), "exec"), vars(module))
        _check(module)
    except (Exception, SystemExit) as error:
        for option in _options(module):
            option.withdrawn = True
        raise FileError(f"The plug-in {path.name} was not loaded. {_cause(error, path)}") from None
    cloudpickle.register_pickle_by_value(module)


def _options(module: ModuleType) -> list[type[Option]]:
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    return [c for c in classes if issubclass(c, Option) and c.__module__ == module.__name__]


def _check(module: ModuleType) -> None:
    options = _options(module)
    if not options:
        raise TypeError(
            "it has no subclass of ss.Covariates, ss.GenerativeEstimator or ss.NetworkEstimator"
        )
    for option in options:
        if not option.__subclasses__():
            option()  # a missing method or a bad default shows now, not at a visitor's choice


def _cause(error: BaseException, path: Path) -> str:
    if isinstance(error, SyntaxError):
        return f"Line {error.lineno}: SyntaxError: {error.msg}."
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
    where = f"Line {frames[-1].lineno}: " if frames else ""
    return f"{where}{type(error).__name__}: {str(error).rstrip('.')}."
