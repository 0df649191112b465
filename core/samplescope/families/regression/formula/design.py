"""From a table's columns to a matrix of regression terms."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from samplescope.arrays import Array, Mask
from samplescope.families.regression.formula.expression import ColumnName, Read, Values, evaluate
from samplescope.families.regression.formula.terms import Formula, Piece
from samplescope.settings.validation import short_repr
from samplescope.tables import MAX_LEVELS, Table, TableError
from samplescope.tables.errors import listed

INTERCEPT = "intercept"
MAX_TERMS = 500
MAX_CELLS = 200_000_000


@dataclass(frozen=True)
class Covariate:
    """A column of numbers, or one of levels, the first of which is the base."""

    name: str
    levels: Sequence[str] | None = None

    def values(self, table: Table, rows: Mask) -> Values:
        """Return it at some complete rows."""
        if self.levels is None:
            return table.numbers(self.name)[rows]
        column = table.categories(self.name).rename_categories(str)
        known: pd.Categorical = column.set_categories(list(self.levels))[rows]
        if (known.codes < 0).any():
            row = int(np.flatnonzero(rows)[known.codes.argmin()])
            raise TableError(
                f"Column {short_repr(self.name)} has {short_repr(column[row])} "
                f"({table[self.name].where(row)}), a level that the fit never saw. "
                f"It knows {short_repr(list(self.levels))}."
            )
        return known


@dataclass(frozen=True)
class Term:
    """A piece of the formula, or a product of several. A factor makes it several columns."""

    pieces: Sequence[Piece]
    dummies: Sequence[Sequence[str] | None]
    """For each piece, the levels that have a dummy, or None if it is a number."""

    @property
    def name(self) -> str:
        return ":".join(piece.name for piece in self.pieces)

    @property
    def reads(self) -> set[str]:
        """The table's columns that it depends on."""
        return {name for piece in self.pieces for name in piece.reads}

    @property
    def width(self) -> int:
        return math.prod(map(len, self._suffixes))

    @property
    def names(self) -> list[str]:
        """The names of its coefficients, as R gives them."""
        parts = [
            [piece.name + suffix for suffix in suffixes]
            for piece, suffixes in zip(self.pieces, self._suffixes, strict=True)
        ]
        return [":".join(reversed(each)) for each in itertools.product(*reversed(parts))]

    @property
    def _suffixes(self) -> list[Sequence[str]]:
        """For each piece, what follows its name in that of each of its columns."""
        degrees = ([str(i + 1) for i in range(len(each.polynomials))] for each in self.pieces)
        each = zip(self.dummies, degrees, strict=True)
        return [(powers or [""]) if levels is None else levels for levels, powers in each]

    def values(self, read: Read) -> Array:
        """Return its columns."""
        product, *others = map(_columns, self.pieces, self.dummies, itertools.repeat(read))
        for other in others:
            with np.errstate(all="ignore"):
                product = (other[:, :, None] * product[:, None, :]).reshape(len(other), -1)
        return product


def _columns(piece: Piece, dummies: Sequence[str] | None, read: Read) -> Array:
    if dummies is None:
        return np.column_stack([evaluate(e, read) for e in piece.polynomials or [piece.expression]])
    column = read(piece.reads[0])
    assert isinstance(column, pd.Categorical)
    count = len(column.categories)
    return np.eye(count)[column.codes, count - len(dummies) :]


