"""Loops that numba turns into machine code. numba is imported when the first of them is called."""

from samplescope.engine.compiled.kernels import Kernel, kernel, load
from samplescope.engine.compiled.pauses import on_pause, pause_for_imports, working_clocks
from samplescope.engine.compiled.routines import inline, routine
from samplescope.engine.compiled.signatures import Cube, Integers, Matrix, Table, Vector, packed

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
