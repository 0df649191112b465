"""Read a response as its model needs it, and say when another model would suit it better."""

import math

import numpy as np

from samplescope.arrays import Array
from samplescope.families.regression.models import (
    LARGEST_COUNT,
    Binary,
    Linear,
    Logistic,
    Model,
    Poisson,
    Tobit,
)
from samplescope.families.regression.pilot.censoring import Limit, Response
from samplescope.families.regression.pilot.design import check_finite, filled
from samplescope.families.regression.pilot.expression import Column, columns_in, evaluate
from samplescope.families.regression.pilot.formula import Piece
from samplescope.settings.validation import short_repr
from samplescope.settings.vocabulary import option
from samplescope.tables import Table, TableError
from samplescope.tables.errors import listed
from samplescope.tables.variable import Variable

NO_LIMITS = {-1: -math.inf, 1: math.inf}
USUAL_COUNT = 20  # a larger median is more likely that of a rounded measurement
YES_IS = "The model is of the chance that"
_YES = ("yes", "y", "true", "t", "ja", "oui", "si", "sí", "case", "positive", "present", "success")


def computed(table: Table, piece: Piece) -> tuple[Table, str]:
    """Return a table that has a formula's left side as a column, and that column's name."""
    if isinstance(piece.expression, Column):
        return table, piece.expression.name
    reads = {name: not table.is_numeric(name) for name in columns_in(piece.expression)}
    values = evaluate(
        piece.expression, lambda n: table.categories(n) if reads[n] else table.numbers(n)
    )
    rows = np.logical_and.reduce([filled(table, name, is_text) for name, is_text in reads.items()])
    check_finite(piece.name, ~np.isfinite(values[rows]), table, rows, reads)
    return table.with_numbers(piece.name, values), piece.name


def read_response(
    table: Table, name: str, model: type[Model], limits: dict[int, Limit], flag: str | None
) -> Response:
    """Return a response's values, with 1 for a yes and 0 for a no."""
    column = table[name]
    if issubclass(model, Binary):
        return _yes_or_no(column, model)
    if not column.is_numeric and len(levels := column.categories().categories) == 2:
        raise TableError(
            f"Column {short_repr(name)} is {' or '.join(map(short_repr, levels))}, but the "
            f"{model.title} model needs numbers. Use {option('model', Logistic.key)}."
        )
    if model is Tobit:
        return Response.of(table, name, limits, flag)
    values, sides = column.measurements()
    if sides.any():
        raise TableError(
            f"Column {short_repr(name)} is censored in {column.where(int(sides.nonzero()[0][0]))}, "
            f"which the {model.title} model cannot take. Use {option('model', Tobit.key)}."
        )
    odd = np.nan_to_num((values < 0) | (values % 1 > 0) | (values > LARGEST_COUNT))
    if model is Poisson and odd.any():
        raise TableError(
            f"Column {short_repr(name)} has {values[odd][0]:.10g} in "
            f"{column.where(int(odd.argmax()))}, but a count is a whole number from 0 up. Correct "
            f"it, or for a measurement use {option('model', Linear.key)}."
        )
    return Response(values, sides, NO_LIMITS, [])


def suited_model(values: Array) -> type[Model] | None:
    """Return the model for values that look like yes or no, or like counts."""
    distinct = np.unique(values)
    if len(distinct) == 2 and len(values) > 4:
        return Logistic
    whole = len(distinct) > 2 and len(values) >= 10 and not (distinct % 1).any()
    return Poisson if whole and distinct[0] >= 0 and np.median(values) <= USUAL_COUNT else None


def suggestion(name: str, values: Array, model: type[Model]) -> list[str]:
    """Warn of a response that looks as if it were for another model."""
    suited = suited_model(values)
    if suited is Logistic and not issubclass(model, Binary):
        return [
            f"Warning: {short_repr(name)} takes only two values. A logistic or probit model would "
            f"suit it: use {option('model', Logistic.key)}."
        ]
    if suited is Poisson and model is not Poisson:
        return [
            f"Warning: {short_repr(name)} holds small whole numbers. If it is a count, a Poisson "
            f"model would suit it: use {option('model', Poisson.key)}."
        ]
    return []


def _yes_or_no(column: Variable, model: type[Model]) -> Response:
    name, levels = short_repr(column.name), column.categories()
    names = list(map(str, levels.categories))
    if len(names) != 2:
        remedy = (
            "A fit needs some of each."
            if len(names) < 2
            else f"Say what counts as a yes in a formula, as in `{column.name}` "
            + ("> 0" if column.is_numeric else f'== "{names[0]}"')
            + f" ~ x, or use another {option('model')}. If a value means missing, use "
            f"{option('na_values')}."
        )
        raise TableError(
            f"The {model.title} model is for a response with two values, but {name} has "
            f"{len(names):,}: {listed(names, 5)}. {remedy}"
        )
    yes = 0 if names[0].casefold() in _YES else 1
    values = np.where(levels.codes < 0, np.nan, levels.codes == yes)
    note = f"{YES_IS} {name} is {names[yes]!r}, and not {names[1 - yes]!r}."
    notes = [] if names == ["0", "1"] else [note]
    return Response(values, np.zeros(len(values), np.int8), NO_LIMITS, notes)
