"""The rows that a regression is fitted on."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from samplescope.arrays import Array, Indices
from samplescope.errors import SettingError
from samplescope.families.generative.simulation import MAX_JOINT_OUTPUTS
from samplescope.families.regression.models import Model, Tobit
from samplescope.families.regression.pilot.censoring import Limit, warnings
from samplescope.families.regression.pilot.design import Design, filled
from samplescope.families.regression.pilot.expression import Values, columns_in
from samplescope.families.regression.pilot.formula import Formula, Piece, read_formula
from samplescope.families.regression.pilot.responses import (
    YES_IS,
    computed,
    read_response,
    suggestion,
)
from samplescope.settings.validation import short_repr
from samplescope.settings.vocabulary import option
from samplescope.tables import ReadOptions, Table, TableError
from samplescope.tables.errors import listed


@dataclass(frozen=True)
class Request:
    """What a user asks to have fitted. There is a lower limit and a flag for each response."""

    model: type[Model]
    responses: Sequence[str]
    covariates: Sequence[str] | None
    formula: str | None
    categorical: Sequence[str]
    intercept: bool
    lower: Sequence[Limit]
    upper: Limit
    flags: Sequence[str | None]

    def terms_in(self, table: Table) -> Formula:
        """Return the formula that is given, or the one that the covariates amount to."""
        named = [*self.responses, *self.lower, self.upper, *self.flags]
        taken = {table.resolve(name) for name in named if isinstance(name, str) and table.has(name)}
        if self.formula is not None:
            formula = read_formula(self.formula, table, taken)
            return replace(formula, intercept=formula.intercept and self.intercept)
        others = [name for name in table.columns if name not in taken]
        inputs = others if self.covariates is None else map(table.resolve, self.covariates)
        return Formula(None, [[Piece.column(n)] for n in dict.fromkeys(inputs)], self.intercept)


@dataclass(frozen=True, eq=False)
class Sample:
    """Complete rows of terms and responses."""

    model: type[Model]
    responses: list[str]
    design: Design
    inputs: Mapping[str, Values]
    """The table's columns from which x is made."""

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
    def of(cls, table: Table, request: Request) -> "Sample":
        """Read the columns, drop incomplete rows, and note what a reader of the fit should know."""
        outputs, model = [table.resolve(name) for name in request.responses], request.model
        formula, sources = request.terms_in(table), outputs
        if formula.response:
            if outputs:
                raise SettingError(
                    f"The formula names the response. Leave out {option('response')}, or begin "
                    "the formula with ~."
                )
            table, name = computed(table, formula.response)
            outputs, sources = [name], list(columns_in(formula.response.expression))
        inputs = formula.columns
        # A gain over a baseline may well be adjusted for that baseline.
        _check_roles(outputs, sources if len(set(sources)) == 1 else outputs, inputs, model)
        observed = [
            read_response(table, name, model, {-1: low, 1: request.upper}, flag)
            for name, low, flag in zip(outputs, request.lower, request.flags, strict=True)
        ]
        if len(outputs) > 1 and any(each.limits[1] < math.inf for each in observed):
            raise SettingError("An upper limit works with one response. Fit them one at a time.")

        in_c = (p.expression for term in formula.terms for p in term if p.as_levels)
        text = {*map(table.resolve, request.categorical), *(n for e in in_c for n in columns_in(e))}
        text |= {name for name in inputs if not table.is_numeric(name)}
        present = {n: ~np.isnan(each.values) for n, each in zip(outputs, observed, strict=True)}
        present |= {name: filled(table, name, name in text) for name in inputs}
        rows = np.logical_and.reduce(list(present.values()))
        gaps = table.gaps({name: int((~some).sum()) for name, some in present.items()})
        if not rows.any():
            raise TableError(
                " ".join([f"No row is complete. {gaps} Choose other columns.", *table.notes])
            )

        design = Design.of(table, formula, text, rows, as_in_r=request.formula is not None)
        dropped, notes = int((~rows).sum()), list(table.notes)
        if dropped:
            notes.append(f"Dropped {dropped:,} incomplete rows. {gaps}")
        for name in sources:
            notes += table[name].notes(as_levels=not table.is_numeric(name))
        for name, each in zip(outputs, observed, strict=True):
            notes += each.notes + suggestion(name, each.values[rows], model)
            if issubclass(model, Tobit):
                notes += warnings(name, each.values[rows], each.sides[rows], each.limits, model)
        for name in inputs:
            notes += table[name].notes(as_levels=name in text)
        x, plain = design.matrix(table, rows), design.plain
        return cls(
            model,
            outputs,
            design,
            {
                each.name: x[:, plain[each.name]]
                if each.name in plain
                else each.values(table, rows)
                for each in design.covariates
            },
            x,
            np.column_stack([each.values[rows] for each in observed]),
            np.column_stack([each.sides[rows] for each in observed]),
            np.array([each.limits[-1] for each in observed]),
            observed[0].limits[1],
            dropped,
            list(dict.fromkeys(notes + design.notes + _hidden_squares(x, plain))),
            table.options,
        )

    def form(self, response: int = 0) -> Model:
        """Return the model of one response, with the limits that a new row is taken to have."""
        return self.model(float(self.lower[response]), self.upper)

    @property
    def in_words(self) -> str:
        """What is fitted, as in "linear regression of 'y' on 'x'"."""
        terms = [part.name for part in self.design.parts]
        inputs = listed(terms, 40) if terms else "an intercept alone"
        return f"{self.model.title} regression of {listed(self.responses)} on {inputs}"

    @property
    def codings(self) -> list[str]:
        """The notes that say what counts as a yes, and which levels are the bases."""
        return [note for note in self.notes if note.startswith(YES_IS)] + self.design.notes

    @property
    def limits_in_words(self) -> str:
        """Where a new row of each response is taken to be censored."""
        parts = []
        for name, lower in zip(self.responses, self.lower, strict=True):
            limits = [("below", lower), ("above", self.upper)]
            ends = " and ".join(f"{word} {v:.10g}" for word, v in limits if math.isfinite(v))
            parts.append(
                f"{short_repr(name)} is {f'censored {ends}' if ends else 'never censored'}"
            )
        return ", ".join(parts)

    @property
    def assumption(self) -> str:
        """What a plan takes for granted."""
        return (
            f"This assumes that the fitted {self.in_words} is the truth, and that new rows are "
            "like these"
            f"{f': {self.limits_in_words}' * (self.model is Tobit)}."
        )


