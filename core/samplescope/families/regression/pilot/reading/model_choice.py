"""The one rule by which a model follows from its response, unless it is named."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, ndtr, pdtr

from samplescope.arrays import Array
from samplescope.families.regression.models.base import Model
from samplescope.families.regression.models.binary import Logistic
from samplescope.families.regression.models.counts import NegativeBinomial
from samplescope.families.regression.models.normal import Linear, Tobit
from samplescope.families.regression.pilot.reading.limits import piled_ends
from samplescope.tables.identifiers import name_in_words
from samplescope.tables.variable import Variable

USUAL_COUNT = 20  # values above 0 with a larger median are more likely rounded measurements
FEW_ANSWERS = 7  # a rating with no more has many ties at its ends, and is not censored for that
BELL = 2.5  # the log-likelihood by which a rounded normal must fit better than counts
_SCORE = re.compile(
    r"\b(scores?|ratings?|scale|index|grade|level|points|pain|severity|satisfaction|anxiety"
    r"|depression|likert|nrs|vas|phq|gad|hads|bdi|age)(\b|\d)"
)
_COUNT = re.compile(r"\b(n|num|number|counts?|days|visits|events|episodes|attacks)\b")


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
    if is_whole and (has_offset or _is_a_count(name_in_words(column.name), known)):
        return Suited(NegativeBinomial, "is a count")
    is_a_rating = is_whole and len(distinct) <= FEW_ANSWERS and np.ptp(known) < FEW_ANSWERS
    if not is_a_rating and (ends := piled_ends(known)):
        return Suited(Tobit, f"piles up at {' and '.join(f'{at:.10g}' for at in ends.values())}")
    return Suited(Linear, "is a measurement")


def _is_a_count(name: str, values: Array) -> bool:
    """Tell counts from a score, which is named as one, is steadier, has a top, or is not skewed."""
    mean, variance = values.mean(), values.var()
    is_named_a_count = _COUNT.search(name)
    if _SCORE.search(name) and not is_named_a_count:
        return False
    if np.median(values[values > 0]) > USUAL_COUNT or variance < mean / 2:
        return False

    def up_to(k: Array) -> Array:
        if variance > mean:
            return np.asarray(betainc(mean**2 / (variance - mean), k + 1, mean / variance))
        return np.asarray(pdtr(k, mean))

    def log_likelihood(cdf: Callable[[Array], Array]) -> float:
        chances = cdf(distinct) - np.where(distinct > 0, cdf((distinct - 1).clip(0)), 0)
        return float(ties @ np.log(chances.clip(1e-300)))

    # Beyond a few hundred rows, real counts stray from a negative binomial too.
    (distinct, ties), rows = np.unique(values, return_counts=True), min(len(values), 300)
    as_normal = log_likelihood(lambda k: ndtr((k + 0.5 - mean) / variance**0.5))
    is_a_bell = (as_normal - log_likelihood(up_to)) * rows / len(values) > BELL
    has_a_top = up_to(distinct[-1:]).item() ** rows < 0.01
    return not (has_a_top or (is_a_bell and not is_named_a_count))
