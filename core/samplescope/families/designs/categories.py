"""An outcome with several categories, by Pearson's χ²: in one group, or compared between groups."""

from collections.abc import Iterator
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import special

from samplescope.arrays import Array
from samplescope.charts.marks import Chart
from samplescope.families.designs.shared import counts, declare, pictures
from samplescope.families.designs.shared.hypothesis import Hypothesis, Inference, omnibus
from samplescope.families.designs.shared.laws import Law, Snedecor
from samplescope.families.designs.shared.patterns import PatternDesign
from samplescope.families.designs.shared.recruits import Recruits
from samplescope.families.designs.shared.signed import NO_CLUSTERS, ONE_GROUP
from samplescope.settings.vocabulary import option

MOST_OUTCOMES = 20_000


class Table(NamedTuple):
    """Counts, with the axes (trial, group, category)."""

    counts: Array


class CategoryDesign(PatternDesign):
    """Each subject falls in one category. Its patterns have a row for each group."""

    refused = MappingProxyType(
        {**PatternDesign.refused, **dict.fromkeys(NO_CLUSTERS, "χ² needs independent subjects")}
    )

    def clashes(self) -> Iterator[str]:
        yield from super().clashes()
        if self.pattern().min() < -1e-12:
            yield f"That would make a share negative. Give a smaller {option('scale')}."

    def draw(self, recruits: Recruits) -> Table:
        size = recruits.retained().astype(int)
        return Table(1.0 * recruits.rng.multinomial(size, self.pattern().clip(0, 1)))

    def law(self, sizes: Array) -> Law:
        shares, none = self.pattern(), self.pattern(0)
        terms = max(self.arms - 1, 1) * (np.count_nonzero(none[0]) - 1)
        return Snedecor(sizes @ np.nansum((shares - none) ** 2 / none, 1)[:, None], int(terms))

    def effect_in_words(self, size: float) -> str:
        return f"shares of {declare.listed(self.pattern(size), is_percent=True)}"

    def truth_in_words(self) -> str:
        return f"Each subject falls in one of {self.pattern().shape[1]} categories."


class GoodnessOfFit(CategoryDesign):
    """One group's shares of some categories against reference shares, by Pearson's χ².

    Examples
    --------
    >>> ss.plan(ss.designs.GoodnessOfFit(shares=[0.35, 0.25, 0.2, 0.2])).n
    191
    """

    family, title, arms = "goodness_of_fit", "Goodness of fit", 1
    refused = MappingProxyType({**CategoryDesign.refused, **ONE_GROUP})

    shares = declare.Shares("0.35,0.25,0.2,0.2", "Shares", "The true share of each category.")
    null = declare.Shares(
        None, "Reference shares", "What the test is to rule out. By default, equal."
    )

    def patterns(self) -> tuple[Array, Array]:
        count = len(self.shares)
        return np.array([self.shares]), np.array([self.null or [1 / count] * count])

    def clashes(self) -> Iterator[str]:
        if self.null and (len(self.null) != len(self.shares) or min(self.null) == 0):
            yield f"{option('null')} needs a share above 0 for all {len(self.shares)} categories."
        yield from super().clashes()

    def analyse(self, data: Table) -> Inference:
        seen = data.counts[:, 0]
        expected = seen.sum(1, keepdims=True) * self.pattern(0)
        return omnibus(
            special.chdtrc(seen.shape[1] - 1, ((seen - expected) ** 2 / expected).sum(1))
        )

    def enumerated(self, groups: tuple[int, ...]) -> Law | None:
        shares, expected = self.pattern()[0].clip(0), groups[0] * self.pattern(0)[0]
        left, statistic, weights = np.array(groups, float), np.zeros(1), np.ones(1)
        for i in range(len(shares) - 2):
            seen = counts.binomial_outcomes(groups[0], shares[i])[0]
            if len(seen) * len(left) > MOST_OUTCOMES:
                return None
            chance = np.nan_to_num(shares[i] / shares[i:].sum())
            chances = weights[:, None] * counts.binomial_pmf(seen, left[:, None], chance)
            before, now = np.nonzero((seen <= left[:, None]) & (chances > 1e-10))
            left, weights = left[before] - seen[now], chances[before, now]
            statistic = statistic[before] + (seen[now] - expected[i]) ** 2 / expected[i]
        return None if self.dropout else _LastTwo(left, statistic, weights, shares, expected)

    def grain(self, n: int) -> float:
        return float(1 / np.sqrt(n * self.pattern(0).min())) / (len(self.shares) - 1)

    def picture(self, data: Table, rng: Generator) -> Chart:
        shares = [self.pattern(0)[0], data.counts[0, 0] / data.counts.sum()]
        return _bars(np.array(shares), ["Reference", "Observed"])

    def effect_in_words(self, size: float) -> str:
        null = declare.listed(self.pattern(0), is_percent=True) if self.null else "equal shares"
        return f"{super().effect_in_words(size)} against {null}"

    def test_in_words(self) -> str:
        return "Pearson's χ² test of goodness of fit"


