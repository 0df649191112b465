"""Arithmetic on a table's columns. It is interpreted here, and never run as Python."""

import ast
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from samplescope.arrays import Array
from samplescope.errors import SettingError
from samplescope.settings.validation import short_repr
from samplescope.tables import Table
from samplescope.tables.errors import listed

Values = Array | pd.Categorical
Read = Callable[[str], Values]
"""Gives a column's numbers, or its levels, by name."""

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "I": np.positive,
    **{f.__name__: f for f in (np.log, np.log2, np.log10, np.log1p, np.exp, np.sqrt)},
    "abs": np.abs,
}
_ARITHMETIC: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_COMPARISONS: dict[type, np.ufunc] = {
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}


@dataclass(frozen=True)
class ColumnName:
    """A column of the table."""

    name: str


@dataclass(frozen=True)
class Operation:
    """One of the functions or operators above, on some operands."""

    function: Callable[..., Any]
    operands: tuple["Expression", ...]


Expression = ColumnName | Operation | float | str


def reader_of(table: Table) -> Read:
    """Return what gives each of a table's columns as it is written: numbers, or else levels."""
    return lambda name: table.numbers(name) if table.is_numeric(name) else table.categories(name)


def from_syntax(node: ast.expr, meanings: Mapping[str, ColumnName | str], read: Read) -> Expression:
    """Translate what is allowed of Python's syntax, and raise a `SyntaxError` for the rest."""

    def call(function: Callable[..., Any], *operands: ast.expr) -> Operation:
        return Operation(function, tuple(from_syntax(each, meanings, read) for each in operands))

    match node:
        case ast.Name(id=name) if name in meanings:
            return meanings[name]
        case ast.Constant(value=int() | float() as value):
            return float(value)
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _ARITHMETIC:
            return call(_ARITHMETIC[type(op)], operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
            return call(_ARITHMETIC[type(op)], left, right)
        case ast.Compare(left=left, ops=[test], comparators=[right]) if type(test) in _COMPARISONS:
            return call(_COMPARISONS[type(test)], left, right)
        case ast.Call(func=ast.Name(id=name), args=[operand], keywords=[]) if name in FUNCTIONS:
            return call(FUNCTIONS[name], operand)
        case ast.Call(func=ast.Name(id="scale"), args=[operand], keywords=[]):
            return _standardised(from_syntax(operand, meanings, read), read)
    raise SyntaxError


def polynomials(of: Expression, degree: int, raw: bool, read: Read) -> tuple[Expression, ...]:
    """Return the powers of an expression or, unless `raw`, R's orthonormal combinations of them."""
    if raw:
        return tuple(Operation(np.power, (of, float(power))) for power in range(1, degree + 1))
    values = evaluate(scaled := _standardised(of, read), read)
    if len(np.unique(values := values[np.isfinite(values)])) <= degree:
        raise SettingError(f"poly() of degree {degree} needs more than {degree} different values.")
    triangle = np.linalg.qr(np.vander(values, degree + 1, increasing=True)).R
    combinations = np.linalg.inv(triangle) * np.sign(triangle.diagonal())
    return tuple(
        Operation(partial(np.polyval, each[::-1]), (scaled,)) for each in combinations.T[1:]
    )


def _standardised(expression: Expression, read: Read) -> Expression:
    """Fix the mean and the standard deviation at this table's, so that new rows get the same."""
    known = (values := evaluate(expression, read))[np.isfinite(values)]
    if len(np.unique(known)) < 2:
        raise SettingError("scale() and poly() need a column that varies. Leave this one out.")
    centred = Operation(np.subtract, (expression, float(known.mean())))
    return Operation(np.divide, (centred, float(known.std(ddof=1))))


def columns_in(expression: Expression) -> Iterator[str]:
    """Yield the names of the columns that an expression reads."""
    if isinstance(expression, ColumnName):
        yield expression.name
    for operand in expression.operands if isinstance(expression, Operation) else ():
        yield from columns_in(operand)


def has_a_step(expression: Expression) -> bool:
    """Whether a comparison makes it jump, so that it has no derivative."""
    return isinstance(expression, Operation) and (
        expression.function in _COMPARISONS.values() or any(map(has_a_step, expression.operands))
    )


def evaluate(expression: Expression, read: Read) -> Array:
    """Return its numbers, with NaN where one is missing or undefined. A yes is 1, and a no 0."""
    if not isinstance(expression, Operation):
        value = read(expression.name) if isinstance(expression, ColumnName) else expression
        if isinstance(value, pd.Categorical | str):
            name = expression.name if isinstance(expression, ColumnName) else expression
            raise SettingError(
                f"The formula computes with {short_repr(name)}, which is text. A column of text "
                'can stand alone, or be compared with a level, as in I(area == "city").'
            )
        return np.asarray(value, dtype=float)
    match expression:
        case Operation(np.equal | np.not_equal, (ColumnName(name), str(level))):
            return _is_level(name, read(name), level, expression.function is np.equal)
    operands = [evaluate(each, read) for each in expression.operands]
    with np.errstate(all="ignore"):
        value = np.asarray(expression.function(*operands), dtype=float)
    for operand in operands:  # a comparison would turn a gap into a no
        value = np.where(np.isnan(operand), np.nan, value)
    return value


def _is_level(name: str, column: Values, level: str, wanted: bool) -> Array:
    if not isinstance(column, pd.Categorical):
        raise SettingError(f"{short_repr(name)} holds numbers. Compare it with one, in no quotes.")
    if level not in (levels := list(map(str, column.categories))):
        raise SettingError(
            f"{short_repr(name)} has no level {short_repr(level)}. It has {listed(levels)}."
        )
    return np.where(column.codes < 0, np.nan, (column.codes == levels.index(level)) == wanted)
