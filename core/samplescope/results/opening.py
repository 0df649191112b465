"""Open a saved sweep or plan."""

import io
import warnings
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from samplescope.engine import run_file
from samplescope.errors import FileError
from samplescope.results.plan_grid import Plan, PlanGrid
from samplescope.results.sweep_result import SweepResult, tabulate


def load(path: str | PathLike[str]) -> SweepResult | PlanGrid:
    """Read a saved sweep, or saved plans. An unfinished file gives what it has, with a warning."""
    try:
        with Path(path).open("rb") as file:
            result = _read(file, str(path))
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}. Check the name.") from None
    if result.unfinished:
        warnings.warn(f"{path}: {result.unfinished}", stacklevel=2)
    return result


def from_bytes(data: bytes, name: str) -> SweepResult | PlanGrid:
    """Read the content of a saved file."""
    return _read(io.BytesIO(data), name)


def _read(file: BinaryIO, name: str) -> SweepResult | PlanGrid:
    record = run_file.read(file, name)[0]
    if not record.rows or not record.runs:
        raise FileError(f"{name} holds no trials yet. Run its command again to go on.")
    setup = record.setup
    rows = tabulate(record.rows, setup.points)
    if not setup.targets:
        return SweepResult(setup, rows, record.runs)
    plans = [
        Plan.from_dict(record.answers[i], target) if i in record.answers else None
        for i, target in enumerate(setup.targets)
    ]
    return PlanGrid(setup, plans, rows, record.runs)
