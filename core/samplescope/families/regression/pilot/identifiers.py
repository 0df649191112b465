"""Columns that say whose a row is. They are no covariates, and one that repeats is the cluster."""

import re
from collections.abc import Collection

import numpy as np

from samplescope.settings.base import in_words
from samplescope.tables import Table
from samplescope.tables.variable import Variable

FEWEST_IDS = 5  # with fewer values, a column such as group_id is a factor
FEWEST_PLACES = 10  # with fewer schools or clinics, an analyst adjusts for them
_WHO = "subject|subj|participant|patient|person|respondent|individual|animal|mouse|rat|record"
_PLACE = "cluster|school|classroom|clinic|litter|cage"
_TAG = "id|no|nr|num|number|code|name"
_NAMED = re.compile(rf"(.* )?(id|[pu]id|u?subjid)|id .*|({_WHO}) ?({_TAG})?|({_PLACE}) ?({_TAG})")
_ORDERED = re.compile(r"\b(t|x|time|day|week|month|year|period|age|dose|rank)s?\b")
_PLURALS = {"person": "people", "mouse": "mice", "child": "children"}


def identifiers(table: Table, taken: Collection[str] = (), by_name: bool = False) -> list[str]:
    """Return the IDs among a table's columns. Unless `by_name`, a row number of any name is one."""
    names = (name for name in table.columns if name not in taken)
    return [n for n in names if _is_named(table, n) or (not by_name and _numbers_rows(table[n]))]


def repeating_identifier(table: Table, taken: Collection[str]) -> str | None:
    """Return the column that is named as an ID and repeats. Of several, it is the coarsest."""
    columns = {name: table.categories(name) for name in identifiers(table, taken, by_name=True)}
    counts = {
        n: len(c.categories) for n, c in columns.items() if len(c.categories) < c.notna().sum()
    }
    return min(counts, key=counts.__getitem__, default=None)


def unit_name(column: str) -> str:
    """Return what a column's clusters are called: "patients" for patient_id."""
    noun = re.sub(rf"^id |^[pu]?id$|^u?subj(id)?$| ({_TAG})$", "", name_in_words(column))
    noun = re.sub(rf"^({_WHO}|{_PLACE})({_TAG})$", r"\1", noun)
    if noun in ("", "subj"):
        return "subjects"
    if not re.fullmatch("[a-z ]{3,20}", noun):
        return "clusters"
    if re.search("(ss|sh|ch|x)$", noun):
        return f"{noun}es"
    return _PLURALS.get(noun) or re.sub("(?<=[^aeiou])y$", "ie", noun.removesuffix("s")) + "s"


def name_in_words(name: str) -> str:
    """Return a column's name as words in lower case: "patient id" for PatientID."""
    return re.sub(r"\W+", " ", in_words(name)).strip().casefold()


def _is_named(table: Table, name: str) -> bool:
    is_place = re.fullmatch(_PLACE, words := name_in_words(name))
    if not (is_place or _NAMED.fullmatch(words)):
        return False
    return len(table.categories(name).categories) >= (FEWEST_PLACES if is_place else FEWEST_IDS)


def _numbers_rows(column: Variable) -> bool:
    """Whether nearly every row has its own label, or its own of a run of whole numbers."""
    if not column.is_numeric:
        levels = column.categories()
        return len(levels.categories) >= max(0.95 * levels.notna().sum(), 20)
    known = (values := column.readable()[0])[np.isfinite(values)]
    if len(known) < 20 or np.ptp(known) > 1.1 * len(known) or (known % 1).any():
        return False
    return len(np.unique(known)) >= 0.95 * len(known) and not _ORDERED.search(
        name_in_words(column.name)
    )
