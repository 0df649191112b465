"""The answers over a grid as a table, and the power laws along its curves."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from samplescope.engine.storage.setup import Setup
from samplescope.engine.summary import Z95, PowerLaw, fit_power_law
from samplescope.errors import SettingError
from samplescope.planning.rows import groups, place_in_words
from samplescope.settings.validation import short_repr

CONFIDENCE = "success_rate"
_ROUNDING_SE = 12**-0.5  # n is a whole number, however narrow its interval


@dataclass(frozen=True, eq=False)
class GridTable:
    """A line for each search that has ended, under the number of its point."""

    setup: Setup
    lines: pd.DataFrame

    def curves(self, x: str) -> list[tuple[dict[str, Any], pd.DataFrame]]:
        """Split the summary into curves along x, each with the settings that it holds fixed."""
        if x not in (numbers := numeric(self.setup)):
            choice = f"one of {', '.join(numbers)}" if numbers else "a varied number"
            raise SettingError(f"x must be {choice}; got {short_repr(x)}.")
        table, varied = self.lines, self.setup.varied
        fixed = [name for name in varied if name != x]
        if x not in varied:  # a size stands for all the numbers that move it
            fixed = [n for n in fixed if n not in numbers or not _moves(table, varied, n, x)]
        return [
            (dict(zip(fixed, place, strict=True)), group.sort_values(x))
            for place, group in groups(table, fixed)
        ]

    @property
    def estimator_titles(self) -> dict[str, str]:
        """The name that each estimator has on the page, by its key."""
        return {each.key: each.title for each in self.setup.study.estimators}

    def label(self, settings: Mapping[str, Any]) -> str:
        """Put settings in words, with an estimator under the name that it has on the page."""
        others = {name: value for name, value in settings.items() if name != "estimator"}
        title = self.estimator_titles.get(settings.get("estimator", ""))
        return ", ".join(filter(None, [title, place_in_words(others)]))

    def bends(self, x: str) -> list[str]:
        """Warn in words of each curve along x that a power law does not fit."""
        bends = []
        label = self.setup.study.sizes.get(x, x)
        for fixed, curve in self.curves(x) if x != CONFIDENCE else ():
            if (law := power_law(curve, x)) and not law.straight:
                where = f" ({self.label(fixed)})" if fixed else ""
                bends.append(
                    f"Against {label[0].lower()}{label[1:]}{where}, the points do not lie on a "
                    f"line, so the exponent {_signed(law.exponent)} is only an average, and its ± "
                    f"is too narrow.{_local_exponents(curve, x)}"
                )
        return bends


def numeric(setup: Setup) -> list[str]:
    """Return what n can be set against: the varied numbers, then the model's sizes."""
    varied = [n for n in setup.varied if all(type(p.at[n]) in (int, float) for p in setup.points)]
    return [*varied, *setup.study.sizes]


def power_law(curve: pd.DataFrame, x: str) -> PowerLaw | None:
    """Fit the n of some lines of a grid's summary."""
    n, low, high = (curve[name].astype(float) for name in ("n", "low", "high"))
    across = 1 / (1 - curve[x]) if x == CONFIDENCE else curve[x]
    return fit_power_law(across, n, np.maximum((high - low) / (2 * Z95), _ROUNDING_SE))


def _local_exponents(curve: pd.DataFrame, x: str) -> str:
    """Give the slopes at the two ends of a curve, if it has one point at each x."""
    logs = np.log(curve.loc[curve["reached"] & (curve[x] > 0), [x, "n"]].to_numpy(float))
    across, up = np.diff(logs, axis=0).T
    if not across.all():
        return ""
    first, last = _signed(up[0] / across[0]), _signed(up[-1] / across[-1])
    return f" It is {first} between the first two points, and {last} between the last two."


def _signed(value: float) -> str:
    return f"{value:.2f}".replace("-", "−")


def _moves(table: pd.DataFrame, varied: list[str], setting: str, size: str) -> bool:
    others = [name for name in varied if name != setting]
    return any(len(set(group[size])) > 1 for _, group in groups(table, others))
