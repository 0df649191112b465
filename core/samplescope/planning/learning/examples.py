"""The labelled rows that a learning curve is measured on, from arrays or from a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from samplescope.arrays import Indices
from samplescope.errors import SettingError
from samplescope.settings.vocabulary import option
from samplescope.settings.words import counted
from samplescope.tables import Table
from samplescope.tables.errors import listed, quoted
from samplescope.tables.identifiers import cluster_codes, identifiers, repeating_identifier

FEWEST_ROWS, FEWEST_GROUPS = 50, 15
FEW_VALUES = 20


@dataclass(frozen=True, eq=False)
class Examples:
    """Inputs, their labels, and whose each row is."""

    x: Any
    y: NDArray[Any]
    groups: Indices | None
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        if len(self.y) < FEWEST_ROWS:
            raise SettingError(
                f"A learning curve needs at least {FEWEST_ROWS} labelled rows; got {len(self.y)}."
            )
        if self.groups is not None and (count := len(np.unique(self.groups))) < FEWEST_GROUPS:
            raise SettingError(
                f"A learning curve needs at least {FEWEST_GROUPS} groups; got {count}. If the rows "
                f"are independent, use {option('groups', 'none')}."
            )
        if len(pd.unique(self.y.ravel())) < 2:
            raise SettingError("Every row has the same label, so there is nothing to learn.")

    @classmethod
    def of_arrays(cls, x: Any, y: Any, groups: Any) -> "Examples":
        """Check what scikit-learn's own functions would be given."""
        labels, rows = np.asarray(y), x.shape[0] if hasattr(x, "shape") else len(x)
        labels = labels[:, 0] if labels.shape[1:] == (1,) else labels
        for name, values in {"y": labels, "groups": groups}.items():
            if values is not None and np.shape(values)[:1] != (rows,):
                raise SettingError(f"x has {rows:,} rows, and {name} needs a value for each.")
            if values is not None and (gaps := int(pd.isna(np.asarray(values)).sum())):
                raise SettingError(f"{name} has {counted(gaps, 'gap')}. Leave those rows out.")
        if labels.dtype == object and labels.ndim == 1:
            labels = np.array(labels.tolist())
        return cls(x, labels, None if groups is None else pd.factorize(np.asarray(groups))[0])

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
        levels = {table.resolve(name) for name in categorical}
        if groups == "auto" and (
            groups := repeating_identifier(table, [response, *(covariates or ())])
        ):
            notes.append(f"Rows with the same {quoted(groups)} are kept together.")
        groups = groups and table.resolve(groups)
        taken = [response, *filter(None, [groups])]
        if covariates is None:
            ids = identifiers(table, taken)
            covariates = [name for name in table.columns if name not in (*taken, *ids)]
            notes += [f"Left out as IDs: {listed(ids, 4)}."] if ids else []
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
        if y.dtype == float and 2 < y.nunique() <= FEW_VALUES:
            notes.append(
                f"{quoted(response)} has only {y.nunique()} values. If they are classes and not "
                f"amounts, use {option('categorical', [response])}."
            )
        return cls(
            x[usable], np.array(y[usable].tolist()), None if codes is None else codes[usable], notes
        )

    @property
    def look_like_classes(self) -> bool:
        """Whether the labels are words, or only two numbers."""
        return self.y.dtype.kind not in "iuf" or len(np.unique(self.y)) == 2

    def take(self, rows: Indices) -> tuple[Any, NDArray[Any]]:
        """Return some rows' inputs and labels."""
        from sklearn.utils import _safe_indexing  # public, despite its name

        return _safe_indexing(self.x, rows), self.y[rows]
