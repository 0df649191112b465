"""Loops that numba turns into machine code. numba is imported when the first of them is called."""

from samplescope.numerics.compiled.kernels import Kernel, kernel, load
from samplescope.numerics.compiled.pauses import on_pause, pause_for_imports, working_clocks
from samplescope.numerics.compiled.routines import inline, routine
from samplescope.numerics.compiled.signatures import Cube, Integers, Matrix, Table, Vector, packed

__all__ = [
    "Cube",
    "Integers",
    "Kernel",
    "Matrix",
    "Table",
    "Vector",
    "inline",
    "kernel",
    "load",
    "on_pause",
    "packed",
    "pause_for_imports",
    "routine",
    "working_clocks",
]
