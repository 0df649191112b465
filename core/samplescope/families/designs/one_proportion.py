"""One proportion against a reference value, and a survey's margin of error."""

import math
from collections.abc import Iterator, Mapping
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.charts.marks import Chart
from samplescope.engine.summary import wilson_interval
from samplescope.families.designs.shared import counts, declare, pictures
from samplescope.families.designs.shared.hypothesis import Inference, Interval, wald, z_tail
from samplescope.families.designs.shared.laws import Law, Normal, Student
from samplescope.families.designs.shared.moments import Moments
from samplescope.families.designs.shared.proportions import ProportionDesign, Yeses
from samplescope.families.designs.shared.recruits import Recruits
from samplescope.families.designs.shared.signed import ONE_GROUP
from samplescope.settings.scales import WholeScale, log_stops
from samplescope.settings.vocabulary import option
from samplescope.settings.words import in_percent

FEWEST_DUE = 10


class OneProportion(ProportionDesign):
    """One group's share of yeses against a reference value, or a survey's margin of error.

    That margin is the metric `half_width`: z standard errors, at the stated proportion.
    `help(ss.designs)` has the shared settings.

    Examples
    --------
    >>> ss.plan(ss.designs.OneProportion(proportion=0.03, null=0.01, alternative="greater")).n
    340
    >>> survey = ss.designs.OneProportion(proportion=0.1, population=2000)
    >>> ss.plan(survey, metric="half_width", at_most=0.03).n
    323
    """

    family, title = "one_proportion", "One proportion"
    effect_setting, null_effect = "proportion", "null"
    refused: ClassVar[Mapping[str, str]] = ONE_GROUP
    arms, estimand = 1, "the proportion"

    proportion = declare.share(0.5, "Proportion", "The true share. 50% gives the widest margin.")
    null = declare.share(0.35, "Reference", "The share that the test is to rule out.")
    population = WholeScale(
        None,
        [round(size) for size in log_stops(100, 1_000_000)],
        (2, 10**9 - 1),
        label="Population",
        doc="How many there are to sample from, if the sample is a large part of them.",
        unset="unlimited",
    )
    test = declare.choice(
        "Test",
        "The exact test never exceeds α.",
        {"exact": "Exact", "chi_square": "χ² (the score test)"},
    )

    @property
    def largest_n(self) -> int:
        return min(super().largest_n, self.population or super().largest_n)

    def contrast(self, size: float) -> float:
        return size

    def estimate_in_words(self, estimate: float) -> str:
        return in_percent(estimate)

    def clashes(self) -> Iterator[str]:
        yield from super().clashes()
        if self.cluster_size and self.population:
            yield f"{option('population')} is for a sample with no clusters. Leave it out."
        if self.cluster_size and self.test != "exact":
            yield f"Clusters have a test of their own. Leave out {option('test')}."

    def draw(self, recruits: Recruits) -> Yeses | Moments:
        if self.cluster_size:
            return recruits.cluster_shares(self.proportion)
        size = recruits.retained().astype(int)
        if not self.population:
            return Yeses(1.0 * size, 1.0 * recruits.rng.binomial(size, self.proportion))
        marked = round(self.proportion * self.population)
        return Yeses(
            1.0 * size, 1.0 * recruits.rng.hypergeometric(marked, self.population - marked, size)
        )

    def analyse(self, data: Yeses | Moments) -> Inference:
        if isinstance(data, Moments):
            return _of_clusters(data)
        size, yes = data.size[:, 0], data.yes[:, 0]

        def p_value(null: float, side: int) -> Array:
            if self.test == "exact":
                return self._tail(yes, size, null, side)
            return z_tail(yes / size - null, self._se(null, size) ** 2, side)

        def interval(alpha: float) -> Interval:
            effective = np.minimum(0.25 / self._se(0.5, size) ** 2, 1e30)
            return Interval(yes / size, *wilson_interval(effective * yes / size, effective, alpha))

        return Inference(p_value, interval)

    def half_widths(self, found: Inference, data: Yeses | Moments) -> Array:
        if isinstance(data, Moments):
            return super().half_widths(found, data)
        return self._margin(data.size[:, 0])

    def law(self, sizes: Array) -> Law:
        size, se = sizes[:, 0], self._se(self.proportion, sizes[:, 0])
        if self.cluster_size:
            return Student.plain(self.truth, se * math.sqrt(self.unit_variance), size - 1)
        return Normal(self.truth, se, lambda null: self._se(null, size))

    def enumerated(self, groups: tuple[int, ...]) -> Law | None:
        size, weights = counts.binomial_outcomes(groups[0], 1 - self.dropout)
        if self.cluster_size or len(size) > counts.MOST_OUTCOMES:
            return None
        size, weights = size[weights > 0], weights[weights > 0]
        return counts.Enumerated(
            weights,
            counts.likely_range(size, self.proportion),
            lambda yes, side: self._tail(yes, size, self.proportion, side),
            lambda yes, *test: self.analyse(Yeses(size[:, None], yes[:, None])).p_value(*test),
        )

    def exact_chance(self, n: int, metric: str, bound: float = 1) -> float:
        if metric == "detected" or self.cluster_size:
            return super().exact_chance(n, metric, bound)
        size, weights = counts.binomial_outcomes(n, 1 - self.dropout)
        with np.errstate(all="ignore"):
            return float(weights @ (self._margin(size) <= bound))

    def picture(self, data: Yeses | Moments, rng: Generator) -> Chart:
        share = data.mean.item() if isinstance(data, Moments) else (data.yes / data.size).item()
        return pictures.bars([100 * self.null, 100 * share], ["Reference", "Observed"], "Yes, %")

    def effect_in_words(self, size: float) -> str:
        return f"{in_percent(size)} against a reference of {in_percent(self.null)}"

    def truth_in_words(self) -> str:
        source = f" of a population of {self.population:,}" if self.population else ""
        return f"The outcome is yes or no, and is yes for {in_percent(self.proportion)}{source}."

    def test_in_words(self) -> str:
        if self.cluster_size:
            return "Rao and Scott's score test, with t quantiles"
        exact = f"the exact {'hypergeometric' if self.population else 'binomial'} test"
        tails = ", with half of α in each tail" if self.hypothesis.level < self.alpha else ""
        return exact + tails if self.test == "exact" else "the score (χ²) test"

    def _margin(self, size: Array) -> Array:
        """Return z standard errors or, where too few yeses or noes are due, Wilson's longer arm."""
        share = min(self.proportion, 1 - self.proportion)
        wilson = self.analyse(Yeses(size[:, None], share * size[:, None])).interval
        assert wilson is not None
        usual = self.law(size[:, None]).half_width(self.alpha)
        return np.where(share * size < FEWEST_DUE, wilson(self.alpha).high - share, usual)

    def _se(self, share: float, size: Array) -> Array:
        unseen = (self.population - size) / (self.population - 1) if self.population else 1
        return np.sqrt(share * (1 - share) / size * unseen)

    def _tail(self, yes: Array, size: Array, share: float, side: int) -> Array:
        if total := self.population:
            return counts.hypergeometric_tail(yes, size, round(share * total), total, side)
        return counts.binomial_tail(yes, size, share, side)


def _of_clusters(data: Moments) -> Inference:
    """Take the variance at the null if that is larger, since rare yeses mislead a t test."""
    size, share = data.size[:, 0], data.mean[:, 0, 0]
    se = np.sqrt(data.scatter[:, 0, 0, 0] / size / (size - 1))

    def p_value(null: float, side: int) -> Array:
        at_null = se * np.sqrt(null * (1 - null) / (share * (1 - share)))
        return wald(share, np.fmax(at_null, se), size - 1).p_value(null, side)

    return wald(share, se, size - 1)._replace(p_value=p_value)
