"""The types of a kernel's arguments. Its annotations are its one signature."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from samplescope.arrays import Array, Indices

Vector = Annotated[Array, "float64[::1]"]
Matrix = Annotated[Array, "float64[:, ::1]"]
Cube = Annotated[Array, "float64[:, :, ::1]"]
Integers = Annotated[Indices, "intp[::1]"]
Table = Annotated[Indices, "intp[:, ::1]"]
Word = Annotated[int, "uint64"]
Words = Annotated[NDArray[np.uint64], "uint64[:, ::1]"]

_SCALARS = {float: "float64", int: "intp", bool: "boolean"}


def signature(function: Callable[..., Any]) -> str:
    """Return the types of a function's arguments, as numba writes them."""
    kinds = [each.annotation for each in inspect.signature(function).parameters.values()]
    return f"({', '.join(_SCALARS.get(kind) or kind.__metadata__[0] for kind in kinds)},)"


def packed(values: ArrayLike) -> Array:
    """Return numbers as a kernel takes them: writable doubles, row after row. Copies if needed."""
    array = np.ascontiguousarray(values, float)
    return array if array.flags.carray else array.copy()
