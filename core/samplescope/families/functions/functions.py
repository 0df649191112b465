"""Call a user's `generate`, `score` and `theory`, and check what they return."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.errors import SettingError
from samplescope.families.functions.calls import Call
from samplescope.settings.validation import short_repr

Values = Mapping[str, Any]


@dataclass(frozen=True)
class Functions:
    """The functions of one study. Each method is given the values of the study's settings."""

    generate: Call
    score: Call
    theory: Call | None

    def draw(self, settings: Values, n: int, rng: Generator) -> Any:
        """Return a data set."""
        data = self.generate({**settings, "n": n, "rng": rng})
        if data is None:
            raise SettingError("generate must return a data set; got None. Is a return missing?")
        return data

    def scores(self, settings: Values, **trial: Any) -> dict[str, Any]:
        """Return each metric of a trial, as a Python number or bool."""
        found = self.score({**settings, **trial})
        if not isinstance(found, Mapping) or not found:
            raise SettingError(
                'score must return a dict of metrics, such as {"error": 0.1}; got '
                f"{short_repr(found)}."
            )
        arrays = {name: np.asarray(value) for name, value in found.items()}
        for name, array in arrays.items():
            if array.size != 1 or array.dtype.kind not in "biuf":
                what = f"an array of shape {array.shape}" if array.ndim else short_repr(found[name])
                remedy = " Reduce it to one, with a mean, say." if array.ndim else ""
                raise SettingError(
                    f"score must give one number or bool for each metric; for {name!r} it gave "
                    f"{what}.{remedy}"
                )
        return {name: array.item() for name, array in arrays.items()}

    def curves(self, settings: Values, n: Array) -> pd.DataFrame:
        """Return a column for each metric that theory predicts."""
        found = self.theory({**settings, "n": n}) if self.theory else {}
        try:
            columns = {k: np.broadcast_to(np.asarray(v, float), n.shape) for k, v in found.items()}
        except (AttributeError, TypeError, ValueError):
            raise SettingError(
                "theory must return a dict with a value at each n, such as "
                f'{{"error": 1 / np.sqrt(n)}}; got {short_repr(found)}.'
            ) from None
        return pd.DataFrame(columns, index=range(len(n)))
