"""Read a response as its kind of model needs it."""

import math
from dataclasses import replace

import numpy as np

from samplescope.arrays import Array, Indices, Mask
from samplescope.families.regression.formula.design import check_finite, filled
from samplescope.families.regression.formula.expression import ColumnName, evaluate, reader_of
from samplescope.families.regression.formula.terms import Formula, Piece
from samplescope.families.regression.models.base import Kind, Model
from samplescope.families.regression.models.counts import LARGEST_COUNT
from samplescope.families.regression.pilot.reading.censoring import Limits, Response
from samplescope.settings.validation import short_repr
from samplescope.settings.vocabulary import option
from samplescope.tables import Table, TableError
from samplescope.tables.errors import listed
from samplescope.tables.variable import Variable
from samplescope.tables.yes_no import place_of_yes


def computed(table: Table, piece: Piece) -> tuple[Table, str]:
    """Return a table that has a formula's left side as a column, and that column's name."""
    if isinstance(piece.expression, ColumnName):
        return table, piece.expression.name
    first, *others = names = piece.reads
    if not others and table.is_numeric(first) and table[first].readable()[1].any():
        values, sides = _through_censoring(piece, table[first])
        rows = ~np.isnan(table[first].measurements()[0])
    else:
        values, sides = evaluate(piece.expression, reader_of(table)), None
        rows = np.logical_and.reduce([filled(table, n, not table.is_numeric(n)) for n in names])
    check_finite(piece.name, ~np.isfinite(values[rows]), table, rows, names)
    return table.with_numbers(piece.name, values, sides), piece.name


def _through_censoring(piece: Piece, column: Variable) -> tuple[Array, Indices]:
    """Compute with cells such as <0.05. What is below a limit is below that limit's log."""
    values, sides = column.measurements()

    def at(given: Array) -> Array:
        return evaluate(piece.expression, lambda _: given)

    steps = np.sign(np.diff(at(np.unique(values[~np.isnan(values)]))))
    if (steps > 0).all() or (steps < 0).all() or np.isnan(steps).any():
        return at(values), sides * (-1 if (steps < 0).any() else 1)
    # A comparison is settled if it comes out the same just past the limit, and far past it.
    near, far = (at(values + sides * gap * (1 + np.abs(values))) for gap in (1e-12, 1e12))
    if (unsettled := (sides != 0) & (near != far)).any():
        raise TableError(
            f"{piece.name} is not known in {column.where(int(unsettled.argmax()))}, where "
            f"{short_repr(column.name)} is censored. Use what only rises or only falls with it, "
            "such as its log, or compare it with a value that is within its limits."
        )
    return near, 0 * sides


def read_shares(table: Table, formula: Formula) -> tuple[Response, Array]:
    """Return the share of successes that `cbind(successes, failures)` gives, and the trials."""
    piece = formula.response
    assert piece is not None
    yes, no = (evaluate(each, reader_of(table)) for each in formula.counts)
    for values in (yes, no):
        if (odd := _is_no_count(values)).any():
            row = table[piece.reads[0]].where(int(odd.argmax()))
            raise TableError(
                f"{piece.name} has {values[odd][0]:.10g} in {row}, but successes and failures are "
                "whole numbers from 0 up. For a total, write cbind(successes, total - successes)."
            )
    trials = np.where(yes + no > 0, yes + no, np.nan)
    return Response.uncensored(yes / trials), trials


def read_response(column: Variable, model: type[Model], limits: Limits, table: Table) -> Response:
    """Return a response's values, with 1 for a yes and 0 for a no."""
    name = short_repr(column.name)
    levels = [] if column.is_numeric else list(column.categories().categories)
    if model.kind != Kind.YES_NO and len(levels) == 2:
        raise TableError(
            f"Column {name} is {' or '.join(map(short_repr, levels))}, but the {model.title} "
            f"model needs numbers. Use {option('model', 'logistic')}."
        )
    if model.takes_limits:
        return Response.of(table, column.name, limits)
    if model.kind == Kind.YES_NO:
        return _yes_or_no(column, model)
    return _count(column, model) if model.kind == Kind.COUNT else _measurement(column, model)


def _measurement(column: Variable, model: type[Model]) -> Response:
    values, sides = column.measurements()
    if sides.any():
        raise TableError(
            f"Column {short_repr(column.name)} is censored in "
            f"{column.where(int(sides.nonzero()[0][0]))}, which the {model.title} model cannot "
            f"take. Use {option('model', 'tobit')}."
        )
    return Response.uncensored(values)


def _count(column: Variable, model: type[Model]) -> Response:
    values = (response := _measurement(column, model)).values
    if (odd := _is_no_count(values)).any():
        raise TableError(
            f"Column {short_repr(column.name)} has {values[odd][0]:.10g} in "
            f"{column.where(int(odd.argmax()))}, but a count is a whole number from 0 up. Correct "
            f"it, or for a measurement use {option('model', 'linear')}."
        )
    return response


def _is_no_count(values: Array) -> Mask:
    return np.asarray((values < 0) | (values % 1 > 0) | (values > LARGEST_COUNT))


def _yes_or_no(column: Variable, model: type[Model]) -> Response:
    name, levels = short_repr(column.name), column.categories()
    names = list(map(str, levels.categories))
    if len(names) != 2:
        yes = "> 0" if column.is_numeric else f'== "{names[0] if names else ""}"'
        remedy = (
            f"Say what counts as a yes in a formula, as in `{column.name}` {yes} ~ x. For "
            "successes out of trials, write cbind(successes, failures) ~ x. If a value means "
            f"missing, use {option('na_values')}."
        )
        raise TableError(
            f"The {model.title} model is for a response with two values, but {name} has "
            f"{len(names):,}: {listed(names, 5)}. "
            f"{'A fit needs some of each.' if len(names) < 2 else remedy}"
        )
    code = place_of_yes(*names)
    response = Response.uncensored(np.where(levels.codes < 0, math.nan, levels.codes == code))
    if names == ["0", "1"]:
        return response
    note = (
        f"The model is of the chance that {name} is {names[code]!r}, and not {names[1 - code]!r}."
    )
    return replace(response, yes=f"{column.name} = {names[code]}", notes=[note])
