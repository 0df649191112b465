"""Functions that Python calls, and that are compiled or loaded at the first call."""

import functools
import threading
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Generic, ParamSpec, TypeVar

from samplescope.numerics.compiled.pauses import pause

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_compiling = threading.Lock()


class Kernel(Generic[Arguments, Result]):
    """A function in machine code. It checks no index, so its caller must check the shapes."""

    every: ClassVar[list["Kernel[..., Any]"]] = []

    def __init__(self, function: Callable[Arguments, Result]) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self.machine_code: Callable[Arguments, Result] | None = None

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if self.machine_code is None:
            load([self])
            assert self.machine_code is not None
        return self.machine_code(*args, **kwargs)

    def __reduce__(self) -> str:
        return self.function.__name__  # a worker imports its own, as it would a function


def kernel(function: Callable[Arguments, Result]) -> Kernel[Arguments, Result]:
    """Declare a kernel. Its arguments are floats, ints, bools and the arrays of `signatures`."""
    declared = Kernel(function)
    Kernel.every.append(declared)
    return declared


def load(kernels: Iterable[Kernel[..., Any]]) -> None:
    """Make kernels ready to run, in one pause: from the cache on disk, or else by compiling."""
    if missing := [each for each in kernels if each.machine_code is None]:
        with pause(), _compiling:
            from samplescope.numerics.compiled.compiler import machine_code

            for each in missing:
                # Another thread may have done it while this one waited for its turn.
                each.machine_code = each.machine_code or machine_code(each.function)