@dataclass(frozen=True)
class Design:
    """The columns that a regression reads, the terms that it makes of them, and its intercept."""

    covariates: Sequence[Covariate]
    parts: Sequence[Term]
    intercept: bool
    offset: Piece | None = None

    @classmethod
    def of(
        cls, table: Table, formula: Formula, text: Collection[str], rows: Mask, as_in_r: bool
    ) -> "Design":
        """Find the levels that the text columns take in these rows, and give them dummies.

        With `as_in_r`, a model with no intercept has a dummy for every level of its first factor.
        """
        found = {
            name: _levels(table, name, rows, formula.bases.get(name))
            if name in text
            else Covariate(name)
            for name in formula.columns
        }
        parts: list[Term] = []
        has_constant = formula.intercept or not as_in_r
        for pieces in formula.terms:
            dummies = []
            for piece in pieces:
                column = piece.expression
                levels = found[column.name].levels if isinstance(column, ColumnName) else None
                # A base level needs no dummy if an earlier term stands in for it.
                rest = set(pieces) - {piece}
                covered = any(rest <= set(t.pieces) for t in parts) if rest else has_constant
                dummies.append(levels[1:] if levels and covered else levels)
                has_constant |= levels is not None and not rest
            parts.append(Term(pieces, dummies))
        width = formula.intercept + sum(part.width for part in parts)
        if not 0 < width <= MAX_TERMS or width * rows.sum() > MAX_CELLS:
            raise TableError(
                f"A fit takes 1 to {MAX_TERMS} terms, and at most {MAX_CELLS:,} rows × terms; this "
                f"one has {width:,} terms and {rows.sum():,} rows. Choose other covariates."
            )
        design = cls(list(found.values()), parts, formula.intercept, formula.offset)
        for term, count in Counter(design.terms).items():
            if count > 1:
                raise TableError(f"Two terms would be named {short_repr(term)}. Rename a column.")
        return design

    @cached_property
    def terms(self) -> list[str]:
        """The names of the matrix's columns."""
        names = [name for each in self.parts for name in each.names]
        return [INTERCEPT, *names] if self.intercept else names

    @cached_property
    def spans(self) -> list[slice]:
        """The matrix's columns for each part."""
        ends = np.cumsum([self.intercept, *(each.width for each in self.parts)])
        return list(map(slice, ends[:-1].tolist(), ends[1:].tolist()))

    @property
    def plain(self) -> dict[str, int]:
        """For each column of numbers that is a term as it stands, its place in the matrix."""
        return {
            part.name: span.start
            for part, span in zip(self.parts, self.spans, strict=True)
            if list(part.dummies) == [None] and isinstance(part.pieces[0].expression, ColumnName)
        }

    @property
    def notes(self) -> list[str]:
        """Which covariates are categorical, and their base levels."""
        return [
            f"{short_repr(each.name)} is categorical; {short_repr(each.levels[0])} is its "
            f"{'base level' if len(each.levels) > 1 else 'only level, so it was left out'}."
            for each in self.covariates
            if each.levels is not None
        ]

    def matrix(self, table: Table, rows: Mask) -> Array:
        """Return the terms at some complete rows."""
        x = np.ones((int(rows.sum()), len(self.terms)))
        for part, span in zip(self.parts, self.spans, strict=True):
            x[:, span] = self._values(part, table, rows)
        return x

    def offsets(self, table: Table, rows: Mask) -> Array:
        """Return the offset at some complete rows."""
        assert self.offset is not None
        return self._values(Term([self.offset], [None]), table, rows).ravel()

    def _values(self, part: Term, table: Table, rows: Mask) -> Array:
        covariates = {each.name: each for each in self.covariates}
        block = part.values(lambda name: covariates[name].values(table, rows))
        bad = np.asarray(~np.isfinite(block).all(axis=1))
        check_finite(part.name, bad, table, rows, part.reads)
        return block

    def complete(self, table: Table) -> Mask:
        """Return the rows that have every covariate."""
        rows = np.ones(len(table), dtype=bool)
        for each in self.covariates:
            rows &= filled(table, each.name, each.levels is not None)
        return rows


def check_finite(name: str, bad: Mask, table: Table, rows: Mask, reads: Collection[str]) -> None:
    """Refuse a term that has no value in some of these rows, as the log of 0 has none."""
    if bad.any():
        row = int(np.flatnonzero(rows)[bad.argmax()])
        cells = (
            f"{n} is {table[n].readable()[0][row]:.10g}"
            for n in sorted(reads)
            if table.is_numeric(n)
        )
        raise TableError(
            f"{name} has no finite value in {bad.sum():,} of the rows, such as "
            f"{table[min(reads)].where(row)}, where {' and '.join(cells)}. Change the formula: "
            "log(x + 1), say, has a value at 0."
        )


def filled(table: Table, name: str, is_text: bool) -> Mask:
    """Return the rows whose cell is not missing."""
    return np.asarray(pd.notna(table.categories(name) if is_text else table.numbers(name)))


def _levels(table: Table, name: str, rows: Mask, base: str | None) -> Covariate:
    levels = list(map(str, table.categories(name)[rows].remove_unused_categories().categories))
    if len(levels) > min(MAX_LEVELS, max(10, rows.sum() // 2)):
        raise TableError(
            f"Column {short_repr(name)} has {len(levels):,} different levels in "
            f"{rows.sum():,} rows, such as {short_repr(levels[0])}: too many for dummies (at most "
            f"{MAX_LEVELS}, and one for two rows). Leave it out of the covariates, or group its "
            "values."
        )
    if base is not None and base not in levels:
        raise TableError(
            f"{short_repr(name)} has no level {short_repr(base)} to be its base. It has "
            f"{listed(levels)}."
        )
    return Covariate(name, sorted(levels, key=lambda level: level != base))
