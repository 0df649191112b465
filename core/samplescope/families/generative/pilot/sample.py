"""The rows that a censored regression is fitted on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samplescope.arrays import Array, Indices
from samplescope.errors import SettingError
from samplescope.families.generative.pilot.censoring import Limit, Response, warnings
from samplescope.families.generative.pilot.design import Design, filled
from samplescope.families.generative.simulation import MAX_JOINT_OUTPUTS
from samplescope.settings.validation import short_repr
from samplescope.tables import ReadOptions, Table, TableError


@dataclass(frozen=True, eq=False)
class Sample:
    """Complete rows of terms and responses."""

    responses: list[str]
    design: Design
    x: Array
    y: Array
    sides: Indices
    """For each y, −1 if the truth is that or less, 1 if it is that or more, and otherwise 0."""

    lower: Array
    upper: float
    """With `lower`, the limits that a new row is taken to have. A missing one is infinite."""

    dropped: int
    notes: list[str]
    reading: ReadOptions

    @classmethod
    def of(
        cls,
        table: Table,
        responses: Sequence[str],
        covariates: Sequence[str] | None,
        categorical: Sequence[str],
        intercept: bool,
        lower: Sequence[Limit],
        upper: Limit,
        flags: Sequence[str | None],
    ) -> "Sample":
        """Read the columns, drop incomplete rows, and note what a reader of the fit should know."""
        outputs = [table.resolve(name) for name in responses]
        observed = [
            Response.of(table, name, {-1: low, 1: upper}, flag)
            for name, low, flag in zip(outputs, lower, flags, strict=True)
        ]
        taken = {table.resolve(n) for n in [*outputs, *lower, upper, *flags] if isinstance(n, str)}
        others = [name for name in table.columns if name not in taken]
        inputs = list(
            dict.fromkeys(others if covariates is None else map(table.resolve, covariates))
        )
        _check_roles(outputs, inputs)
        if len(outputs) > 1 and any(each.limits[1] < math.inf for each in observed):
            raise SettingError("An upper limit works with one response. Fit them one at a time.")

        text = {*map(table.resolve, categorical), *(n for n in inputs if not table.is_numeric(n))}
        present = {n: ~np.isnan(each.values) for n, each in zip(outputs, observed, strict=True)}
        present |= {name: filled(table, name, name in text) for name in inputs}
        rows = np.logical_and.reduce(list(present.values()))
        gaps = table.gaps({name: int((~some).sum()) for name, some in present.items()})
        if not rows.any():
            raise TableError(
                " ".join([f"No row is complete. {gaps} Choose other columns.", *table.notes])
            )

        design = Design.of(table, inputs, text, rows, intercept)
        dropped, notes = int((~rows).sum()), list(table.notes)
        if dropped:
            notes.append(f"Dropped {dropped:,} incomplete rows. {gaps}")
        for name, each in zip(outputs, observed, strict=True):
            notes += table[name].notes(as_levels=False) + each.notes
            notes += warnings(name, each.values[rows], each.sides[rows], each.limits)
        for name in inputs:
            notes += table[name].notes(as_levels=name in text)
        return cls(
            outputs,
            design,
            design.matrix(table, rows),
            np.column_stack([each.values[rows] for each in observed]),
            np.column_stack([each.sides[rows] for each in observed]),
            np.array([each.limits[-1] for each in observed]),
            observed[0].limits[1],
            dropped,
            notes + design.notes,
            table.options,
        )

    @property
    def assumption(self) -> str:
        """What a plan takes for granted, with the limits that a new row is taken to have."""
        parts = []
        for name, lower in zip(self.responses, self.lower, strict=True):
            limits = [("below", lower), ("above", self.upper)]
            ends = " and ".join(f"{word} {v:.10g}" for word, v in limits if math.isfinite(v))
            parts.append(
                f"{short_repr(name)} is {f'censored {ends}' if ends else 'never censored'}"
            )
        return (
            "This assumes that the fitted model is the truth, and that new rows are like these: "
            f"{', '.join(parts)}."
        )


def _check_roles(outputs: list[str], inputs: list[str]) -> None:
    if not outputs:
        raise SettingError("No response is chosen. Choose the column that is to be explained.")
    if not len(set(outputs)) == len(outputs) <= MAX_JOINT_OUTPUTS:
        raise SettingError(
            f"Choose at most {MAX_JOINT_OUTPUTS} responses, each once; got {', '.join(outputs)}."
        )
    for name in set(outputs) & set(inputs):
        raise SettingError(
            f"{short_repr(name)} is both a response and a covariate. Choose one role."
        )
