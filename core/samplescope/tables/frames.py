"""Read a pandas DataFrame."""

from typing import Any

import numpy as np
import pandas as pd

from samplescope.tables import cells, limits
from samplescope.tables.column import NO_TEXT, Column, ColumnBuilder
from samplescope.tables.errors import TableError
from samplescope.tables.notation import Notation
from samplescope.tables.table import Table


def read_frame(frame: pd.DataFrame, decimal: str | None) -> Table:
    rows, width = frame.shape
    limits.check_rows(rows)
    limits.check_columns(width)
    if frame.empty:
        raise TableError(f"The DataFrame has {rows} rows and {width} columns. Pass one with data.")
    columns = [
        (cells.clean(str(name)) or f"column {j}", _column(series))
        for j, (name, series) in enumerate(frame.items(), start=1)
    ]
    return Table(columns, frame.index.copy(), Notation(decimal))


def _column(series: "pd.Series[Any]") -> Column:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return _categorical_column(series.cat.remove_unused_categories())
    builder = ColumnBuilder()
    if series.dtype.kind in "mM":
        builder.extend(series.astype(str).to_numpy(dtype=object))
    elif isinstance(series.dtype, np.dtype):
        builder.extend(series.to_numpy())
    else:
        builder.extend(series.to_numpy(dtype=object))
    return builder.finish()


def _categorical_column(series: "pd.Series[Any]") -> Column:
    labels = [
        cells.number_label(level) if isinstance(level, float) else cells.clean(str(level))
        for level in series.cat.categories.tolist()
    ]
    # Declared levels are meant, even one called "NA".
    code_of = {label: code for code, label in enumerate(dict.fromkeys(filter(None, labels)))}
    recode = np.array([*(code_of.get(label, NO_TEXT) for label in labels), NO_TEXT], np.intc)
    codes = recode[series.cat.codes.to_numpy()]
    return Column(np.full(len(series), np.nan), codes, tuple(code_of), declared_categorical=True)
