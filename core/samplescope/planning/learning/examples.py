"""The labelled rows that a learning curve is measured on, from arrays or from a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from samplescope.arrays import Indices
from samplescope.errors import SettingError
from samplescope.settings.vocabulary import option
from samplescope.settings.words import counted
from samplescope.tables import Table, read_table
from samplescope.tables.errors import listed, quoted
from samplescope.tables.identifiers import (
    cluster_codes,
    identifiers,
    repeating_identifier,
    sounds_like_an_id,
)
from samplescope.tables.yes_no import place_of_yes

FEWEST_ROWS, FEWEST_GROUPS = 50, 15


@dataclass(frozen=True, eq=False)
class Examples:
    """Inputs, their labels, and whose each row is."""

    x: Any
    y: NDArray[Any]
    groups: Indices | None
    notes: Sequence[str] = ()
    grouping: str = ""
    """Says which column gave the groups, if that was not asked for."""

    def __post_init__(self) -> None:
        if len(self.y) < FEWEST_ROWS:
            raise SettingError(
                f"A learning curve needs at least {FEWEST_ROWS} labelled rows; got {len(self.y)}."
            )
        if self.groups is not None and (count := len(np.unique(self.groups))) < FEWEST_GROUPS:
            raise SettingError(
                f"{self.grouping} A learning curve needs at least {FEWEST_GROUPS} groups; got "
                f"{count}. If the rows are independent, use {option('groups', 'none')}.".lstrip()
            )
        if len(pd.unique(self.y.ravel())) < 2:
            raise SettingError("Every row has the same label, so there is nothing to learn.")

    @classmethod
    def of_arrays(cls, x: Any, y: Any, groups: Any) -> "Examples":
        """Check what scikit-learn's own functions would be given."""
        labels, rows = np.asarray(y), x.shape[0] if hasattr(x, "shape") else len(x)
        groups, grouping = _subjects(x) if isinstance(groups, str) else (groups, "")
        labels = labels[:, 0] if labels.shape[1:] == (1,) else labels
        for name, values in {"y": labels, "groups": groups}.items():
            if values is not None and np.shape(values)[:1] != (rows,):
                raise SettingError(f"x has {rows:,} rows, and {name} needs a value for each.")
            if values is not None and (gaps := int(pd.isna(np.asarray(values)).sum())):
                raise SettingError(f"{name} has {counted(gaps, 'gap')}. Leave those rows out.")
        if labels.dtype == object and labels.ndim == 1:
            labels = np.array(labels.tolist())
        codes = None if groups is None else pd.factorize(np.asarray(groups))[0]
        return cls(x, labels, codes, grouping=grouping)

    @classmethod
    def of_table(
        cls,
        table: Table,
        response: str,
        covariates: Sequence[str] | None,
        groups: str | None,
        categorical: Sequence[str],
    ) -> "Examples":
        """Take the rows that have a label. Gaps in other columns are left to the models."""
        response, notes = table.resolve(response), list(table.notes)
        grouping, levels = "", {table.resolve(name) for name in categorical}
        if groups == "auto" and (
            groups := repeating_identifier(table, [response, *(covariates or ())])
        ):
            grouping = _kept_together(groups)
        groups = groups and table.resolve(groups)
        taken = [response, *filter(None, [groups])]
        if covariates is None:
            ids = identifiers(table, taken)
            covariates = [name for name in table.columns if name not in (*taken, *ids)]
            notes += (
                [f"Left out, since they only tell rows apart: {listed(ids, 4)}."] if ids else []
            )
        if not (names := [name for name in map(table.resolve, covariates) if name not in taken]):
            raise SettingError(f"No column is left to predict from. Use {option('covariates')}.")
        columns: dict[str, Any] = {}
        for name in dict.fromkeys([response, *names]):
            as_levels = name in levels or not table.is_numeric(name)
            columns[name] = (
                table.categories(name).astype(object) if as_levels else table.numbers(name)
            )
            notes += table[name].notes(as_levels)
        x, codes = pd.DataFrame(columns), cluster_codes(table, groups) if groups else None
        y = x.pop(response)
        usable = y.notna().to_numpy() & (codes is None or codes >= 0)
        if not usable.all():
            notes.append(
                f"Left out for a gap in {listed(taken)}: {counted((~usable).sum(), 'row')}."
            )
        labels, codes = np.array(y[usable].tolist()), None if codes is None else codes[usable]
        return cls(x[usable], labels, codes, notes, grouping)

    def as_yes_or_no(self) -> "Examples":
        """Say which of two words is the event, for scores such as F1. In doubt it is the rarer."""
        words = pd.Series(self.y.ravel()).value_counts().index
        if len(words) != 2 or not isinstance(words[0], str):
            return self
        yes = words[place_of_yes(*words)]
        note = f"The score is that of finding {quoted(yes)}."
        return replace(self, y=self.y == yes, notes=[*self.notes, note])

    @property
    def look_like_classes(self) -> bool:
        """Whether the labels are words, or only two numbers."""
        return self.y.dtype.kind not in "iuf" or len(np.unique(self.y)) == 2

    def units_of(self, rows: Indices) -> Indices:
        """Return what each of these rows is kept together with: its group, or itself alone."""
        return rows if self.groups is None else self.groups[rows]

    def take(self, rows: Indices) -> tuple[Any, NDArray[Any]]:
        """Return some rows' inputs and labels."""
        from sklearn.utils import _safe_indexing  # public, despite its name

        return _safe_indexing(self.x, rows), self.y[rows]


def _subjects(x: Any) -> tuple[Indices | None, str]:
    """Return each row's subject, if the inputs have an ID that repeats, and a note of it."""
    columns = x.columns if isinstance(x, pd.DataFrame) else ()
    names = [name for name in columns if sounds_like_an_id(str(name))]
    if names and (found := repeating_identifier(table := read_table(x[names]), ())):
        return cluster_codes(table, found), _kept_together(found)
    return None, ""


def _kept_together(name: str) -> str:
    return f"Rows with the same {quoted(name)} are kept together."
