"""Turn a column into categories, and say which spellings were taken for one level."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from samplescope.settings.vocabulary import option
from samplescope.tables import cells
from samplescope.tables.column import NO_TEXT, Column
from samplescope.tables.errors import listed, quoted

_CODE_WITH_ZEROS = re.compile(r"0\d+([.,]\d+)?|\d+[.,]\d*[1-9]0+|.*:.*")  # 0117, 2.10, 9:00:00
_GENOTYPE = re.compile(r"((\w)[/|]?\2)+")  # AA, Aa and aa
_NOTED_GROUPS = 3


def categorize(
    name: str, column: Column, numbers: Sequence[float | None], spellings: str
) -> tuple[pd.Categorical, list[str]]:
    """Return the column's levels, and notes. `numbers` has each text's value, or None."""
    spellings = "exact" if column.declared_categorical else spellings
    alike: dict[float | str, list[int]] = {}
    for i, (text, number) in enumerate(zip(column.texts, numbers, strict=True)):
        is_word = number is None or cells.is_long_identifier(text)
        alike.setdefault(_loosely(text) if is_word else number or 0.0, []).append(i)

    labels, rank = list(column.texts), {}
    for key, group in alike.items():
        commonest = min((-column.counts[i], column.texts[i]) for i in group)[1]
        for i in group:
            if spellings == "merge" or (spellings == "auto" and not _is_telling(labels[i], key)):
                labels[i] = commonest if isinstance(key, str) else cells.number_label(key)
            rank[labels[i]] = math.inf if isinstance(key, str) else key
    notes = _notes(name, column.texts, labels, [g for g in alike.values() if len(g) > 1])

    codes, plain = pd.factorize(np.where(column.codes == NO_TEXT, column.values, np.nan))
    labels += map(cells.number_label, plain.tolist())
    rank |= dict(zip(labels[len(column.texts) :], plain.tolist(), strict=True))
    levels = list(dict.fromkeys(labels))
    if not column.declared_categorical:
        levels.sort(key=lambda label: (rank[label], label.casefold(), label))
    index: pd.Index[Any] = pd.Index(levels, dtype=object)
    recode = np.append(index.get_indexer(pd.Index(labels, dtype=object)), NO_TEXT)
    codes = np.where(codes == NO_TEXT, column.codes, codes + len(column.texts))
    found = pd.Categorical.from_codes(recode[codes], categories=index)
    return found, notes if spellings == "auto" else []


def _loosely(text: str) -> str:
    """Return a level without its case, its letters' width or a closing full stop."""
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def _is_telling(text: str, key: float | str) -> bool:
    """Whether the very spelling is likely to carry meaning."""
    found = _GENOTYPE.fullmatch(key) if isinstance(key, str) else _CODE_WITH_ZEROS.fullmatch(text)
    return found is not None


def _notes(
    name: str, texts: Sequence[str], labels: list[str], groups: list[list[int]]
) -> list[str]:
    merged = [group for group in groups if len({labels[i] for i in group}) == 1]
    apart = [group for group in groups if len({labels[i] for i in group}) > 1]
    notes = []
    for some, verdict, other in [
        (merged, "one level. To keep them apart", "exact"),
        (apart, "different levels. To merge them", "merge"),
    ]:
        if some:
            examples = "; ".join(listed([texts[i] for i in g], 4) for g in some[:_NOTED_GROUPS])
            more = f" and {len(some) - _NOTED_GROUPS:,} more" if len(some) > _NOTED_GROUPS else ""
            notes.append(
                f"In {quoted(name)}, spellings that look alike ({examples}{more}) count as "
                f"{verdict}, use {option('spellings', other)}."
            )
    return notes
