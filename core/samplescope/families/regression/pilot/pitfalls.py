"""Find in a fit's terms and rows what could mislead a plan."""

import itertools
from collections.abc import Sequence

import pandas as pd

from samplescope.families.regression.pilot.design import Design, Term
from samplescope.families.regression.pilot.expression import Column, columns_in
from samplescope.families.regression.pilot.formula import Piece
from samplescope.families.regression.pilot.sample import Sample
from samplescope.families.regression.pitfalls import Pitfalls


def pitfalls_of(sample: Sample, dispersion: float) -> Pitfalls:
    """Return the pitfalls of a sample's fit."""
    design = sample.design
    qualifiers: dict[str, str] = {}
    partners: dict[str, str] = {}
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
        is_partial = where or (others and isinstance(part.pieces[0].expression, Column))
        for name, comparison in (comparisons | whole).items():
            qualifiers[name] = ", ".join(filter(None, [comparison, where]))
            partners |= {name: ", ".join(other.name for other in others)} if is_partial else {}
    return Pitfalls(qualifiers, partners, _rarest(sample), dispersion)


def _base(design: Design, piece: Piece) -> str:
    column = next(columns_in(piece.expression))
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


def _rarest(sample: Sample) -> tuple[str, int, int]:
    levels = (
        (f"{name} = {level}", int(rows), len(sample.x))
        for name, values in sample.inputs.items()
        if isinstance(values, pd.Categorical)
        for level, rows in values.value_counts().items()
    )
    return min(levels, key=lambda level: level[1], default=Pitfalls.rarest)
