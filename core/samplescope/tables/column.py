"""A column as it arrived: numbers where they were plain, text for the rest."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from samplescope.arrays import Array, Indices
from samplescope.tables import cells, limits
from samplescope.tables.notation import Notation

NO_TEXT = -1
_LARGEST_EXACT_INTEGER = 2**53
_SAMPLED_ROWS = 1000
_WHOLE = r"^ *-?\d{1,15} *$"
_DECIMAL = r"^ *-?(\d{1,15}(\.\d*)?|\.\d+)([eE][+-]?\d+)? *$"


@dataclass(frozen=True, eq=False)
class Column:
    """Row i holds `texts[codes[i]]`, or else `values[i]`, which is NaN for an empty cell."""

    values: Array
    codes: Indices
    texts: tuple[str, ...] = ()
    declared_categorical: bool = False
    """If so, a row may have both: a label, and the number that a statistics package gave it."""

    non_answers: frozenset[str] = frozenset()
    """The texts that such a package gives to codes like 9 for "Don't know"."""

    mark: str | None = None
    """The decimal mark with which `values` were read, if they came from text."""

    is_computed: bool = False
    """If so, no number in it is a code for missing."""

    @classmethod
    def of_numbers(cls, values: Array) -> "Column":
        return cls(values, np.broadcast_to(np.int8(NO_TEXT), len(values)))

    @classmethod
    def of_texts(cls, texts: Sequence[str], codes: NDArray[Any], values: Array) -> "Column":
        """Clean the texts, which may make two of them one, or leave one empty."""
        cleaned = list(map(cells.clean, texts))
        code_of = {text: code for code, text in enumerate(dict.fromkeys(filter(None, cleaned)))}
        if not code_of:
            return cls.of_numbers(values)
        recode = np.array([*(code_of.get(text, NO_TEXT) for text in cleaned), NO_TEXT], np.intc)
        return cls(values, recode[codes], tuple(code_of))

    @cached_property
    def counts(self) -> Indices:
        """How many rows hold each text."""
        return np.bincount(self.codes[self.codes != NO_TEXT], minlength=len(self.texts))

    @property
    def is_empty(self) -> bool:
        return all(map(cells.is_missing, self.texts)) and bool(np.isnan(self.values).all())

    @property
    def could_name_rows(self) -> bool:
        """Whether every row has its own label or whole number."""
        whole = self.values[self.values == np.round(self.values)]
        labels = sum(cells.proven_mark(text) is None for text in self.texts)
        return len(np.unique(whole)) + labels == len(self.values)


def sample_of(text: pa.ChunkedArray) -> list[str]:
    """Return the different cells of some rows from all over a column: enough to tell labels."""
    step = max(len(text) // _SAMPLED_ROWS, 1)
    spread = pa.chunked_array([chunk[::step] for chunk in text.chunks], text.type)
    return list(map(cells.clean, spread.unique()[: 2 * limits.MAX_LEVELS].to_pylist()))


def column_of_text(text: pa.ChunkedArray, sample: list[str], notation: Notation) -> Column:
    """Read a file's column. One that could be labels stays text, so that 0117 is not 117."""
    mark, values = None, np.broadcast_to(np.nan, len(text))
    if len(sample) == 2 * limits.MAX_LEVELS:
        mark = notation.mark_for(sample)
        values = _plain_numbers(text, sample, mark)
        if not (others := np.isnan(values)).any():
            return Column.of_numbers(values)
        text = pc.if_else(others, text, "")
    encoded = text.combine_chunks().dictionary_encode()
    column = Column.of_texts(encoded.dictionary.to_pylist(), encoded.indices.to_numpy(), values)
    return replace(column, mark=mark)


def _plain_numbers(text: pa.ChunkedArray, sample: list[str], mark: str | None) -> Array:
    """Read the cells that can mean only one number, and leave NaN for the others."""
    if mark == ",":
        text = pc.replace_substring(pc.replace_substring(text, ".", "!"), ",", ".")
    pattern = _DECIMAL if mark else _WHOLE
    if all(re.match(pattern, cell.replace(mark or ".", ".")) for cell in sample):
        with contextlib.suppress(pa.ArrowInvalid):  # several times as fast, if it works
            return _as_array(text, pa.float64() if mark else pa.int64())
    plain = pc.if_else(pc.match_substring_regex(text, pattern), text, None)
    return _as_array(pc.ascii_trim_whitespace(plain), pa.float64())


def _as_array(text: pa.ChunkedArray, kind: pa.DataType) -> Array:
    # In NumPy's memory, since Arrow's is not given back when the table is dropped.
    return np.concatenate([np.asarray(chunk.cast(kind)) for chunk in text.chunks], dtype=float)


def column_of_cells(given: NDArray[Any]) -> Column:
    """Read a column whose cells have types of their own, as in a DataFrame or a workbook."""
    if given.dtype.kind in "iu" and (np.abs(given.astype(float)) >= 1e15).any():
        given = given.astype(object)
    if given.dtype.kind in "biuf":
        return Column.of_numbers(given.astype(np.float64))
    try:
        codes, distinct = pd.factorize(given)
    except TypeError:  # Cells that hold lists or the like cannot be hashed.
        codes, distinct = np.where(pd.isna(given), NO_TEXT, np.arange(len(given))), given
    values = np.array([*(cell if _is_number(cell) else np.nan for cell in distinct), np.nan], float)
    texts = ["" if _is_number(cell) else _as_text(cell) for cell in distinct]
    return Column.of_texts(texts, codes, values[codes])


def _is_number(cell: Any) -> bool:
    if isinstance(cell, str):
        return False
    if isinstance(cell, int):
        return abs(cell) <= _LARGEST_EXACT_INTEGER
    return isinstance(cell, float | Real | Decimal | np.bool_)


def _as_text(cell: object) -> str:
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
