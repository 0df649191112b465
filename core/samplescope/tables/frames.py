"""Read a DataFrame, or a file whose columns have types: Parquet, Stata or SPSS."""

import io
import re
from collections.abc import Callable, Mapping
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
    r"(do ?n.?t|do not|does ?n.?t|does not) know|dk|refus(ed|al)|no (answer|response)|missing"
    r"|not (applicable|asked|answered|stated)|n/?a|(prefer not|declined) to (say|answer)"
)


def read_frame(frame: pd.DataFrame, options: ReadOptions, about: Any = None) -> Table:
    """`about` is what pyreadstat says of a Stata or SPSS file."""
    labels, measures = (about.variable_value_labels, about.variable_measure) if about else ({}, {})
    columns = [
        (_name(name, j), _labelled(series, labels.get(name, {}), measures.get(name)))
        for j, (name, series) in enumerate(frame.items(), start=1)
    ]
    notation = Notation.of((column.texts for _, column in columns), options.decimal)
    return Table(columns, frame.index.copy(), notation, options)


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


def read_stata(data: bytes, options: ReadOptions, check: limits.SizeCheck) -> Table:
    import pyreadstat

    with damage_reported("Stata file"):
        return _read_labelled(pyreadstat.read_dta, data, options, check)


def read_spss(data: bytes, options: ReadOptions, check: limits.SizeCheck) -> Table:
    import pyreadstat

    with damage_reported("SPSS file"):
        return _read_labelled(pyreadstat.read_sav, data, options, check)


def _read_labelled(
    read: Callable[..., Any], data: bytes, options: ReadOptions, check: limits.SizeCheck
) -> Table:
    about = read(io.BytesIO(data), metadataonly=True, encoding=options.charset)[1]
    _check(about.number_rows or 0, about.number_columns, check)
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
    is_coded = series.dtype.kind in "fi" and (labels or measure == "nominal")
    if not (is_coded or (labels and series.dropna().isin(labels).all())):
        return _column(series)
    codes = pd.Categorical(series)
    names = [
        cells.clean(labels.get(code, f"{code}".removesuffix(".0"))) for code in codes.categories
    ]
    non_answers = frozenset(
        name for name in names if all(map(_NON_ANSWER.fullmatch, re.split(" ?[/,] ", name.lower())))
    )
    are_labelled = codes.categories.isin(labels)
    answers = [
        each for each, name in zip(are_labelled, names, strict=True) if name not in non_answers
    ]
    if measure == "nominal":
        are_levels = any(answers) or len(answers) <= FEW_CODES
    else:
        are_levels = all(answers) and (measure != "scale" or len(answers) <= 2)
    texts = [name if are_levels or name in non_answers else "" for name in names]
    column = Column.of_texts(
        texts, codes.codes, pd.to_numeric(series, errors="coerce").to_numpy(float)
    )
    return replace(column, declared_categorical=are_levels, non_answers=non_answers)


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
