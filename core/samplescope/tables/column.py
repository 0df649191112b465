"""A column as it arrived: numbers where they were plain, text for the rest."""

from array import array
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from samplescope.arrays import Array, Indices
from samplescope.tables import cells

NO_TEXT = -1
_LARGEST_EXACT_INTEGER = 2**53


@dataclass(frozen=True, eq=False)
class Column:
    """Row i holds `texts[codes[i]]`, or else `values[i]`, which is NaN for a missing cell."""

    values: Array
    codes: Indices
    texts: tuple[str, ...] = ()
    declared_categorical: bool = False

    @cached_property
    def counts(self) -> Indices:
        """How many rows hold each text."""
        return np.bincount(self.codes[self.codes != NO_TEXT], minlength=len(self.texts))

    @cached_property
    def is_boolean(self) -> bool:
        return all(text.casefold() in ("true", "false") for text in self.texts)

    @cached_property
    def is_numeric(self) -> bool:
        if self.declared_categorical:
            return False
        if self.is_boolean:
            return True
        is_numeral = np.fromiter(map(cells.is_numeral, self.texts), bool)
        is_gap = np.fromiter(map(cells.is_gap_among_numbers, self.texts), bool)
        is_word = ~is_numeral & ~is_gap
        plain = self.values[~np.isnan(self.values)]
        numerals = len(plain) + int(self.counts[is_numeral].sum())
        words = int(self.counts[is_word].sum())
        if numerals <= words:
            return False
        # Labels such as 0, 0, "low", "high" are no more varied than their words; measurements are.
        more_varied = len(np.unique(plain)) + is_numeral.sum() > is_word.sum()
        return bool(more_varied or numerals >= 9 * words)

    @property
    def is_empty(self) -> bool:
        return not self.texts and bool(np.isnan(self.values).all())

    @property
    def could_name_rows(self) -> bool:
        """Whether every row has its own label or whole number."""
        whole = self.values[self.values == np.round(self.values)]
        labels = sum(cells.proven_mark(text) is None for text in self.texts)
        return len(np.unique(whole)) + labels == len(self.values)


class ColumnBuilder:
    """Gathers a column block by block, in buffers that grow without a second copy."""

    def __init__(self) -> None:
        self._values = array("d")
        self._codes = array("i")
        self._code_of: dict[str, int] = {}

    def extend(self, block: NDArray[Any]) -> None:
        if block.dtype.kind in "iu" and (np.abs(block.astype(float)) >= 1e15).any():
            block = block.astype(object)
        if block.dtype.kind in "biuf":
            self._values.frombytes(block.astype(np.float64).tobytes())
            return
        positions, distinct = _factorize(block)
        values = np.full(len(distinct) + 1, np.nan)
        codes = np.full(len(distinct) + 1, NO_TEXT, dtype=np.intc)
        for i, cell in enumerate(distinct):
            if _is_number(cell):
                values[i] = cell
            elif not cells.is_missing(text := cells.clean(_as_text(cell))):
                codes[i] = self._code_of.setdefault(text, len(self._code_of))
        self._pad_codes()
        self._values.frombytes(values[positions].tobytes())
        self._codes.frombytes(codes[positions].tobytes())

    def finish(self) -> Column:
        values = np.frombuffer(self._values, dtype=np.float64)
        if not self._code_of:
            return Column(values, np.broadcast_to(np.int8(NO_TEXT), len(values)))
        self._pad_codes()
        return Column(values, np.frombuffer(self._codes, dtype=np.intc), tuple(self._code_of))

    def _pad_codes(self) -> None:
        self._codes.extend(array("i", [NO_TEXT]) * (len(self._values) - len(self._codes)))


def _factorize(block: NDArray[Any]) -> tuple[Indices, NDArray[Any]]:
    try:
        return pd.factorize(block)
    except TypeError:  # Cells that hold lists or the like cannot be hashed.
        return np.where(pd.isna(block), NO_TEXT, np.arange(len(block))), block


def _is_number(cell: Any) -> bool:
    if isinstance(cell, str):
        return False
    if isinstance(cell, int):
        return abs(cell) <= _LARGEST_EXACT_INTEGER
    return isinstance(cell, Real | Decimal | np.bool_)


def _as_text(cell: object) -> str:
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
