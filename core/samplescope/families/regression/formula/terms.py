"""What a formula says, once it has been read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from samplescope.families.regression.formula.expression import ColumnName, Expression, columns_in


@dataclass(frozen=True)
class Piece:
    """A term, or one of the things that an interaction multiplies."""

    name: str
    expression: Expression
    as_levels: bool = False
    """Whether it is a column in C()."""

    polynomials: tuple[Expression, ...] = ()
    """The columns of a poly(), of which `expression` is the first."""

    @classmethod
    def column(cls, name: str) -> "Piece":
        """Return a column as it stands."""
        return cls(name, ColumnName(name))

    @property
    def reads(self) -> list[str]:
        """The table's columns that it depends on."""
        return list(dict.fromkeys(columns_in(self.expression)))


@dataclass(frozen=True)
class Formula:
    """Terms in R's order, and whatever else a formula names."""

    terms: Sequence[Sequence[Piece]]
    intercept: bool = True
    response: Piece | None = None
    counts: tuple[Expression, ...] = ()
    """The successes and the failures of a cbind()."""

    offset: Piece | None = None
    random: "RandomEffects | None" = None
    bases: Mapping[str, str] = field(default_factory=dict)
    """The base level of each column in a relevel()."""

    @property
    def pieces(self) -> list[Piece]:
        """All that the right side is made of."""
        own = [*(piece for term in self.terms for piece in term), *filter(None, [self.offset])]
        return own + (self.random.formula.pieces if self.random else [])

    @property
    def columns(self) -> list[str]:
        """The columns that those read."""
        return list(dict.fromkeys(name for piece in self.pieces for name in piece.reads))

    @property
    def factors(self) -> list[str]:
        """The columns that are to be levels, even if they hold numbers."""
        in_c = (name for piece in self.pieces if piece.as_levels for name in piece.reads)
        return [*in_c, *self.bases]


@dataclass(frozen=True)
class RandomEffects:
    """The two sides of `(day | subject)`."""

    formula: Formula
    cluster: str
