"""Fit a regression to a table."""

import inspect
import math
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from samplescope.errors import SettingError
from samplescope.families.regression.formula.design import MAX_TERMS
from samplescope.families.regression.models import model_named
from samplescope.families.regression.pilot.estimation import estimate
from samplescope.families.regression.pilot.fit import Fit
from samplescope.families.regression.pilot.joint_estimation import estimate_jointly
from samplescope.families.regression.pilot.reading.censoring import AUTO, Limit, Limits
from samplescope.families.regression.pilot.reading.request import Request
from samplescope.families.regression.pilot.reading.sample import Sample
from samplescope.numerics.blas import one_blas_thread
from samplescope.settings.validation import number
from samplescope.settings.vocabulary import option
from samplescope.tables import Cells, ReadOptions, TableError, read_table


def fit(
    table: Any,
    response: str | Sequence[str] | None = None,
    covariates: str | Sequence[str] | None = None,
    lower: Limit | Sequence[Limit | None] | None = AUTO,
    upper: Limit | None = AUTO,
    *,
    model: str | None = None,
    formula: str | None = None,
    cluster: str | None = AUTO,
    censored: str | Sequence[str | None] | None = None,
    intercept: bool = True,
    robust: bool = False,
    categorical: str | Sequence[str] = (),
    decimal: str | None = None,
    sheet: str | None = None,
    charset: str | None = None,
    na_values: Cells | None = None,
    not_missing: Cells | None = None,
    spellings: str = "auto",
) -> Fit:
    """Fit a regression to a table. Unless a model is named, it follows the response.

    Parameters
    ----------
    table
        A DataFrame, or the path of a text table, workbook, Parquet, Stata or SPSS file.
    response
        The column to explain. Tobit also takes several, whose noise may be correlated. There a
        cell such as `<0.05` or `>10` is censored at that limit, and `ND` at `lower`.
    covariates
        By default, every other column but the IDs. Text columns become dummies.
    lower
        The value that stands for "this or less", the name of a column with each row's own, or None
        for no limit. Giving it means Tobit. By default it is where the rows pile up at their
        least. With several responses, one for all or one for each.
    upper
        For one response, the same for "this or more".
    model
        "linear" for a measurement, "tobit" for one that piles up at a limit, "logistic" or
        "probit" for yes or no, and "negative_binomial" or "poisson" for a count.
    formula
        The response and the covariates in R's notation, with any squares, logs, interactions and
        factors: `"y ~ x + I(x^2) + log(z) + x:group + C(site)"`. A term such as `(1 | subject)`
        makes a linear mixed model. It is never run as code.
    cluster
        The column whose equal values mark rows that belong together, as a subject's visits or a
        school's pupils do. By default it is one that is named as an ID and repeats. With None,
        rows are independent.
    censored
        A column that flags the rows whose value is only a limit: 1 or `<` for "this or less", `>`
        for "this or more". With several responses, one column for each.
    intercept
        Whether to fit a constant.
    robust
        Give sandwich standard errors in place of classical ones.
    categorical
        Columns of numbers to turn into dummies as well.
    decimal
        The decimal mark, "." or ",", for numbers such as 1,234 that could be either.
    sheet
        The workbook's sheet. By default, the first that holds a table.
    charset
        The file's character set, such as "cp1251", unless it is UTF-8, UTF-16 or Windows-1252.
    na_values
        Further cells that mean missing, as in `[-999]`, or `{"age": [99]}` for one column.
    not_missing
        Cells such as "NA", "-" or −999 that are true values, given in the same way.
    spellings
        Whether levels that look alike, such as Town and town, are one: "merge", "exact" to keep all
        apart, or "auto" to keep apart only codes such as 0117 and 117, or Aa and aa.

    Returns
    -------
    Fit
        The estimates and their standard errors. Print it for a summary, and pass its `study()` to
        `plan` to learn how many more rows it needs.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> table = pd.DataFrame({"dose": rng.normal(size=2000)})
    >>> table["effect"] = np.maximum(0, 1 + 2 * table["dose"] + rng.normal(size=2000))
    >>> ss.fit(table, "effect").table()["estimate"].round(1).tolist()
    [1.0, 2.0]
    >>> fit = ss.fit(table, formula="effect > 0 ~ dose + I(dose^2)", model="probit")
    >>> fit.table()["term"].tolist()
    ['intercept', 'dose', 'I(dose^2)']
    """
    given = {name: value for name, value in locals().items() if name != "table"}
    kind = None if model in (None, AUTO) else model_named(model)
    responses = [] if response is None else _names(response)
    count = len(responses) or 1  # a formula may name one
    lowers = [_limit("lower", each, -math.inf) for each in _each("lower", lower, count)]
    high, flags = _limit("upper", upper, math.inf), _each("censored", censored, count)
    if formula is not None and covariates is not None:
        raise SettingError(f"Give {option('formula')} or {option('covariates')}, not both.")
    for low in lowers:
        if isinstance(low, float) and isinstance(high, float) and low >= high:
            raise SettingError(f"The upper limit must be above the lower, {low:g}; got {high:g}.")

    def check_size(rows: int, columns: int) -> None:
        if covariates is None and formula is None and columns > MAX_TERMS + 3 * count + 2:
            raise TableError(
                f"The table has {columns:,} columns, and a fit takes at most {MAX_TERMS} terms. "
                f"Choose some with {option('covariates')}."
            )

    reading = ReadOptions(decimal, sheet, charset, na_values, not_missing, spellings)
    inputs = None if covariates is None else _names(covariates)
    limits = [Limits(low, high, flag) for low, flag in zip(lowers, flags, strict=True)]
    cluster = None if str(cluster).lower() in ("none", "false") else str(cluster)
    request = Request(
        kind, responses, inputs, formula, _names(categorical), bool(intercept), limits, cluster
    )
    sample = Sample.of(read_table(table, reading, check_size), request)
    with one_blas_thread():
        outcome = (estimate if len(sample.responses) == 1 else estimate_jointly)(sample, robust)
    return Fit(sample, outcome, robust, _recipe(table, given))


def _recipe(table: Any, given: Mapping[str, Any]) -> str:
    """Return Python that makes the same fit. A file's folder is left out, as it may be private."""
    defaults = inspect.signature(fit).parameters
    plain = {n: v.tolist() if hasattr(v, "tolist") else v for n, v in given.items()}
    plain = {n: v for n, v in plain.items() if v != [] or n == "covariates"}
    chosen = [f"{n}={v!r}" for n, v in plain.items() if v != defaults[n].default]
    source = (
        repr(Path(table).name) if isinstance(table, str | PathLike) else "...  # the pilot table"
    )
    return f"table = {source}\nfit = ss.fit(table, {', '.join(chosen)})"


def _names(columns: Any) -> list[str]:
    return [str(columns)] if np.isscalar(columns) else [str(name) for name in columns]


def _each(name: str, given: Any, responses: int) -> list[Any]:
    """Return a value for each response."""
    if not isinstance(given, list | tuple | np.ndarray):
        return [given] * responses
    if len(given) != responses:
        raise SettingError(
            f"{option(name)} takes one value, or one for each of the {responses} responses; "
            f"got {len(given)}."
        )
    return list(given)


def _limit(name: str, value: Any, absent: float) -> Limit:
    if isinstance(value, str):
        return value
    if value is None or value == absent:
        return absent
    return number(name, float(str(value)) if isinstance(value, np.float32) else value)
