"""Functions that kernels call. They stay plain Python, and are compiled with their callers."""

from collections.abc import Callable
from typing import Any, TypeVar

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

OPTIONS: dict[str, Any] = {
    "error_model": "numpy",  # a check for division by zero would keep loops from vectorising
    "fastmath": False,
    "no_cfunc_wrapper": True,
}

ROUTINES: dict[Callable[..., Any], dict[str, Any]] = {}
"""Each routine, with numba's options for it."""


def routine(function: FunctionT) -> FunctionT:
    """Let kernels call a function."""
    ROUTINES[function] = OPTIONS
    return function


def inline(*liberties: str) -> Callable[[FunctionT], FunctionT]:
    """Let kernels call a function, and copy it into their loops so that those still vectorise.

    The liberties hold for this function alone: "contract" rounds a × b + c once, and "reassoc"
    adds in any order.
    """

    def declare(function: FunctionT) -> FunctionT:
        ROUTINES[function] = OPTIONS | {"forceinline": True, "fastmath": set(liberties) or False}
        return function

    return declare
