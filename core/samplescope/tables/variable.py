"""What a column means: numbers, censored measurements or levels, and where it has gaps."""

import math
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from samplescope.arrays import Array, Indices
from samplescope.settings.vocabulary import option
from samplescope.settings.words import counted
from samplescope.tables import cells
from samplescope.tables.column import NO_TEXT, Column
from samplescope.tables.errors import TableError, listed, quoted
from samplescope.tables.levels import categorize
from samplescope.tables.missing import (
    code_label,
    far_out_codes,
    holds_code,
    labels_that_look_missing,
)
from samplescope.tables.notation import Notation, could_be_lists, is_ambiguous

_TRUTHS = {"true": 1.0, "false": 0.0, "1": 1.0, "0": 0.0}


class _Number(NamedTuple):
    """A text as a number. `value` is None if it has none, and NaN for a gap or a bare "ND"."""

    value: float | None
    side: int = 0


class Variable:
    """One column, interpreted when it is asked for."""

    def __init__(
        self,
        name: str,
        column: Column,
        notation: Notation,
        row_labels: "pd.Index[Any]",
        na_values: Collection[str],
        not_missing: Collection[str],
        spellings: str,
    ) -> None:
        self.name, self._row_labels, self._spellings = name, row_labels, spellings
        self._mark = column.mark or notation.mark_for(column.texts)
        self._are_lists = notation.reads_as_lists(column.texts)
        self._may_be_lists = not notation.requested and "," not in notation.proven
        self._gaps: dict[str, int] = {}
        self._true_values = {cells.parse_number(text, ".") for text in not_missing}
        self._column = column
        self._drop_codes(na_values)
        asked_for = set(self._gaps)
        self._drop_texts(lambda text: text in column.non_answers and text not in not_missing)
        are_levels = column.declared_categorical or self._are_lists
        self.is_numeric = not are_levels and _is_numeric(self._column)
        """Whether it is meant as numbers, even if `numbers` will object to a few cells."""

        self._unusual_labels = [] if self.is_numeric else labels_that_look_missing(column.texts)
        kept = {*self._unusual_labels, *not_missing}
        is_gap = cells.is_gap_among_numbers if self.is_numeric else cells.is_missing
        if not column.declared_categorical:
            self._drop_texts(lambda text: is_gap(text) and text not in kept)
        self._doubtful_gaps = [t for t in self._gaps if not (self.is_numeric or t in asked_for)]

    def numbers(self) -> Array:
        """Return a new array of the values, with NaN where one is missing."""
        doubt = f"If the column holds levels, use {option('categorical')}."
        self._refuse([number.side != 0 or number.value is None for number in self._numbers], doubt)
        return self.measurements()[0]

    def measurements(self) -> tuple[Array, Indices]:
        """Return the values, and for each −1 if it is "<" that, 1 if ">", and otherwise 0.

        A censored value that does not give its limit, such as "ND", is NaN.
        """
        doubt = "If it is a non-detect, write < and its limit, as in <0.5, and never drop it."
        self._refuse([number.value is None for number in self._numbers], doubt)
        values, sides = self.readable()
        if (infinite := np.isinf(values)).any():
            first = int(infinite.argmax())
            remedy = "but a finite number is needed. Correct it."
            raise self._error(first, str(values[first]), remedy)
        for code, count in self._codes.items():
            cell = {self.name: [code_label(code)]}
            raise self._error(
                int((values == code).argmax()),
                code_label(code),
                f"far from its other values ({count:,} row{'s have' if count > 1 else ' has'} it). "
                f"If that means missing, use {option('na_values', cell)}. If it is a true value, "
                f"use {option('not_missing', cell)}.",
            )
        return values, sides

    def readable(self) -> tuple[Array, Indices]:
        """Return `measurements`, with NaN where that would object to a cell."""
        column = self._column
        if not column.texts:
            return column.values.copy(), np.zeros(len(column.values), np.int8)
        parsed, sides = np.array([*self._numbers, _Number(math.nan)], dtype=float).T
        values = np.where(np.isnan(column.values), parsed[column.codes], column.values)
        return values, sides.astype(np.int8)[column.codes]

    def categories(self) -> pd.Categorical:
        """Return the column as text levels in order, with NaN where a value is missing."""
        return self._levels[0].copy()

    def where(self, i: int) -> str:
        """Name data position `i` as the table's owner sees it."""
        return f"row {self._row_labels[[i]].tolist()[0]}"

    def gaps(self, count: int) -> str:
        """Say what `count` missing cells held, as in "3 empty, 2 '.a'"."""
        written = [f"{rows:,} {quoted(text)}" for text, rows in self._gaps.items()]
        empty = count - sum(self._gaps.values())
        return ", ".join([f"{empty:,} empty", *written] if empty > 0 else written)

    def notes(self, as_levels: bool) -> list[str]:
        """Return what a user of this column should know of how it was read."""
        name, notes = quoted(self.name), list(self._levels[1]) if as_levels else []
        if self._unusual_labels:
            notes.append(
                f"{listed(self._unusual_labels)} is a level of {name}. If it means missing, use "
                f"{option('na_values', self._unusual_labels)}."
            )
        if self._doubtful_gaps:
            notes.append(
                f"{listed(self._doubtful_gaps)} in {name} counts as missing. If it is a level, use "
                f"{option('not_missing', self._doubtful_gaps)}."
            )
        if self._are_lists:
            notes.append(
                f"The commas in {name} divide lists, so each list is a level. If they are decimal "
                f"marks, use {option('decimal', ',')}."
            )
        elif not as_levels and self._may_be_lists and could_be_lists(self._column.texts):
            notes.append(
                f"The commas in {name} are read as decimal marks. If they divide lists, use "
                f"{option('decimal', '.')}."
            )
        padded = (text for text in self._column.texts if re.fullmatch(r"0\d+", text))
        if not as_levels and (code := next(padded, None)):
            notes.append(
                f"Warning: {name} is read as a measurement, but {quoted(code)} looks like a label. "
                f"If it is one, use {option('categorical')}."
            )
        if not as_levels and self._unit:
            notes.append(f"{name} is in {self._unit}: the numbers are read without that sign.")
        if not as_levels and any(map(cells.DURATION.fullmatch, self._column.texts[:1])):
            notes.append(f"The times in {name} are read as seconds.")
        if not as_levels and self._has_trailing_signs:
            notes.append(f"In {name}, numbers written as (5) or 5- are read as negative.")
        return notes + [
            f"Warning: {name} has {code_label(code)} in {counted(count, 'row')}, far from "
            "its other values. If that means missing, use "
            f"{option('na_values', {self.name: [code_label(code)]})}."
            for code, count in (self._codes if as_levels else {}).items()
        ]

    @cached_property
    def _codes(self) -> dict[float, int]:
        """The values such as −999 that may stand for missing, with their counts."""
        if self._column.is_computed or not self.is_numeric:
            return {}
        values, sides = self.readable()
        found = far_out_codes(values[sides == 0])
        return {code: count for code, count in found.items() if code not in self._true_values}

    def _drop_codes(self, na_values: Collection[str]) -> None:
        words = {text.casefold() for text in na_values}
        codes = {code for t in na_values if (code := cells.parse_number(t, ".")) is not None}
        for code in codes:
            if count := int((matches := holds_code(self._column.values, code)).sum()):
                self._gaps[code_label(code)] = count
                self._column = replace(
                    self._column,
                    values=np.where(matches, np.nan, self._column.values),
                    codes=np.where(matches, NO_TEXT, self._column.codes),
                )
        if na_values:
            texts = self._column.texts
            numbers = np.array([self._parse(text) for text in texts], float)
            coded = {texts[i] for code in codes for i in np.flatnonzero(holds_code(numbers, code))}
            self._drop_texts(lambda text: text.casefold() in words or text in coded)

    def _drop_texts(self, is_gap: Callable[[str], bool]) -> None:
        column, kept = self._column, []
        for text, count in zip(column.texts, column.counts.tolist(), strict=True):
            kept.append(count > 0 and not is_gap(text))
            if count and not kept[-1]:
                self._gaps[text] = self._gaps.get(text, 0) + count
        if not all(kept):
            recode = np.append(np.where(kept, np.cumsum(kept) - 1, NO_TEXT), NO_TEXT)
            dropped = (column.codes != NO_TEXT) & (recode[column.codes] == NO_TEXT)
            self._column = replace(
                column,
                values=np.where(dropped, np.nan, column.values),
                codes=recode[column.codes],
                texts=tuple(compress(column.texts, kept)),
            )

    @cached_property
    def _unit(self) -> str:
        """The currency or percent sign that every number but 0 carries, if there is one."""
        units = {
            unit
            for unit, rest in map(cells.split_unit, self._column.texts)
            if unit or (cells.is_numeral(rest) and self._parse(rest) != 0)
        }
        is_throughout = len(units) == 1 and not np.nan_to_num(self._column.values).any()
        return units.pop() if is_throughout else ""

    @cached_property
    def _has_trailing_signs(self) -> bool:
        """Whether every negative number is written as an accountant would."""
        bare = [cells.split_unit(text)[1] for text in self._column.texts]
        has_minus = any(text[:1] in "-−" and cells.is_numeral(text) for text in bare)
        if has_minus or (self._column.values < 0).any():
            return False
        return any(cells.with_minus_first(t) != t and cells.is_numeral(t) for t in bare)

    @cached_property
    def _numbers(self) -> list[_Number]:
        if all(text.casefold() in _TRUTHS for text in self._column.texts):
            return [_Number(_TRUTHS[text.casefold()]) for text in self._column.texts]
        return [self._number(text) for text in self._column.texts]

    def _number(self, text: str) -> _Number:
        if (value := self._parse(text)) is not None and not self._are_lists:
            return _Number(value)
        if cells.is_gap_among_numbers(text):
            return _Number(math.nan)
        side, rest = cells.split_bound(text)
        unit, bare = cells.split_unit(rest)
        if self._are_lists or unit not in ("", self._unit):
            return _Number(None)
        if unit and bare == "-":  # an accountant's 0
            return _Number(0.0)
        if unit or self._has_trailing_signs:
            bare = cells.with_minus_first(bare)
        return _Number(self._parse(bare) if rest else math.nan, side)

    def _parse(self, text: str) -> float | None:
        if self._mark is None and is_ambiguous(text):
            return None
        return cells.parse_number(text, self._mark or ".")

    @cached_property
    def _levels(self) -> tuple[pd.Categorical, list[str]]:
        numbers: list[float | None] = [None] * len(self._column.texts)
        if self.is_numeric:
            numbers = [None if n.side or pd.isna(n.value) else n.value for n in self._numbers]
        return categorize(self.name, self._column, numbers, self._spellings)

    def _refuse(self, is_bad: list[bool], doubt: str) -> None:
        if not any(is_bad):
            return
        column = self._column
        if (bad := np.array([*is_bad, False])[column.codes] & np.isnan(column.values)).any():
            text = column.texts[column.codes[first := int(bad.argmax())]]
            raise self._error(first, text, self._remedy(text, doubt))

    def _remedy(self, text: str, doubt: str) -> str:
        marks = " or ".join(option("decimal", mark) for mark in cells.DECIMAL_MARKS)
        side, rest = cells.split_bound(text)
        unit, bare = cells.split_unit(rest)
        if unit != self._unit:
            return f"but not every number there has a {unit or self._unit}. Write them all alike."
        if self._mark is None and is_ambiguous(bare):
            values = " or ".join(f"{cells.parse_number(bare, m):.12g}" for m in cells.DECIMAL_MARKS)
            return f"which could be {values}. Say which mark is the decimal one: use {marks}."
        if cells.proven_mark(bare) not in (None, self._mark):
            return (
                f"but its decimal mark is taken to be {self._mark!r}. Correct it, or use {marks}."
            )
        if side and (not rest or self._parse(bare) is not None):
            return (
                "a censored value, which only a response may hold. Put a number in its place, "
                f"or leave the column out. {doubt}"
            )
        return (
            f"but a number is needed. Correct the cell. {doubt} If it means missing, use "
            f"{option('na_values', [text[:60]])}."
        )

    def _error(self, i: int, text: str, remedy: str) -> TableError:
        place = self.where(i)
        return TableError(f"Column {quoted(self.name)} has {quoted(text)} in {place}, {remedy}")


def _is_numeric(column: Column) -> bool:
    if not column.texts:
        return True
    plain = column.values[~np.isnan(column.values)]
    is_numeral = np.fromiter(map(cells.is_numeral, column.texts), bool)
    is_word = ~is_numeral
    is_word[is_word] = [not cells.is_placeholder(t) for t in compress(column.texts, is_word)]
    words = list(compress(column.texts, is_word))
    numerals = len(plain) + int(column.counts[is_numeral].sum())
    if all(word.casefold() in _TRUTHS for word in words):
        return bool(words or numerals) or all(map(cells.is_missing, column.texts))
    if numerals <= (word_rows := int(column.counts[is_word].sum())):
        return False
    # Labels such as 0, 0, "low", "high" are no more varied than their words; measurements are.
    return bool(len(np.unique(plain)) + is_numeral.sum() > len(words) or numerals >= 9 * word_rows)
