"""The one module that imports numba."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.extending import register_jitable

from samplescope.numerics.compiled.fingerprint import fingerprint
from samplescope.numerics.compiled.routines import OPTIONS, ROUTINES
from samplescope.numerics.compiled.signatures import signature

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
        folder, name = Path(build(None, cache=True).stats.cache_path), named.__qualname__
        # numba would run a damaged file's machine code, and crash.
        if not _is_sealed(folder, name):
            for file in _cached(folder, name):
                file.unlink(missing_ok=True)
        built = build(types, cache=True)
        while built.stats.cache_misses and not _is_sealed(folder, name):  # others may write too
            (folder / f"{name}.sha256").write_bytes(_digest(folder, name))
        return built
    return build(types, cache=False)


def _is_sealed(folder: Path, name: str) -> bool:
    seal = folder / f"{name}.sha256"
    return seal.exists() and seal.read_bytes() == _digest(folder, name)


def _cached(folder: Path, name: str) -> list[Path]:
    return sorted(folder.glob(f"*{name}-*.nb[ic]"))


def _digest(folder: Path, name: str) -> bytes:
    return hashlib.sha256(b"".join(file.read_bytes() for file in _cached(folder, name))).digest()
