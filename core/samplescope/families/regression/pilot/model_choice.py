"""The one rule by which a model follows from its response, unless it is named."""

from typing import NamedTuple

import numpy as np
from scipy.special import betainc, pdtr

from samplescope.arrays import Array
from samplescope.families.regression.models.base import Model
from samplescope.families.regression.models.binary import Logistic
from samplescope.families.regression.models.counts import NegativeBinomial
from samplescope.families.regression.models.normal import Linear, Tobit
from samplescope.families.regression.pilot.limits import piled_ends
from samplescope.tables.variable import Variable

USUAL_COUNT = 20  # values above 0 with a larger median are more likely rounded measurements


class Suited(NamedTuple):
    """A model, and words to follow the response's name that say why it suits."""

    model: type[Model]
    reason: str


def suited_model(column: Variable, has_offset: bool = False) -> Suited:
    """Return the model for a response."""
    values, sides = column.readable()
    if column.is_numeric and sides.any():
        return Suited(Tobit, "has censored cells")
    known = values[np.isfinite(values)]
    distinct = np.unique(known) if column.is_numeric else column.categories().categories
    if len(distinct) == 2:
        return Suited(Logistic, "takes two values")
    is_whole = len(distinct) > 2 and len(known) and known.min() >= 0 and not (known % 1).any()
    if is_whole and (has_offset or _varies_as_a_count(known)):
        return Suited(NegativeBinomial, "is a count")
    if ends := piled_ends(known):
        return Suited(Tobit, f"piles up at {' and '.join(f'{at:.10g}' for at in ends.values())}")
    return Suited(Linear, "is a measurement")


def _varies_as_a_count(values: Array) -> bool:
    """Tell counts from a rating or a score, which is steadier than they are, or has a top."""
    mean, variance, top = values.mean(), values.var(), values.max()
    if np.median(values[values > 0]) > USUAL_COUNT or variance < mean / 2:
        return False
    within = pdtr(top, mean)
    if variance > mean:
        within = betainc(mean**2 / (variance - mean), top + 1, mean / variance)
    # Beyond a few hundred rows, real counts stray from a negative binomial's tail too.
    return bool(within ** min(len(values), 300) > 0.01)
