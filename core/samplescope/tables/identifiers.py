"""Columns that say whose a row is. They are no covariates, and one that repeats is the cluster."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from samplescope.arrays import Indices
from samplescope.settings.base import in_words
from samplescope.tables.table import Table
from samplescope.tables.variable import Variable

FEWEST_IDS = 5  # with fewer values, a column such as group_id is a factor
FEWEST_PLACES = 10  # with fewer schools, an analyst adjusts for them, unless they differ in arm
_WHO = (
    "subject|subj|participant|patient|person|respondent|individual|record|volunteer|donor"
    "|user|customer|client|speaker|student|employee|animal|mouse|rat|chick|cow|pig|dog|plant"
)
_PLACE = "cluster|school|classroom|clinic|litter|cage|herd|flock|household|village"
_SITE = "site|cent(re|er)|hospital|ward|practice|class|teacher|therapist|family|pen|tank|plot"
_TAG = "id|no|nr|num|number|code|name"
_PERSON = re.compile(rf"id|[pu]id|u?subjid|mrn|nr|({_WHO}) ?({_TAG})?")
_NAMED = re.compile(rf"{_PERSON.pattern}|.* (id|[pu]id|u?subjid)|id .*|({_PLACE}) ?({_TAG})")
_OCCASION = re.compile(r"(visit|session|wave|occasion|round|period|time|day|week)\b")
_ORDERED = re.compile(r"\b(t|x|time|day|week|month|year|period|age|dose|rank)s?\b")
_PLURALS = {"person": "people", "mouse": "mice", "child": "children"}


def identifiers(table: Table, taken: Collection[str] = ()) -> list[str]:
    """Return the IDs among a table's columns. A row number of any name is one."""
    names = (name for name in table.columns if name not in taken)
    return [n for n in names if _is_named(table, n, table.columns) or _numbers_rows(table[n])]


def remarks(table: Table, taken: Collection[str] = ()) -> list[str]:
    """Return the columns of words that are mostly empty, for which most rows would be dropped."""
    words = (name for name in table.columns if name not in taken and not table[name].is_numeric)
    return [name for name in words if table.categories(name).isna().mean() > 0.5]


def repeating_identifier(table: Table, used: Collection[str]) -> str | None:
    """Return the unused column that is named as an ID and repeats.

    Of several it is the coarsest. A visit's comes last, since it would part one subject's rows.
    """
    names = [name for name in table.columns if name not in used and _is_named(table, name, used)]
    return min(
        (name for name in names if _repeats(table, name)),
        key=lambda name: (bool(_OCCASION.match(name_in_words(name))), _count(table, name)),
        default=None,
    )


def sounds_like_an_id(name: str) -> bool:
    """Whether a column's name alone suggests that it says whose a row is."""
    return bool(re.fullmatch(f"{_NAMED.pattern}|{_PLACE}", name_in_words(name)))


def repeating_person(table: Table, names: Collection[str]) -> str | None:
    """Return one of some columns that names subjects, if they have several rows."""
    people = (name for name in names if _PERSON.fullmatch(name_in_words(name)))
    return next((n for n in people if _count(table, n) >= FEWEST_IDS and _repeats(table, n)), None)


def cluster_codes(table: Table, name: str) -> Indices:
    """Return each row's cluster, or −1. An ID that is written only once holds until the next."""
    codes = np.asarray(table.categories(name).codes)
    (written,) = np.nonzero(codes >= 0)
    if codes[0] >= 0 and _count(table, name) == len(written) <= len(codes) / 2:
        return np.repeat(codes[written], np.diff(written, append=len(codes)))
    return codes


def unit_name(column: str) -> str:
    """Return what a column's clusters are called: "patients" for patient_id."""
    noun = re.sub(rf"^id |^([pu]?id|u?subj(id)?|mrn|nr)$| ({_TAG})$", "", name_in_words(column))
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


def _count(table: Table, name: str) -> int:
    return len(table.categories(name).categories)


def _repeats(table: Table, name: str) -> bool:
    return bool(_count(table, name) < (cluster_codes(table, name) >= 0).sum())


def _is_named(table: Table, name: str, others: Collection[str]) -> bool:
    if _NAMED.fullmatch(words := name_in_words(name)):
        fewest = FEWEST_IDS
    elif re.fullmatch(_PLACE, words):
        fewest = FEWEST_PLACES
    elif re.fullmatch(_SITE, words):
        fewest = len(table) + 1
    else:
        return False
    return _count(table, name) >= fewest or any(_is_nested(table, name, each) for each in others)


def _is_nested(table: Table, name: str, outer: str) -> bool:
    """Whether another column, such as the arm, sorts this one's values into groups of several."""
    inner = pd.Series(cluster_codes(table, name))
    column = table[outer]
    values = pd.Series(column.readable()[0] if column.is_numeric else column.categories())
    within = values[inner >= 0].groupby(inner).nunique()
    return bool(within.max() == 1 and 2 <= values.nunique() <= len(within) / 2 < len(inner) / 2)


def _numbers_rows(column: Variable) -> bool:
    """Whether nearly every row has its own label, or its own of a run of whole numbers."""
    if not column.is_numeric:
        levels = column.categories()
        return len(levels.categories) >= max(0.95 * levels.notna().sum(), 20)
    known = (values := column.readable()[0])[np.isfinite(values)]
    if len(known) < 20 or np.ptp(known) > 1.1 * len(known) or (known % 1).any():
        return False
    is_ordered = _ORDERED.search(name_in_words(column.name))
    return len(np.unique(known)) >= 0.95 * len(known) and not is_ordered
