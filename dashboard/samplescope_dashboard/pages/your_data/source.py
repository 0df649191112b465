"""Open a table on a worker, and make a first guess at how to analyse it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from samplescope.families.networks.categories import is_identifier
from samplescope.families.regression.models import Linear, Logistic, Tobit
from samplescope.families.regression.pilot.responses import suited_model
from samplescope.settings.vocabulary import speaking
from samplescope.tables import ReadOptions, Table, TableError, read_table
from samplescope.tables.errors import listed
from samplescope.tables.variable import Variable
from samplescope_dashboard.pages.your_data.reading import as_control
from samplescope_dashboard.your_data.examples import EXAMPLES

MAX_PAGE_CELLS = 20_000_000
MAX_GUESSED_COVARIATES = 12
MAX_GUESSED_LEVELS = 10
_ID_NAME = re.compile(r"(^|[\W_])(?i:id)$|^(?i:id)[\W_]|[a-z]I[dD]$")


@dataclass(frozen=True)
class Source:
    """A table, and a first guess at how to analyse it. No response means categories."""

    table: Table
    responses: Sequence[str]
    covariates: Sequence[str]
    suited: Mapping[str, str]
    """The model for each column that looks like yes or no, or like a count."""

    about_guess: str = ""
    model: str = Tobit.key
    formula: str = ""
    term: str = ""


def open_example(name: str) -> Source:
    """Load an example."""
    example = EXAMPLES[name]
    table = read_table(example.load())
    chosen = example.responses, example.covariates
    return Source(table, *chosen, _suited_models(table), formula=example.formula, term=example.term)


@speaking(as_control)
def open_upload(data: bytes, options: Mapping[str, Any]) -> Source:
    """Read an upload, and guess that the column most piled up at a limit is the response."""
    table = read_table(data, ReadOptions(**options), _check_size)
    ids = [name for name in table.columns if _ID_NAME.search(name) or is_identifier(table[name])]
    columns = [table[name] for name in table.columns if name not in ids]
    piles = {c.name: pile for c in columns if c.is_numeric and (pile := _pile(c)) is not None}
    suited = _suited_models(table)
    if not piles or (max(piles.values()) < 0.02 and 4 * len(piles) < len(columns)):
        return Source(table, [], [], suited)
    response = max(piles, key=lambda name: piles[name])
    usable = [
        column.name
        for column in columns
        if column.name != response
        and (column.is_numeric or 1 < len(column.categories().categories) <= MAX_GUESSED_LEVELS)
    ]
    about = f"A first guess: the response is {listed([response])}."
    if ids:
        about += f" Left out as IDs: {listed(ids, 4)}."
    if len(usable) > MAX_GUESSED_COVARIATES:
        about += (
            f" Only the first {MAX_GUESSED_COVARIATES} of {len(usable):,} covariates are ticked."
        )
    values, sides = table[response].readable()
    has_no_limit = piles[response] < 0 and not sides.any() and np.nanmin(values) < 0
    model = suited.get(response, Linear.key if has_no_limit else Tobit.key)
    return Source(table, [response], usable[:MAX_GUESSED_COVARIATES], suited, about, model)


def _suited_models(table: Table) -> dict[str, str]:
    suited = {}
    for column in map(table.__getitem__, table.columns):
        if column.is_numeric:
            values, sides = column.readable()
            known = values[~np.isnan(values)]
            model = None if sides.any() else suited_model(known[:: 1 + len(known) // 20_000])
        else:
            model = Logistic if len(column.categories().categories) == 2 else None
        if model:
            suited[column.name] = model.key
    return suited


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_PAGE_CELLS:
        raise TableError(
            f"The table has more than the {MAX_PAGE_CELLS:,} cells that the page takes. "
            "Keep only the columns that you need, or use the command line."
        )


def _pile(column: Variable) -> float | None:
    """Return how censored a column looks, or None if it has too few values to be a response."""
    values, sides = column.readable()
    known = values[~np.isnan(values)]
    if len(np.unique(known)) <= 12:
        return None
    zeros, negatives = np.mean(known == 0), np.mean(known < 0)
    at_least = np.mean(known == known.min()) - 1 / len(known)
    return float(max(zeros, np.mean(sides != 0), at_least / 2) - (negatives > zeros))