def _check_roles(
    outputs: list[str], sources: list[str], inputs: list[str], model: type[Model]
) -> None:
    if not outputs:
        raise SettingError("No response is chosen. Choose the column that is to be explained.")
    if not len(set(outputs)) == len(outputs) <= MAX_JOINT_OUTPUTS:
        raise SettingError(
            f"Choose at most {MAX_JOINT_OUTPUTS} responses, each once; got {', '.join(outputs)}."
        )
    if len(outputs) > 1 and model is not Tobit:
        raise SettingError(
            f"The {model.title} model takes one response; got {', '.join(outputs)}. Fit them one "
            "at a time."
        )
    for name in set(sources) & set(inputs):
        raise SettingError(
            f"{short_repr(name)} is both a response and a covariate. Choose one role."
        )


def _hidden_squares(x: Array, plain: Mapping[str, int]) -> list[str]:
    """Warn of a column that is another's square, since a marginal effect would hold it still."""
    top = x[:: 1 + len(x) // 200].astype(np.float32, casting="unsafe").clip(-1e18, 1e18)
    by_values = {top[:, j].tobytes(): name for name, j in plain.items()}
    return [
        f"Warning: {short_repr(square)} is the square of {short_repr(name)}, but the marginal "
        f"effects move one and hold the other still. Use {option('formula')} with I({name}^2) in "
        "its place."
        for name, j in plain.items()
        if (square := by_values.get((top[:, j] ** 2).tobytes(), name)) != name
        and len(np.unique(top[:, j])) > 3
    ]
