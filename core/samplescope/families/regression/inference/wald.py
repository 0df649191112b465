"""The Wald test of one term or of a whole factor, and its power by the large-sample formula."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from samplescope.arrays import Array
from samplescope.numerics.large_sample import critical_value

SIDES = {"two-sided": 0, "greater": 1, "less": -1}


class Inference(NamedTuple):
    """The tested coefficients, their covariance, and its degrees of freedom."""

    estimate: Array
    variance: Array
    df: float


@dataclass(frozen=True, eq=False)
class WaldTest:
    """A test that some coefficients are all 0."""

    contrast: Array
    """Turns a model's weights into those coefficients, in the table's own units."""

    alpha: float = 0.05
    side: int = 0
    """1 if only a positive coefficient counts, −1 if only a negative one, and otherwise 0."""

    robust: bool = False
    """Whether its standard errors are the sandwich's, and not the model's own."""

    def scores(self, found: Inference) -> dict[str, float]:
        """Return whether the test rejects, and the half-width of the widest 1 − α interval."""
        estimate, variance, df = found
        terms, reach = len(estimate), critical_value(self.alpha, df)
        if terms > 1:
            se = math.sqrt(variance.diagonal().max())
            distance = math.sqrt(estimate @ np.linalg.solve(variance, estimate))
        else:
            value, se = estimate.item(), math.sqrt(variance.item())
            distance = (self.side * value if self.side else abs(value)) / se
        needed = reach
        if self.side or terms > 1:
            needed = critical_value(self.alpha * (2 if self.side else 1), df, terms)
        return {"detected": float(distance > needed), "half_width": reach * se}
