"""One mean against a reference value, and the mean change in pairs: the one-sample t test."""

import math
from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.charts.marks import Chart
from samplescope.families.designs.shared import declare, pictures
from samplescope.families.designs.shared.hypothesis import Inference
from samplescope.families.designs.shared.laws import Student
from samplescope.families.designs.shared.moments import GroupMeans, Moments
from samplescope.families.designs.shared.recruits import Recruits
from samplescope.families.designs.shared.signed import ONE_GROUP, SignedDesign
from samplescope.settings.words import written


class OneMean(SignedDesign):
    """One group's mean against a reference value, by the t test.

    `difference` is the true mean less that value. `help(ss.designs)` has the shared settings.

    Examples
    --------
    >>> ss.plan(ss.designs.OneMean(difference=5, sd=10)).n
    34
    >>> ss.plan(ss.designs.OneMean(sd=15), metric="half_width", at_most=3, success_rate=0.9).n
    116
    """

    family, title, effect_setting = "one_mean", "One mean", "difference"
    refused: ClassVar[Mapping[str, str]] = ONE_GROUP
    arms, law_is_exact, estimand = 1, True, "the mean"
    outcome: ClassVar[str] = "Outcome less the reference"

    difference = declare.signed(5, "Difference", "The true mean less the reference value.")
    sd = declare.sd("The standard deviation of the outcome.")

    @property
    def spread(self) -> float:
        """The standard deviation of what is tested."""
        return float(self.sd)

    def draw(self, recruits: Recruits) -> Moments:
        return recruits.moments().mapped(self.difference, [[self.spread]])

    def analyse(self, data: Moments) -> Inference:
        return GroupMeans.fit(data).t_test([1])

    def law(self, sizes: Array) -> Student:
        se = self.spread * np.sqrt(self.unit_variance / sizes[:, 0])
        return Student.plain(self.truth, se, sizes[:, 0] - 1)

    def picture(self, data: Moments, rng: Generator) -> Chart:
        return pictures.normal_dots(data, [""], self.outcome, rng)

    def effect_in_words(self, size: float) -> str:
        return f"a difference of {written(size)}"

    def truth_in_words(self) -> str:
        return f"The outcome is normal, with SD {written(self.sd)}."

    def test_in_words(self) -> str:
        return "a one-sample t test"


class PairedMeans(OneMean):
    """The mean change between two measurements of each subject, by the paired t test.

    `sd` is that of one measurement. If you know the SD of the changes, give it to `OneMean`.

    Examples
    --------
    >>> ss.plan(ss.designs.PairedMeans(difference=3, sd=8, correlation=0.7), power=0.9).n
    47
    """

    family, title = "paired_means", "Paired means"
    subjects, estimand, outcome = "pairs", "the mean change", "Change"

    difference = declare.signed(3, "Mean change", "The second measurement less the first.")
    sd = declare.sd("The standard deviation of one measurement, and not of the changes.")
    correlation = declare.correlation(0.5, "Correlation", "Between the two measurements.", 0)

    @property
    def spread(self) -> float:
        return float(self.sd * math.sqrt(2 * (1 - self.correlation)))

    def effect_in_words(self, size: float) -> str:
        return f"a mean change of {written(size)}"

    def truth_in_words(self) -> str:
        return (
            f"The two measurements are normal, each with SD {written(self.sd)}, and have a "
            f"correlation of {written(self.correlation)}, so the changes have SD "
            f"{written(self.spread)}."
        )

    def test_in_words(self) -> str:
        return "a paired t test"
