"""Read a DataFrame, or a file whose columns have types: Parquet, Stata or SPSS."""

import io
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from samplescope.tables import cells, limits
from samplescope.tables.column import Column, column_of_cells
from samplescope.tables.errors import TableError, damage_reported
from samplescope.tables.notation import Notation
from samplescope.tables.options import ReadOptions
from samplescope.tables.table import Table

Labels = Mapping[Any, str]
"""What a statistics package calls each of a column's codes."""


def read_frame(
    frame: pd.DataFrame, options: ReadOptions, labels: Mapping[Any, Labels] | None = None
) -> Table:
    if frame.empty:
        rows, width = frame.shape
        raise TableError(f"The table has {rows} rows and {width} columns. Give one with data.")
    columns = [
        (cells.clean(str(name)) or f"column {j}", _column(series, (labels or {}).get(name, {})))
        for j, (name, series) in enumerate(frame.items(), start=1)
    ]
    notation = Notation.of((column.texts for _, column in columns), options.decimal)
    return Table(columns, frame.index.copy(), notation, options)


def read_parquet(data: bytes, options: ReadOptions, check: limits.SizeCheck) -> Table:
    from pyarrow.parquet import ParquetFile

    with damage_reported("Parquet file"):
        file = ParquetFile(io.BytesIO(data))
        _check(file.metadata.num_rows, file.metadata.num_columns, check)
        return read_frame(file.read().to_pandas(), options)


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
    return read_frame(frame, options, about.variable_value_labels)


def _check(rows: int, columns: int, check: limits.SizeCheck) -> None:
    check(rows, columns)
    limits.check_cells(rows, columns, limits.MAX_FILE_CELLS)


def _column(series: "pd.Series[Any]", labels: Labels) -> Column:
    # A column with labels for only some codes, such as 99 for "refused", is a measurement.
    if labels and series.dropna().isin(labels).all():
        codes = pd.Categorical(series)
        numbers = pd.to_numeric(series, errors="coerce").to_numpy(float)
        return _declared([labels[code] for code in codes.categories], codes, numbers)
    if isinstance(series.dtype, pd.CategoricalDtype):
        used = pd.Categorical(series).remove_unused_categories()
        levels = [
            cells.number_label(level) if isinstance(level, float) else str(level)
            for level in used.categories.tolist()
        ]
        return _declared(levels, used, np.full(len(series), np.nan))
    if series.dtype.kind in "mM":
        return column_of_cells(series.astype(str).where(series.notna()).to_numpy(dtype=object))
    return column_of_cells(series.to_numpy(None if isinstance(series.dtype, np.dtype) else object))


def _declared(levels: list[str], column: pd.Categorical, numbers: Any) -> Column:
    return replace(Column.of_texts(levels, column.codes, numbers), declared_categorical=True)
