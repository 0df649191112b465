"""Two groups' proportions, by Pearson's χ² or Fisher's exact test, and an A/B test by its lift."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.charts.marks import Chart
from samplescope.families.designs.shared import counts, declare, pictures
from samplescope.families.designs.shared.hypothesis import Inference, Interval, t_interval, z_tail
from samplescope.families.designs.shared.laws import Law, Normal, Student
from samplescope.families.designs.shared.moments import GroupMeans, Moments
from samplescope.families.designs.shared.proportions import ProportionDesign, Yeses
from samplescope.families.designs.shared.recruits import Recruits
from samplescope.settings.scales import Scale, log_stops
from samplescope.settings.vocabulary import option
from samplescope.settings.words import in_percent


class TwoShares(ProportionDesign):
    """Two groups with a yes/no outcome, however the treated group's share is stated."""

    control = declare.share(0.3, "Control", "The share of yeses without the treatment.")
    test = declare.choice(
        "Test",
        "Fisher's test never exceeds α, and needs a few more subjects.",
        {"chi_square": "Pearson's χ²", "fisher": "Fisher's exact test"},
    )

    @property
    def chances(self) -> Array:
        """The true share in each group."""
        return np.array([self.control, self.control + self.truth])

    def clashes(self) -> Iterator[str]:
        yield from super().clashes()
        if self.test == "fisher" and self.cluster_size:
            yield f"Fisher's test has no form for clusters. Leave out {option('test')}."
        if self.test == "fisher" and (self.non_inferiority or self.equivalence):
            yield f"Fisher's test has no form with a margin. Leave out {option('test')}."

    def draw(self, recruits: Recruits) -> Yeses | Moments:
        if self.cluster_size:
            return recruits.cluster_shares(self.chances)
        size = recruits.retained()
        return Yeses(size, 1.0 * recruits.rng.binomial(size.astype(int), self.chances))

    def analyse(self, data: Yeses | Moments) -> Inference:
        if isinstance(data, Moments):
            return GroupMeans.fit(data).t_test([-1, 1], is_welch=self.allocation != 1)
        size, yes = data.size.T, data.yes.T

        def p_value(null: float, side: int) -> Array:
            if self.test == "fisher":
                return counts.hypergeometric_tail(yes[1], size[1], yes.sum(0), size.sum(0), side)
            shares = yes / size
            return z_tail(shares[1] - shares[0] - null, _null_variance(shares, size, null), side)

        def interval(alpha: float) -> Interval:
            # Agresti and Caffo's, which does not shrink to a point where there are no yeses.
            shares = (yes + 1) / (size + 2)
            se = np.sqrt((shares * (1 - shares) / (size + 2)).sum(0))
            found = t_interval(shares[1] - shares[0], se, alpha)
            return found._replace(estimate=np.diff(yes / size, axis=0)[0])

        return Inference(p_value, interval)

    def law(self, sizes: Array) -> Law:
        chances = self.chances
        se = np.sqrt((chances * (1 - chances) / sizes).sum(1) * self.unit_variance)
        if self.cluster_size:
            return Student.plain(self.truth, se, sizes.sum(1) - 2)
        return Normal(
            self.truth, se, lambda null: _null_variance(chances[:, None], sizes.T, null) ** 0.5
        )

    def enumerated(self, groups: tuple[int, ...]) -> Law | None:
        (control, weights), (treated, chances) = map(counts.binomial_outcomes, groups, self.chances)
        is_slow = self.test == "fisher" and len(control) > counts.MOST_OUTCOMES
        if self.cluster_size or self.dropout or is_slow:
            return None
        below, size = np.append(0, chances.cumsum()), np.array([groups], float)

        def tail(yes: Array, side: int) -> Array:
            place = (yes - treated[0]).astype(int)
            return np.asarray(1 - below[place] if side > 0 else below[place + 1])

        def p_value(yes: Array, null: float, side: int) -> Array:
            return self.analyse(Yeses(size, np.array([control, yes]).T)).p_value(null, side)

        return counts.Enumerated(weights, (treated[0], treated[-1]), tail, p_value)

    def picture(self, data: Yeses | Moments, rng: Generator) -> Chart:
        shares = data.mean if isinstance(data, Moments) else data.yes / data.size
        return pictures.bars(100 * shares.ravel(), pictures.ARMS, "Yes, %")

    def truth_in_words(self) -> str:
        control, treated = map(in_percent, self.chances)
        return f"The outcome is yes for {control} of controls and {treated} of the treated."

    def interval_in_words(self) -> str:
        return "the t interval" if self.cluster_size else "Agresti and Caffo's"

    def test_in_words(self) -> str:
        if self.cluster_size:
            return "Welch's t test" if self.allocation != 1 else "a two-sample t test"
        if self.non_inferiority or self.equivalence:
            return "the Farrington–Manning score test"
        if self.test == "chi_square":
            return "Pearson's χ² test, with no continuity correction"
        tails = ", with half of α in each tail" if self.hypothesis.level < self.alpha else ""
        return f"Fisher's exact test{tails}"


