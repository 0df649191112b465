"""The means of several groups, by an F test: one-way or two-way, with a baseline or without."""

from collections.abc import Sequence
from types import MappingProxyType

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.charts.marks import Chart
from samplescope.families.designs.shared import declare, pictures
from samplescope.families.designs.shared.hypothesis import Inference
from samplescope.families.designs.shared.laws import Snedecor, beta_nodes
from samplescope.families.designs.shared.moments import GroupMeans, Moments, with_baseline
from samplescope.families.designs.shared.patterns import (
    PatternDesign,
    average,
    differences,
    noncentrality,
)
from samplescope.families.designs.shared.recruits import Recruits
from samplescope.settings.words import written


class Anova(PatternDesign):
    """The means of several equal groups, by the one-way F test.

    With `baseline_correlation` it is adjusted for a baseline (ANCOVA).

    Examples
    --------
    >>> ss.plan(ss.designs.Anova(means=[10, 12, 15], sd=6)).groups
    (29, 29, 29)
    """

    family, title, law_is_exact = "anova", "One-way ANOVA", True
    refused = MappingProxyType({**PatternDesign.refused, "allocation": "its groups are equal"})

    means = declare.Values("10,12,15", "Means", "The true mean of each group.")
    sd = declare.sd()
    baseline_correlation = declare.baseline_correlation()

    @property
    def arms(self) -> int:
        return np.size(self.means)

    @property
    def contrasts(self) -> Array:
        """What is tested, as orthonormal rows."""
        return self._derive("contrasts", lambda: differences(self.arms))

    @property
    def names(self) -> Sequence[str]:
        """What the picture calls each group."""
        return [str(i + 1) for i in range(self.arms)]

    def patterns(self) -> tuple[Array, Array]:
        means = np.array(self.means)
        tested = self.contrasts.T @ self.contrasts @ means.ravel()
        return means, means - tested.reshape(means.shape)

    def draw(self, recruits: Recruits) -> Moments:
        matrix = with_baseline(self.sd, self.baseline_correlation)
        variables = matrix.shape[-1]
        return recruits.moments(variables).mapped(
            np.outer(self.pattern(), np.eye(1, variables)), matrix
        )

    def analyse(self, data: Moments) -> Inference:
        return GroupMeans.fit(data, bool(self.baseline_correlation)).f_test(self.contrasts)

    def law(self, sizes: Array) -> Snedecor:
        noise = self.sd * np.sqrt((1 - self.baseline_correlation**2) * self.unit_variance)
        shift = noncentrality(self.contrasts, self.pattern().reshape(-1, 1) / noise, sizes)
        terms, df = len(self.contrasts), sizes.sum(1) - self.arms
        if not self.baseline_correlation:
            return Snedecor(shift, terms, df)
        balance, weights = beta_nodes(df / 2, 0.5)  # the groups' baselines differ by chance
        return Snedecor(shift * balance, terms, df - 1, weights)

    def picture(self, data: Moments, rng: Generator) -> Chart:
        return pictures.normal_dots(data, self.names, "Outcome", rng)

    def effect_in_words(self, size: float) -> str:
        return f"means of {declare.listed(self.pattern(size))}"

    def truth_in_words(self) -> str:
        baseline = declare.baseline_in_words(self.baseline_correlation)
        return f"The outcome is normal, with SD {written(self.sd)} in each group{baseline}."

    def test_in_words(self) -> str:
        return f"the F test of a one-way {'ANCOVA' if self.baseline_correlation else 'ANOVA'}"


class FactorialAnova(Anova):
    """Two crossed factors with equal cells, by the F test of one factor or of their interaction.

    `means` has a row for each level of A, and a column for each level of B.

    Examples
    --------
    >>> ss.plan(ss.designs.FactorialAnova(means=[[50, 50], [50, 55]], sd=10)).n
    508
    """

    family, title = "factorial_anova", "Factorial ANOVA"

    means = declare.Values(
        "50,50;50,55",
        "Cell means",
        "A row for each level of A, with semicolons between. The columns are the levels of B.",
        axes=2,
    )
    tested = declare.choice(
        "What is tested",
        "A factor is averaged over the other, with the interaction in the model.",
        {"interaction": "The interaction", "rows": "A (the rows)", "columns": "B (the columns)"},
    )

    @property
    def contrasts(self) -> Array:
        def crossed() -> Array:
            rows, columns = np.shape(self.means)
            across_rows = average if self.tested == "columns" else differences
            across_columns = average if self.tested == "rows" else differences
            return np.kron(across_rows(rows), across_columns(columns))

        return self._derive("contrasts", crossed)

    @property
    def names(self) -> Sequence[str]:
        return [f"A{i + 1}B{j + 1}" for i, j in np.ndindex(np.shape(self.means))]

    @property
    def term(self) -> str:
        """What is tested, in words."""
        names = {"rows": "the main effect of A", "columns": "the main effect of B"}
        return names.get(self.tested, "the interaction")

    def effect_in_words(self, size: float) -> str:
        return f"{self.term} in cell {super().effect_in_words(size)}"

    def test_in_words(self) -> str:
        kind = "ANCOVA" if self.baseline_correlation else "ANOVA"
        return f"the F test of {self.term} in a two-way {kind} with an interaction"
