"""Two groups' means: Student's t, Welch's t or the rank-sum test, with a baseline or without."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.charts.marks import Chart
from samplescope.families.designs.shared import declare, pictures
from samplescope.families.designs.shared.hypothesis import Inference
from samplescope.families.designs.shared.laws import Student, beta_nodes
from samplescope.families.designs.shared.moments import GroupMeans, Moments, welch_df, with_baseline
from samplescope.families.designs.shared.ranks import EXACT_BELOW, rank_sum_tail
from samplescope.families.designs.shared.recruits import Recruits
from samplescope.families.designs.shared.signed import SignedDesign
from samplescope.settings.vocabulary import option
from samplescope.settings.words import written

RANK_EFFICIENCY = 3 / np.pi  # against the t test, on normal data


class Values(NamedTuple):
    """Each unit's outcome, with the axes (trial, unit). NaN is one that is lost."""

    control: Array
    treated: Array


class TwoMeans(SignedDesign):
    """The means of two groups, by a t test, Welch's test or the rank-sum test.

    With `treated_sd` the test is Welch's, unless `test` says otherwise. With `baseline_correlation`
    it is adjusted for a baseline (ANCOVA). `help(ss.designs)` has the shared settings.

    Examples
    --------
    >>> ss.plan(ss.designs.TwoMeans(difference=5, sd=10)).n
    128
    >>> ss.plan(ss.designs.TwoMeans(difference=5, sd=10, allocation=2, dropout=0.15)).groups
    (57, 114)
    """

    family, title, effect_setting = "two_means", "Two means", "difference"

    difference = declare.signed(5, "Difference", "The treated mean less the control mean.")
    sd = declare.sd()
    treated_sd = declare.positive(None, "Treated SD", "If it is not the control's.", unset="same")
    baseline_correlation = declare.baseline_correlation()
    test = declare.choice(
        "Test",
        "By default Student's t, or Welch's if the SDs differ.",
        {"auto": "To suit the SDs", "t": "Student's t", "welch": "Welch's t", "rank": "Rank-sum"},
    )

    @property
    def sds(self) -> Array:
        """The standard deviation in each group."""
        return np.array([self.sd, self.treated_sd or self.sd])

    @property
    def is_welch(self) -> bool:
        """Whether each group's variance is estimated by itself."""
        return self.test == "welch" or (self.test != "t" and bool(np.ptp(self.sds)))

    @property
    def law_is_exact(self) -> bool:
        is_plain = not (self.is_welch or np.ptp(self.sds))
        return self.test != "rank" and (is_plain or not self.baseline_correlation)

    def clashes(self) -> Iterator[str]:
        yield from super().clashes()
        if self.test == "rank" and self.baseline_correlation:
            yield f"The rank-sum test cannot adjust for a baseline. Use {option('test', 't')}."

    def rows_drawn(self, n: int) -> float:
        return n if self.test == "rank" else super().rows_drawn(n)

    def draw(self, recruits: Recruits) -> Moments | Values:
        if self.test == "rank":
            control, treated = (noise[..., 0] for noise in recruits.normals())
            return Values(self.sds[0] * control, self.difference + self.sds[1] * treated)
        matrices = with_baseline(self.sds, self.baseline_correlation)
        variables = matrices.shape[-1]
        means = np.outer([0, self.difference], np.eye(1, variables))
        return recruits.moments(variables).mapped(means, matrices)

    def analyse(self, data: Moments | Values) -> Inference:
        sums = Moments.of([each[..., None] for each in data]) if isinstance(data, Values) else data
        found = GroupMeans.fit(sums, bool(self.baseline_correlation)).t_test([-1, 1], self.is_welch)
        if isinstance(data, Moments):
            return found
        return found._replace(
            p_value=lambda null, side: rank_sum_tail(data.control, data.treated - null, side)
        )

    def law(self, sizes: Array) -> Student:
        variances = self.sds**2 * (1 - self.baseline_correlation**2) * self.unit_variance
        variances /= RANK_EFFICIENCY if self.test == "rank" else 1
        se, df = np.sqrt((variances / sizes).sum(1, keepdims=True)), sizes.sum(1, keepdims=True) - 2
        if self.baseline_correlation:
            # The groups' baselines differ by chance, which costs a little.
            balance, weights = beta_nodes(df[:, 0] / 2, 0.5)
            return Student(
                self.truth, se / balance**0.5, df - 1, se / balance**0.5, df - 1, weights
            )
        if not (self.is_welch or np.ptp(self.sds)):
            return Student(self.truth, se, df, se, df)
        # The control group's part of the two sums of squares is independent of their total.
        part, weights = beta_nodes(*(sizes.T - 1) / 2)
        squares = variances * np.stack([part, 1 - part], -1) * df[..., None]
        if not self.is_welch:
            pooled = squares.sum(-1) / df * (1 / sizes).sum(1, keepdims=True)
            return Student(self.truth, se, df, np.sqrt(pooled), df, weights)
        own_df = sizes[:, None] - 1
        shares = squares / own_df / sizes[:, None]
        tested_df = welch_df(shares, own_df)
        return Student(self.truth, se, df, np.sqrt(shares.sum(-1)), tested_df, weights)

    def picture(self, data: Moments | Values, rng: Generator) -> Chart:
        if isinstance(data, Moments):
            return pictures.normal_dots(data, pictures.ARMS, "Outcome", rng)
        return pictures.dots(
            [each[np.isfinite(each)] for each in data], pictures.ARMS, "Outcome", rng
        )

    def effect_in_words(self, size: float) -> str:
        return f"a difference of {written(size)}"

    def truth_in_words(self) -> str:
        control, treated = map(written, self.sds)
        sds = f" among controls and {treated} among the treated" if control != treated else ""
        baseline = declare.baseline_in_words(self.baseline_correlation)
        return f"The outcome is normal, with SD {control}{sds or ' in each group'}{baseline}."

    def test_in_words(self) -> str:
        if self.test == "rank":
            return f"the Wilcoxon–Mann–Whitney test, exact if both groups are under {EXACT_BELOW}"
        test = "Welch's t test" if self.is_welch else "a two-sample t test with a pooled variance"
        return f"{test}, adjusted for the baseline (ANCOVA)" if self.baseline_correlation else test
