"""Open a table on a worker, and make a first guess at how to analyse it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from samplescope.settings.vocabulary import speaking
from samplescope.tables import ReadOptions, Table, TableError, read_table
from samplescope.tables.errors import listed
from samplescope.tables.identifiers import (
    identifiers,
    name_in_words,
    remarks,
)
from samplescope.tables.variable import Variable
from samplescope_dashboard.your_data.examples import EXAMPLES
from samplescope_dashboard.your_data.reading import as_control

MAX_PAGE_CELLS = 20_000_000
MAX_GUESSED_COVARIATES = 12
MAX_GUESSED_LEVELS = 10
CENSORED = 0.02  # the share of rows at a limit from which a column looks like a response
TREATMENT = re.compile(r"\b(arm|group|treat\w*|trt|tx|condition|expos\w+|intervention|variant)\b")
_RESPONSE = re.compile(r"y|.*\b(outcome|response|result|endpoint)\b.*")
_OUTCOME = re.compile(
    r"\b(event|status|died|dead|death|surviv\w+|cured|relapse\w*|passed|success|convert\w+|score)\b"
)
_BACKGROUND = re.compile(
    r"\b(x ?\d*|age|sex|gender|(fe)?male|race|smok\w+|married|site|cent(re|er)|dose|base\w*|pre"
    r"|(time|day|week|month|year|period)s?|visit)\b"
)


@dataclass(frozen=True)
class Source:
    """A table, and a first guess at how to analyse it. No response means categories."""

    table: Table
    responses: Sequence[str]
    covariates: Sequence[str]
    about_guess: str = ""
    formula: str = ""
    term: str = ""


def open_example(name: str) -> Source:
    """Load an example."""
    example = EXAMPLES[name]
    chosen = example.responses, example.covariates
    return Source(read_table(example.load()), *chosen, formula=example.formula, term=example.term)


@speaking(as_control)
def open_upload(data: bytes, options: Mapping[str, Any]) -> Source:
    """Read an upload, and guess its response and its covariates."""
    table = read_table(data, ReadOptions(**options), _check_size)
    ids = identifiers(table)
    empty = remarks(table, ids)
    columns = [table[name] for name in table.columns if name not in (*ids, *empty)]
    levels = {column.name: _levels(column) for column in columns}
    if (response := _likeliest_response(columns, levels)) is None:
        return Source(table, [], [])
    usable = [
        column.name
        for column in columns
        if column.name != response
        and (column.is_numeric or 1 < levels[column.name] <= MAX_GUESSED_LEVELS)
    ]
    about = [f"A first guess: the response is {listed([response])}."]
    left_out = {"IDs": ids, "mostly empty": empty}
    about += [f"Left out as {why}: {listed(some, 4)}." for why, some in left_out.items() if some]
    if len(usable) > MAX_GUESSED_COVARIATES:
        about.append(
            f"Only the first {MAX_GUESSED_COVARIATES} of {len(usable):,} covariates are ticked."
        )
    return Source(table, [response], usable[:MAX_GUESSED_COVARIATES], " ".join(about))


def _likeliest_response(columns: Sequence[Variable], levels: Mapping[str, int]) -> str | None:
    """Go by a column's name, by a pile at a limit, and else by which comes last."""

    def rank(column: Variable) -> tuple[bool, float, bool, bool, bool]:
        name, pile = name_in_words(column.name), _pile(column) if column.name in measured else 0
        is_explanatory = TREATMENT.search(name) or _BACKGROUND.search(name)
        return (
            bool(_RESPONSE.fullmatch(name)),
            pile if pile >= CENSORED else 0,
            not is_explanatory,
            bool(_OUTCOME.search(name)),
            column.name in measured or not _looks_assigned(column),
        )

    measured = {c.name for c in columns if c.is_numeric and levels[c.name] > MAX_GUESSED_LEVELS}
    usable = [c for c in columns if levels[c.name] == 2 or (c.is_numeric and levels[c.name] > 2)]
    if (best := max(reversed(usable), key=rank, default=None)) is None:
        return None
    is_named, pile, _, is_an_outcome, _ = rank(best)
    has_a_design = any(TREATMENT.search(name_in_words(column.name)) for column in columns)
    is_a_survey = len(columns) > 3 and 4 * len(measured) < len(columns) and not has_a_design
    return best.name if is_named or pile or is_an_outcome or not is_a_survey else None


def _looks_assigned(column: Variable) -> bool:
    """Whether a few values share the rows out equally, or in blocks, as a design's do."""
    codes = column.categories().codes
    counts = np.bincount(codes[codes >= 0])
    return bool(np.ptp(counts) == 0 or np.count_nonzero(np.diff(codes)) < len(counts))


def _levels(column: Variable) -> int:
    if not column.is_numeric:
        return len(column.categories().categories)
    values = column.readable()[0]
    return len(np.unique(values[~np.isnan(values)]))


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_PAGE_CELLS:
        raise TableError(
            f"The table has more than the {MAX_PAGE_CELLS:,} cells that the page takes. "
            "Keep only the columns that you need, or use the command line."
        )


def _pile(column: Variable) -> float:
    """Return how censored a column of measurements looks."""
    values, sides = column.readable()
    known = values[~np.isnan(values)]
    at_least = np.sum(known == known.min()) - 3 * len(known) / len(np.unique(known))
    return float(max(np.mean(sides != 0), at_least / len(known)))
