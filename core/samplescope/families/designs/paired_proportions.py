"""A yes/no outcome seen twice in each subject, or in matched pairs: McNemar's test."""

from collections.abc import Iterator
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.charts.marks import Chart
from samplescope.families.designs.shared import counts, declare, pictures
from samplescope.families.designs.shared.hypothesis import Inference, Interval, t_interval, z_tail
from samplescope.families.designs.shared.laws import Law, Normal
from samplescope.families.designs.shared.proportions import ProportionDesign
from samplescope.families.designs.shared.recruits import Recruits
from samplescope.families.designs.shared.signed import NO_CLUSTERS, ONE_GROUP
from samplescope.settings.vocabulary import option
from samplescope.settings.words import in_percent


class Changes(NamedTuple):
    """How many pairs there are in each trial, and how many go each way."""

    size: Array
    yes_no: Array
    no_yes: Array


class PairedProportions(ProportionDesign):
    """A yes/no outcome seen twice, by McNemar's test. Only the pairs that differ count.

    The effect is the second share of yeses less the first, which is `no_yes` − `yes_no`.

    Examples
    --------
    >>> ss.plan(ss.designs.PairedProportions(yes_no=0.2, no_yes=0.1)).n
    229
    """

    family, title = "paired_proportions", "Paired proportions"
    effect_setting, null_effect = "no_yes", "yes_no"
    arms, subjects = 1, "pairs"
    refused = MappingProxyType(
        {**ONE_GROUP, **dict.fromkeys(NO_CLUSTERS, "McNemar's test needs independent pairs")}
    )

    yes_no = declare.share(0.1, "Yes, then no", "The share of all pairs that go from yes to no.", 0)
    no_yes = declare.share(0.2, "No, then yes", "The share of all pairs that go from no to yes.", 0)
    test = declare.choice(
        "Test",
        "The exact test never exceeds α, and needs a few more pairs.",
        {"chi_square": "McNemar's χ²", "exact": "Exact"},
    )

    def clashes(self) -> Iterator[str]:
        yield from super().clashes()
        if self.yes_no + max(self.no_yes, *(null for null, _ in self.nulls)) > 1:
            both = f"{option('yes_no')} and {option('no_yes')}"
            yield f"{both} are shares of all pairs. With any margin, they may add up to 100%."
        if self.test == "exact" and (self.non_inferiority or self.equivalence):
            yield f"The exact test has no form with a margin. Leave out {option('test')}."

    def draw(self, recruits: Recruits) -> Changes:
        size = recruits.retained()[:, 0]
        drawn = recruits.rng.multinomial(size.astype(int), [self.yes_no, self.no_yes, 0])
        return Changes(size, 1.0 * drawn[:, 0], 1.0 * drawn[:, 1])

    def analyse(self, data: Changes) -> Inference:
        size, down, up = data

        def p_value(null: float, side: int) -> Array:
            if self.test == "exact":
                return counts.binomial_tail(up, down + up, 0.5, side)
            variance = _null_variance(down / size, up / size, null) / size
            return z_tail((up - down) / size - null, variance, side)

        def interval(alpha: float) -> Interval:
            # Bonett and Price's, which adds one pair that goes each way.
            gain, changed = (up - down) / (size + 2), (up + down + 2) / (size + 2)
            found = t_interval(gain, np.sqrt((changed - gain**2) / (size + 2)), alpha)
            return found._replace(estimate=(up - down) / size)

        return Inference(p_value, interval)

    def law(self, sizes: Array) -> Law:
        size, down, up = sizes[:, 0], np.array(self.yes_no), np.array(self.no_yes)
        se = np.sqrt((down + up - self.truth**2) / size)
        return Normal(self.truth, se, lambda null: np.sqrt(_null_variance(down, up, null) / size))

    def enumerated(self, groups: tuple[int, ...]) -> Law | None:
        changing = self.yes_no + self.no_yes
        changed, weights = counts.binomial_outcomes(groups[0], changing)
        if self.dropout or len(changed) > counts.MOST_OUTCOMES:
            return None
        size, upward = np.array(groups, float), self.no_yes / changing if changing else 0.5
        return counts.Enumerated(
            weights,
            counts.likely_range(changed, upward),
            lambda up, side: counts.binomial_tail(up, changed, upward, side),
            lambda up, *test: self.analyse(Changes(size, changed - up, up)).p_value(*test),
        )

    def picture(self, data: Changes, rng: Generator) -> Chart:
        changes = np.concatenate([data.yes_no, data.no_yes])
        return pictures.bars(changes, ["Yes, then no", "No, then yes"], "Pairs")

    def effect_in_words(self, size: float) -> str:
        up, down = in_percent(size), in_percent(self.yes_no)
        return f"{up} going from no to yes against {down} the other way"

    def truth_in_words(self) -> str:
        changing = in_percent(self.yes_no + self.no_yes)
        return f"The outcome is yes or no, and differs within {changing} of the pairs."

    def interval_in_words(self) -> str:
        return "Bonett and Price's"

    def test_in_words(self) -> str:
        if self.non_inferiority or self.equivalence:
            return "Tango's score test"
        if self.test == "exact":
            return "the exact McNemar test"
        return "McNemar's χ² test, with no continuity correction"


def _null_variance(down: Array, up: Array, null: float) -> Array:
    """Return a pair's variance at the likeliest shares that differ by the null (Tango, 1998)."""
    b = (2 - up + down) * null - up - down
    likeliest = (np.sqrt((b**2 + 8 * down * null * (1 - null)).clip(0)) - b) / 4
    return np.asarray(2 * likeliest + null * (1 - null))
