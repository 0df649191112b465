"""Say what each term of a fit compares."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd

from samplescope.families.regression.fitted.pilot_fit import TermWords
from samplescope.families.regression.formula.design import Design, Term
from samplescope.families.regression.formula.expression import ColumnName
from samplescope.families.regression.formula.terms import Piece
from samplescope.families.regression.pilot.reading.sample import Sample
from samplescope.settings.words import joined, written

MOST_LISTED = 8


def words_of_terms(sample: Sample) -> dict[str, TermWords]:
    """Return the words for each coefficient and each factor, by name."""
    design, words = sample.design, {}
    for part in design.parts:
        # An interaction is not qualified by its own pieces.
        others = [
            other
            for other in design.parts
            if other.reads >= part.reads and not set(other.pieces) <= set(part.pieces)
        ]
        where = _where(design, part, others)
        comparisons = dict(zip(part.names, _comparisons(design, part), strict=True))
        whole = {part.name: next(iter(comparisons.values())) if part.width == 1 else ""}
        # Nobody takes the coefficient of a square for the whole effect.
        is_partial = where or (others and isinstance(part.pieces[0].expression, ColumnName))
        partners = ", ".join(other.name for other in others) if is_partial else ""
        groups = () if others else _groups(sample, part)
        layout = _layout(sample, part, groups)
        for name, comparison in (comparisons | whole).items():
            qualifier = ", ".join(filter(None, [comparison, where]))
            words[name] = TermWords(qualifier, partners, groups, layout)
    return words


def _layout(sample: Sample, part: Term, groups: Sequence[str]) -> str:
    """Give the shares of a column's groups, or else its unit."""
    piece, *more = part.pieces
    if more or not part.width or not (part.dummies[0] or isinstance(piece.expression, ColumnName)):
        return ""
    values = pd.Series(sample.inputs[name := piece.reads[0]])
    if not (part.dummies[0] or groups):
        return (
            f"The effect is that of a rise of 1 in {name}, whose standard deviation in the pilot "
            f"was {written(values.std())}."
        )
    shares = values.value_counts(normalize=True, sort=False).sort_index()
    if len(shares := shares[shares > 0]) > MOST_LISTED:
        return ""
    each = [
        f"{level if part.dummies[0] else written(float(str(level)))} in {share:.0%}"
        for level, share in shares.items()
    ]
    return f"As in the pilot, {name} is {joined(each)} of rows."


def _groups(sample: Sample, part: Term) -> tuple[str, ...]:
    """Name the two groups that a term compares, if it is a column that takes two values."""
    (piece, *more), dummies = part.pieces, part.dummies[0]
    if more or part.width > 1 or not isinstance(piece.expression, ColumnName):
        return ()
    if dummies:
        return _base(sample.design, piece), dummies[0]
    values = np.unique(sample.inputs[piece.expression.name])
    return tuple(f"{piece.name} = {value:.10g}" for value in values) if len(values) == 2 else ()


def _base(design: Design, piece: Piece) -> str:
    column = piece.reads[0]
    return next(each.levels[0] for each in design.covariates if each.name == column and each.levels)


def _comparisons(design: Design, part: Term) -> list[str]:
    """Say which level each coefficient of a plain factor sets against which."""
    (piece, *more), dummies = part.pieces, part.dummies[0]
    if more or not dummies or (base := _base(design, piece)) in dummies:
        return [""] * part.width
    return [f"{level} against {base}" for level in dummies]


def _where(design: Design, part: Term, others: Sequence[Term]) -> str:
    """Say at which values of its partners in interactions a term's coefficient holds."""
    crossed = (
        zip(other.pieces, other.dummies, strict=True)
        for other in others
        if set(other.pieces) > set(part.pieces)
    )
    values = dict.fromkeys(
        f"{piece.name} is {0 if dummies is None else _base(design, piece)}"
        for piece, dummies in itertools.chain(*crossed)
        if piece not in part.pieces
    )
    return f"where {' and '.join(values)}" if values else ""
