"""Trials as a table."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from samplescope.engine.grid import Point
from samplescope.engine.trials import Row
from samplescope.settings.text import as_text


def tabulate(rows: Iterable[Row], points: Sequence[Point]) -> pd.DataFrame:
    """Put rows in the one order that does not depend on when they arrived."""
    names = list(points[0].at)
    place = {tuple(point.at.values()): i for i, point in enumerate(points)}
    keys = dict.fromkeys(each.key for point in points for each in point.study.estimators)
    turn = {key: i for i, key in enumerate(keys)}

    def order(row: Row) -> tuple[int, ...]:
        at = tuple(row[name] for name in names)
        return place[at], row["n"], row["trial"], turn[row["estimator"]]

    distinct = {order(row): row for row in rows}
    return pd.DataFrame([distinct[key] for key in sorted(distinct)])


def records(rows: pd.DataFrame) -> list[Row]:
    """Undo `tabulate`."""
    return [{str(name): value for name, value in row.items()} for row in rows.to_dict("records")]


def place_in_words(settings: Mapping[str, Any]) -> str:
    """Return a place on a grid as in "k = 5, d = 2"."""
    return ", ".join(f"{name} = {as_text(np.asarray(v).item())}" for name, v in settings.items())


def groups(table: pd.DataFrame, by: list[str]) -> list[tuple[tuple[Any, ...], pd.DataFrame]]:
    """Split a table by some columns, or by none."""
    return list(table.groupby(by, sort=False)) if by else [((), table)]


def json_ready(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return a table's rows, with None for any number that is not finite."""
    return [
        {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in row.items()}
        for row in records(table)
    ]
