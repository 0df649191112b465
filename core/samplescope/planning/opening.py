"""Open a saved sweep or plan."""

import io
import warnings
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from samplescope.engine.storage import run_file
from samplescope.errors import FileError
from samplescope.planning.plans.answer import Plan
from samplescope.planning.plans.grid import PlanGrid
from samplescope.planning.rows import groups, tabulate
from samplescope.planning.sweeps.result import SweepResult


def load(path: str | PathLike[str]) -> SweepResult | PlanGrid:
    """Read a saved sweep or plan. It opens even without the code of a study of your own.

    Parameters
    ----------
    path
        A file written by `path=`, `--out` or `save`. An unfinished one gives what it has, with
        a warning.

    Returns
    -------
    SweepResult or PlanGrid
        A single plan is a grid of one point, and is in its `plans[0]`.

    Examples
    --------
    >>> result = ss.sweep(ss.GenerativeStudy(), n=100, trials=10, path="run.jsonl")
    >>> ss.load("run.jsonl").rows.equals(result.rows)
    True
    """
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
    by_point = dict(groups(rows, setup.varied))
    plans: list[Plan | None] = [None] * len(setup.points)
    for i, answer in record.answers.items():
        own = by_point.get(tuple(setup.points[i].at.values()), rows[:0])
        plan = Plan.from_dict(answer, setup.targets[i])
        plans[i] = replace(plan, rows=own.reset_index(drop=True))
    return PlanGrid(setup, plans, rows, record.runs)
