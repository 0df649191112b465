"""The rows that a censored regression is fitted on, checked against its limits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samplescope.arrays import Array
from samplescope.errors import SettingError
from samplescope.experiments.validation import brief
from samplescope.generative.simulation import MAX_JOINT_OUTPUTS
from samplescope.pilot.design import Design, filled
from samplescope.tables import Table, TableError


@dataclass(frozen=True, eq=False)
class Sample:
    """Complete rows of terms and responses. A missing limit is infinite."""

    responses: list[str]
    design: Design
    x: Array
    y: Array
    lower: Array
    upper: float
    dropped: int
    notes: list[str]

    @classmethod
    def of(
        cls,
        table: Table,
        responses: Sequence[str],
        covariates: Sequence[str] | None,
        categorical: Sequence[str],
        intercept: bool,
        lower: Array,
        upper: float,
    ) -> "Sample":
        """Read the columns, drop incomplete rows, and note what a reader of the fit should know."""
        outputs = [table.resolve(name) for name in responses]
        others = [name for name in table.columns if name not in outputs]
        inputs = list(
            dict.fromkeys(others if covariates is None else map(table.resolve, covariates))
        )
        if not 0 < len(set(outputs)) == len(outputs) <= MAX_JOINT_OUTPUTS:
            raise SettingError(
                f"Name 1 to {MAX_JOINT_OUTPUTS} different responses; got {brief(outputs)}."
            )
        for name in set(outputs) & set(inputs):
            raise SettingError(
                f"{brief(name)} is both a response and a covariate. Choose one role."
            )

        text = {*map(table.resolve, categorical), *(n for n in inputs if not table.is_numeric(n))}
        present = {n: filled(table, n, n in text and n in inputs) for n in [*outputs, *inputs]}
        rows = np.logical_and.reduce(list(present.values()))
        gaps = ", ".join(
            f"{brief(n)} ({(~some).sum():,})" for n, some in present.items() if not some.all()
        )
        if not rows.any():
            raise TableError(f"No row is complete. Empty cells: {gaps}. Choose other columns.")
        y = np.column_stack([table.numbers(name) for name in outputs])
        for name, values, limit in zip(outputs, y.T, lower, strict=True):
            _check_limits(table, name, values, float(limit), upper)

        design = Design.of(table, inputs, text, rows, intercept)
        dropped, notes = int((~rows).sum()), list(table.notes)
        if dropped:
            notes.append(f"Dropped {dropped:,} incomplete rows. Empty cells: {gaps}.")
        for each in design.covariates:
            if each.levels is not None:
                role = (
                    "is its base level"
                    if len(each.levels) > 1
                    else "is its only level, so it was left out"
                )
                notes.append(f"{brief(each.name)} is categorical; {brief(each.levels[0])} {role}.")
        for name, values, limit in zip(outputs, y[rows].T, lower, strict=True):
            notes += _limit_notes(name, values, float(limit), upper)
        return cls(
            outputs, design, design.matrix(table, rows), y[rows], lower, upper, dropped, notes
        )


def _check_limits(table: Table, name: str, values: Array, lower: float, upper: float) -> None:
    for limit, side, word, sign in [(lower, "lower", "below", -1), (upper, "upper", "above", 1)]:
        row = int(np.nanargmax(sign * values))
        if sign * values[row] > sign * limit:
            raise TableError(
                f"Column {brief(name)} reaches {values[row]:.10g} ({table.where(row)}), {word} the "
                f"{side} limit {limit:.10g}. Set the {side} limit, or correct the value."
            )


def _limit_notes(name: str, values: Array, lower: float, upper: float) -> list[str]:
    """Point out a pile of rows at a limit that was not declared, and a limit that no row is at."""
    distinct, ties = np.unique(values, return_counts=True)
    notes = []
    if len(distinct) > 2:
        for end, step, limit, side in [(0, 1, lower, "lower"), (-1, -1, upper, "upper")]:
            piled = ties[end] >= max(4, 0.01 * len(values), 3 * ties[end + step])
            if piled and distinct[end] != limit:
                notes.append(
                    f"Warning: {ties[end]:,} rows of {brief(name)} tie at its "
                    f"{'minimum' if end == 0 else 'maximum'}, {distinct[end]:.10g}, and are not "
                    f"treated as censored. If that is a limit, set the {side} limit to it."
                )
    elif len(distinct) == 2 and len(values) > 4:
        notes.append(f"Warning: {brief(name)} takes only two values. A probit model would suit it.")
    if (
        distinct[0] > lower
        and distinct[-1] < upper
        and (math.isfinite(lower) or math.isfinite(upper))
    ):
        notes.append(f"No row of {brief(name)} is at a limit, so nothing in it is censored.")
    return notes