class ContingencyTable(CategoryDesign):
    """The shares of some categories in two or more groups, by Pearson's χ².

    `shares` has a row for each group. With two columns, it compares several proportions.

    Examples
    --------
    >>> table = ss.designs.ContingencyTable(shares=[[0.5, 0.3, 0.2], [0.35, 0.35, 0.3]])
    >>> round(ss.power(table, n=384).power, 1)
    0.8
    """

    family, title = "contingency_table", "Table of categories"

    shares = declare.Shares(
        "0.5,0.3,0.2;0.35,0.35,0.3",
        "Shares",
        "The true share of each category, with a semicolon between groups.",
        axes=2,
    )

    @property
    def arms(self) -> int:
        return len(self.shares)

    def patterns(self) -> tuple[Array, Array]:
        shares = np.array(self.shares)
        overall = np.average(shares, 0, self.sampling_unit.groups)
        return shares, np.tile(overall, (len(shares), 1))

    def analyse(self, data: Table) -> Inference:
        rows, columns = data.counts.sum(2, keepdims=True), data.counts.sum(1, keepdims=True)
        expected = rows * columns / rows.sum(1, keepdims=True)
        statistic = np.nansum((data.counts - expected) ** 2 / expected, (1, 2))
        df = np.prod([np.count_nonzero(each, (1, 2)) - 1 for each in (rows, columns)], 0)
        return omnibus(np.where(df > 0, special.chdtrc(df, statistic), 1))

    def picture(self, data: Table, rng: Generator) -> Chart:
        shares = data.counts[0] / data.counts[0].sum(1, keepdims=True)
        return _bars(shares, [f"Group {i + 1}" for i in range(self.arms)])

    def test_in_words(self) -> str:
        return "Pearson's χ² test of the table, leaving out any category that is not seen"


@dataclass(frozen=True)
class _LastTwo(Law):
    """Given all other counts, χ² is a parabola in the last but one, which is binomial."""

    left: Array
    statistic: Array
    weights: Array
    shares: Array
    expected: Array

    def power(self, hypothesis: Hypothesis) -> Array:
        left, (one, other) = self.left, self.expected[-2:]
        least = self.statistic + (left - one - other) ** 2 / (one + other)
        room = special.chdtri(len(self.shares) - 1, hypothesis.alpha) - least
        centre, reach = left * one / (one + other), np.sqrt(room.clip(0) / (1 / one + 1 / other))
        chance, undecided = np.nan_to_num(self.shares[-2] / self.shares[-2:].sum()), room > 0
        rejects = np.ones(len(left))
        rejects[undecided] = sum(
            counts.binomial_tail(
                side * np.ceil(side * centre + reach)[undecided], left[undecided], chance, side
            )
            for side in (1, -1)
        )
        return np.array([self.weights @ rejects])


def _bars(shares: Array, series: list[str]) -> Chart:
    categories = [str(i + 1) for i in range(shares.shape[1])]
    return pictures.bars(100 * shares, categories, "Share of each category, %", series)
