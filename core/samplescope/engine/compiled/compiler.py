"""The one module that imports numba."""

import contextlib
import pickle
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numba
from numba.extending import register_jitable

from samplescope.engine.compiled.fingerprint import fingerprint
from samplescope.engine.compiled.routines import OPTIONS, ROUTINES
from samplescope.engine.compiled.signatures import signature

_registered: set[Callable[..., Any]] = set()


def machine_code(function: Callable[..., Any]) -> Any:
    """Compile a function, or load it from numba's cache.

    That is beside the source or, where the source is read-only, in the user's cache folder.
    """
    for each in ROUTINES.keys() - _registered:
        register_jitable(**ROUTINES[each])(each)
        _registered.add(each)
    types = signature(function)
    # numba names its files after the function, so other code can never be taken for this.
    named = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    named.__qualname__ = f"{function.__name__}_{fingerprint(function, types)}"

    def build(types: str | None, cache: bool) -> Any:
        return numba.njit(types, cache=cache, nogil=True, **OPTIONS)(named)

    # numba raises RuntimeError when it can write to no folder, and OSError when the disk is full.
    with contextlib.suppress(RuntimeError, OSError):
        try:
            return build(types, cache=True)
        except (EOFError, pickle.UnpicklingError):
            build(None, cache=True).recompile()  # forgets the damaged files
            return build(types, cache=True)
    return build(types, cache=False)
