"""What the small problems share: one error that falls with n, and a picture of one trial."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
import param
from numpy.typing import ArrayLike

from samplescope.arrays import Array
from samplescope.engine.metric import Metric
from samplescope.engine.study import Study

MOST_CELLS = 20_000_000


class InDimensions(Study):
    """A study whose every sample has k coordinates."""

    k: Any

    @property
    def largest_n(self) -> int:
        return int(min(super().largest_n, MOST_CELLS // self.k))


def error_metric(
    label: str, definition: str, typical: float, worst: float = np.nan, steady: bool = True
) -> Mapping[str, Metric]:
    """Declare a problem's one metric, which is called `error`."""
    error = Metric(label, worst, best=0, typical=typical, steady=steady, definition=definition)
    return MappingProxyType({"error": error})


def dimension(
    default: int, usual: int, most: int, doc: str, least: int = 1
) -> "param.Integer[int]":
    """Declare k."""
    return param.Integer(
        default, bounds=(least, most), softbounds=(least, usual), label="Dimension k", doc=doc
    )


def theory_table(n: ArrayLike, **curves: Array) -> pd.DataFrame:
    """Return n and some curves, as `Study.theory` does."""
    return pd.DataFrame({"n": np.ravel(n)} | curves)
