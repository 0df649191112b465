"""Turn a column into categories."""

import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from samplescope.tables import cells
from samplescope.tables.column import NO_TEXT, Column


def categorize(column: Column, text_values: list[float | None]) -> pd.Categorical:
    """`text_values` holds the number that each text stands for: NaN for a gap, None for a word."""
    plain_codes, plain_values = pd.factorize(column.values)
    spellings = _commonest_spellings(column)
    keys: list[float | str] = [
        spellings[_loosely(text)] if value is None or cells.is_long_identifier(text) else value
        for text, value in zip(column.texts, text_values, strict=True)
    ]
    keys += plain_values.tolist()
    levels = list(dict.fromkeys(key for key in keys if not pd.isna(key)))
    if not column.declared_categorical:
        levels.sort(key=_numbers_then_words)
    # A number and a text can share a label, and are then one level.
    position: dict[str, int] = {}
    code_of = {level: position.setdefault(_label(level), len(position)) for level in levels}
    recode = np.array([*(code_of.get(key, NO_TEXT) for key in keys), NO_TEXT])
    from_values = np.where(plain_codes == NO_TEXT, NO_TEXT, plain_codes + len(column.texts))
    codes = recode[np.where(column.codes == NO_TEXT, from_values, column.codes)]
    labels: pd.Index[Any] = pd.Index(list(position))
    return pd.Categorical.from_codes(codes, categories=labels)


def _commonest_spellings(column: Column) -> dict[str, str]:
    by_frequency = sorted(zip((-column.counts).tolist(), column.texts, strict=True), reverse=True)
    return {_loosely(text): text for _, text in by_frequency}


def _loosely(text: str) -> str:
    """Return a level without its case, its letters' width or a closing full stop."""
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def _numbers_then_words(level: float | str) -> tuple[bool, float, str]:
    return (False, level, "") if isinstance(level, float) else (True, 0.0, level.casefold())


def _label(level: float | str) -> str:
    return cells.number_label(level) if isinstance(level, float) else level
