"""What the designs with a yes/no outcome share."""

from typing import NamedTuple

import numpy as np

from samplescope.arrays import Array
from samplescope.families.designs.shared import declare
from samplescope.families.designs.shared.signed import SignedDesign, usual_half_width
from samplescope.settings.words import in_percent


class Yeses(NamedTuple):
    """How many gave an outcome, and how many of those a yes, with the axes (trial, group)."""

    size: Array
    yes: Array


class ProportionDesign(SignedDesign):
    """Its estimate is a share, or a difference of shares."""

    metrics = usual_half_width(0.05, worst=1)

    non_inferiority, equivalence = declare.margins("share")

    def estimate_in_words(self, estimate: float) -> str:
        return points(estimate)

    def margin_in_words(self, margin: float) -> str:
        return points(margin)

    def rows_drawn(self, n: int) -> float:
        return n if self.cluster_size else 1

    def grain(self, n: int) -> float:
        sizes = self.expected_sizes([n])
        with np.errstate(all="ignore"):
            # An interval with this α reaches one standard error each way.
            return float(
                np.nan_to_num(1 / (sizes.max() * self.law(sizes).half_width(0.3173)[0]), nan=1)
            )


def points(difference: float) -> str:
    """Write a difference between shares."""
    size = in_percent(difference).removesuffix("%")
    return f"{size} percentage point{'' if size in ('1', '−1') else 's'}"
