"""Read a DataFrame, or a file whose columns have types: Parquet, Stata or SPSS."""

import io
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from samplescope.tables import cells, limits
from samplescope.tables.column import Column, column_of_cells
from samplescope.tables.errors import damage_reported
from samplescope.tables.notation import Notation
from samplescope.tables.options import ReadOptions
from samplescope.tables.table import Table

FEW_CODES = 10  # SPSS itself marks as nominal any column of under 24 values, such as ages
_NON_ANSWER = re.compile(
    r"\b(don.?t know|do not know|dk|refus|no answer|no response|missing|not sure|can.?t choose"
    r"|not applicable|not asked|not answered|not stated|prefer not|n/?a\b)"
)


def read_frame(frame: pd.DataFrame, options: ReadOptions, about: Any = None) -> Table:
    """`about` is what pyreadstat says of a Stata or SPSS file."""
    labels, measures = (about.variable_value_labels, about.variable_measure) if about else ({}, {})
    rows = frame.index.copy()
    if rows.nlevels > 1 or not rows.is_unique:  # it then does more than name the rows
        frame = frame.reset_index([n for n in rows.names if n is not None and n not in frame])
    columns = [
        (_name(name, j), _labelled(series, labels.get(name, {}), measures.get(name)))
        for j, (name, series) in enumerate(frame.items(), start=1)
    ]
    notation = Notation.of((column.texts for _, column in columns), options.decimal)
    return Table(columns, rows, notation, options)


def read_parquet(data: bytes, options: ReadOptions, check: limits.SizeCheck) -> Table:
    from pyarrow.parquet import ParquetFile

    with damage_reported("Parquet file"):
        file = ParquetFile(io.BytesIO(data))
        _check(rows := file.metadata.num_rows, file.metadata.num_columns, check)
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        indexes = (file.schema_arrow.pandas_metadata or {}).get("index_columns", ())
        names += [each["name"] for each in indexes if isinstance(each, dict) and each["name"]]
    columns = [(_name(n, j), partial(_stored, data, n)) for j, n in enumerate(names, start=1)]
    return Table(columns, pd.RangeIndex(1, rows + 1), Notation(options.decimal), options)


def _stored(data: bytes, name: str) -> Column:
    from pyarrow.parquet import ParquetFile

    with damage_reported("Parquet file"):
        frame = ParquetFile(io.BytesIO(data)).read([name], use_pandas_metadata=True).to_pandas()
        return _column(frame.iloc[:, 0] if frame.columns.size else frame.reset_index()[name])


def read_labelled(kind: str, data: bytes, options: ReadOptions, check: limits.SizeCheck) -> Table:
    import pyreadstat

    read = {"Stata": pyreadstat.read_dta, "SPSS": pyreadstat.read_sav}[kind]
    with damage_reported(f"{kind} file"):
        about = read(io.BytesIO(data), metadataonly=True, encoding=options.charset)[1]
        _check(about.number_rows or 0, about.number_columns or 0, check)
        frame = read(io.BytesIO(data), encoding=options.charset)[0]
    frame.index += 1
    return read_frame(frame, options, about)


def _check(rows: int, columns: int, check: limits.SizeCheck) -> None:
    check(rows, columns)
    limits.check_cells(rows, columns, limits.MAX_FILE_CELLS)


def _name(name: object, position: int) -> str:
    return cells.clean(str(name)) or f"column {position}"


def _labelled(series: "pd.Series[Any]", labels: Mapping[Any, str], measure: str | None) -> Column:
    """Read codes as levels or as numbers, by their measurement level or else by their labels."""
    if not (labels or (measure == "nominal" and series.dtype.kind == "f")):
        return _column(series)
    codes = pd.Categorical(series)
    names = {c: cells.clean(labels.get(c, str(c).removesuffix(".0"))) for c in codes.categories}
    gaps = {code for code in labels.keys() & names if _is_no_answer(code, names[code].lower())}
    unlabelled, answers = names.keys() - labels, names.keys() - gaps
    are_levels = not unlabelled and (measure != "scale" or len(answers) <= 2)
    if measure == "nominal" or series.dtype.kind not in "fi":
        are_levels = answers != unlabelled or len(answers) <= FEW_CODES
    if unlabelled and not are_levels and series.dtype.kind in "fi":
        # in any language, an 8 with a label beside 1 to 5 is none
        gaps |= {code for code in answers if max(unlabelled) + 2 < code <= 9}
    texts = [name if are_levels or code in gaps else "" for code, name in names.items()]
    column = Column.of_texts(texts, codes.codes, np.array(pd.to_numeric(series, "coerce"), float))
    non_answers = frozenset(names[code] for code in gaps)
    return replace(column, declared_categorical=are_levels, non_answers=non_answers)


def _is_no_answer(code: object, label: str) -> bool:
    """Among the first codes, "no response" or "refused" may well be the outcome."""
    found = _NON_ANSWER.search(label)
    return bool(found) and ("know" in label or code not in range(7))


def _column(series: "pd.Series[Any]") -> Column:
    if isinstance(series.dtype, pd.CategoricalDtype):
        used = pd.Categorical(series).remove_unused_categories()
        levels = [
            cells.number_label(level) if isinstance(level, float) else str(level)
            for level in used.categories.tolist()
        ]
        column = Column.of_texts(levels, used.codes, np.full(len(series), np.nan))
        return replace(column, declared_categorical=True)
    if series.dtype.kind in "mM":
        return column_of_cells(series.astype(str).where(series.notna()).to_numpy(dtype=object))
    return column_of_cells(series.to_numpy(None if isinstance(series.dtype, np.dtype) else object))
