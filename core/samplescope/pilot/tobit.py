"""Fit a response that piles up at a limit."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from samplescope.errors import SettingError
from samplescope.experiments.blas import one_blas_thread
from samplescope.experiments.validation import number
from samplescope.pilot.estimation import estimate
from samplescope.pilot.result import Fit
from samplescope.pilot.sample import Sample
from samplescope.tables import read_table


def fit(
    table: Any,
    response: str | Sequence[str],
    covariates: str | Sequence[str] | None = None,
    lower: float | Sequence[float | None] | None = 0,
    upper: float | None = None,
    *,
    intercept: bool = True,
    robust: bool = False,
    categorical: str | Sequence[str] = (),
    decimal: str | None = None,
    sheet: str | None = None,
) -> Fit:
    """Fit a censored normal regression (Tobit) by maximum likelihood.

    Args:
        table: A DataFrame, or the path of a CSV, TSV, gzip or xlsx file.
        response: One column, or several whose noise may be correlated.
        covariates: By default, every other column. Text columns become dummies.
        lower: The value that stands for "this or less": one, one for each response, or None.
        upper: For one response, the value that stands for "this or more".
        intercept: Whether to fit a constant.
        robust: Give sandwich standard errors in place of classical ones.
        categorical: Columns of numbers to turn into dummies as well.
        decimal: The file's decimal mark, where it is ambiguous.
        sheet: The workbook's sheet.
    """
    responses = _names(response)
    lowers = (
        list(lower) if isinstance(lower, list | tuple | np.ndarray) else [lower] * len(responses)
    )
    if len(lowers) != len(responses):
        raise SettingError(f"Give one lower limit, or {len(responses)}; got {len(lowers)}.")
    low = np.array([_limit("lower", each, -math.inf) for each in lowers])
    high = _limit("upper", upper, math.inf)
    if high < math.inf and len(responses) > 1:
        raise SettingError("An upper limit works with one response. Fit them one at a time.")
    if (low >= high).any():
        raise SettingError(f"upper must be above the lower limit {low[0]:g}; got {high:g}.")
    chosen = None if covariates is None else _names(covariates)
    sample = Sample.of(
        read_table(table, decimal=decimal, sheet=sheet),
        responses,
        chosen,
        _names(categorical),
        bool(intercept),
        low,
        high,
    )
    with one_blas_thread():
        return Fit(sample, estimate(sample, robust), robust)


def _names(columns: Any) -> list[str]:
    return [str(columns)] if np.isscalar(columns) else [str(name) for name in columns]


def _limit(name: str, value: Any, absent: float) -> float:
    return absent if value is None or value == absent else number(name, value)