class TwoProportions(TwoShares):
    """The shares of yeses in two groups, by Pearson's χ² or Fisher's exact test.

    A margin is a difference between the shares. `help(ss.designs)` has the shared settings.

    Examples
    --------
    >>> ss.plan(ss.designs.TwoProportions(control=0.50, treated=0.65)).groups
    (167, 167)
    >>> cure = ss.designs.TwoProportions(control=0.85, treated=0.85, non_inferiority=0.1)
    >>> ss.plan(cure.replace(alpha=0.025), power=0.9).n
    544
    """

    family, title = "two_proportions", "Two proportions"
    effect_setting, null_effect = "treated", "control"

    treated = declare.share(0.45, "Treated", "The share of yeses with the treatment.")

    def effect_in_words(self, size: float) -> str:
        return f"{in_percent(size)} against {in_percent(self.control)} in controls"


class ABTest(TwoShares):
    """An A/B test of a conversion rate, stated by its relative lift.

    A lift of 0.1 takes a rate of 5% to 5.5%. A margin is relative too.

    Examples
    --------
    >>> round(ss.plan(ss.designs.ABTest(control=0.05, lift=0.1)).n, -3)
    62000
    """

    family, title = "ab_test", "A/B test"
    effect_setting, subjects = "lift", "visitors"

    control = declare.share(0.05, "Conversion rate", "The share of visitors who convert under A.")
    lift = Scale(
        0.1,
        [*(-size for size in log_stops(0.005, 0.8)), 0, *log_stops(0.005, 2)],
        (-0.999999, 1000),
        label="Relative lift",
        doc="B's rate over A's, less 1. A lift of 10% takes a rate of 5% to 5.5%.",
        is_percent=True,
    )

    def contrast(self, size: float) -> float:
        return float(self.control * size)

    def margin_in_words(self, margin: float) -> str:
        return f"{in_percent(margin)} of the rate"

    def clashes(self) -> Iterator[str]:
        yield from super().clashes()
        highest = self.control * (1 + max(self.lift, *(null for null, _ in self.nulls)))
        if highest >= 1:
            yield (
                f"That lift or margin takes the rate to {in_percent(highest)}. Give it as a "
                f"fraction: for 10%, use {option('lift', 0.1)}."
            )

    def effect_in_words(self, size: float) -> str:
        rates = f"from {in_percent(self.control)} to {in_percent(self.control * (1 + size))}"
        return f"a lift of {in_percent(size)}, {rates}"


def _null_variance(shares: Array, size: Array, null: float) -> Array:
    """Return the variance of the difference at the likeliest shares that differ by the null."""
    control = (shares * size).sum(0) / size.sum(0)
    if null:  # the root of a cubic, as in Farrington and Manning (1990)
        ratio = size[0] / size[1]
        a = 1 + ratio
        b = -(a + shares[1] + ratio * shares[0] + null * (ratio + 2)) / (3 * a)
        c = (null**2 + null * (2 * shares[1] + a) + shares[1] + ratio * shares[0]) / a
        v = b**3 - b * c / 2 - shares[1] * null * (1 + null) / (2 * a)
        u = np.copysign(np.sqrt(b**2 - c / 3), v)
        control = 2 * u * np.cos((np.pi + np.arccos((v / u**3).clip(-1, 1))) / 3) - b - null
    treated = control + null
    return np.asarray(control * (1 - control) / size[0] + treated * (1 - treated) / size[1])
