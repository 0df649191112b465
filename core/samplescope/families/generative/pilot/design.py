"""From a table's columns to a matrix of regression terms."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from samplescope.arrays import Array, Mask
from samplescope.settings.validation import short_repr
from samplescope.tables import MAX_LEVELS, Table, TableError

INTERCEPT = "intercept"
MAX_TERMS = 500
MAX_CELLS = 200_000_000


@dataclass(frozen=True)
class Covariate:
    """A column of numbers, or one of levels, the first of which is the base."""

    name: str
    levels: Sequence[str] | None = None

    @property
    def terms(self) -> list[str]:
        """The names of its coefficients, as R gives them."""
        return [self.name] if self.levels is None else [self.name + v for v in self.levels[1:]]

    def values(self, table: Table, rows: Mask) -> Array:
        """Return its terms at some complete rows."""
        if self.levels is None:
            return table.numbers(self.name)[rows, None]
        column = table.categories(self.name).rename_categories(str)
        codes = column.set_categories(list(self.levels)).codes[rows]
        if (codes < 0).any():
            row = int(np.flatnonzero(rows)[codes.argmin()])
            raise TableError(
                f"Column {short_repr(self.name)} has {short_repr(column[row])} "
                f"({table[self.name].where(row)}), a level that the fit never saw. "
                f"It knows {short_repr(list(self.levels))}."
            )
        return np.eye(len(self.levels))[codes, 1:]


@dataclass(frozen=True)
class Design:
    """The covariates of a regression, and whether it has an intercept."""

    covariates: Sequence[Covariate]
    intercept: bool

    @classmethod
    def of(
        cls, table: Table, names: Sequence[str], text: Collection[str], rows: Mask, intercept: bool
    ) -> "Design":
        """Find the levels that the text columns take in these rows."""
        design = cls(
            [_levels(table, n, rows) if n in text else Covariate(n) for n in names], intercept
        )
        terms = design.terms
        if not 0 < len(terms) <= MAX_TERMS or len(terms) * rows.sum() > MAX_CELLS:
            raise TableError(
                f"A fit takes 1 to {MAX_TERMS} terms, and at most {MAX_CELLS:,} rows × terms; this "
                f"one has {len(terms):,} terms and {rows.sum():,} rows. Choose other covariates."
            )
        for term in terms:
            if terms.count(term) > 1:
                raise TableError(f"Two terms would be named {short_repr(term)}. Rename a column.")
        return design

    @property
    def terms(self) -> list[str]:
        """The names of the matrix's columns."""
        return [INTERCEPT] * self.intercept + [t for each in self.covariates for t in each.terms]

    @property
    def spans(self) -> list[slice]:
        """The matrix's columns for each covariate."""
        ends = np.cumsum([self.intercept, *(len(each.terms) for each in self.covariates)])
        return list(map(slice, ends[:-1].tolist(), ends[1:].tolist()))

    @property
    def notes(self) -> list[str]:
        """Which covariates are categorical, and their base levels."""
        roles = ["is its only level, so it was left out", "is its base level"]
        return [
            f"{short_repr(each.name)} is categorical; {short_repr(each.levels[0])} "
            f"{roles[bool(each.terms)]}."
            for each in self.covariates
            if each.levels is not None
        ]

    def matrix(self, table: Table, rows: Mask) -> Array:
        """Return the terms at some complete rows."""
        x = np.ones((int(rows.sum()), len(self.terms)))
        for covariate, span in zip(self.covariates, self.spans, strict=True):
            x[:, span] = covariate.values(table, rows)
        return x

    def complete(self, table: Table) -> Mask:
        """Return the rows that have every covariate."""
        rows = np.ones(len(table), dtype=bool)
        for each in self.covariates:
            rows &= filled(table, each.name, each.levels is not None)
        return rows


def filled(table: Table, name: str, is_text: bool) -> Mask:
    """Return the rows whose cell is not missing."""
    return np.asarray(
        table.categories(name).codes >= 0 if is_text else ~np.isnan(table.numbers(name))
    )


def _levels(table: Table, name: str, rows: Mask) -> Covariate:
    levels = [
        str(level) for level in table.categories(name)[rows].remove_unused_categories().categories
    ]
    if len(levels) > min(MAX_LEVELS, max(10, rows.sum() // 2)):
        raise TableError(
            f"Column {short_repr(name)} is text with {len(levels):,} different values in "
            f"{rows.sum():,} rows, such as {short_repr(levels[0])}: too many for dummies (at most "
            f"{MAX_LEVELS}, and one for two rows). Leave it out of the covariates, or group its "
            "values."
        )
    return Covariate(name, levels)
