"""One or two groups seen at several visits, by the F tests of a repeated-measures ANOVA."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.charts.marks import Chart
from samplescope.families.designs.shared import declare, pictures
from samplescope.families.designs.shared.hypothesis import Inference
from samplescope.families.designs.shared.laws import Snedecor
from samplescope.families.designs.shared.moments import GroupMeans, Moments, square_root
from samplescope.families.designs.shared.patterns import (
    PatternDesign,
    average,
    differences,
    noncentrality,
)
from samplescope.families.designs.shared.recruits import Recruits
from samplescope.settings.vocabulary import option
from samplescope.settings.words import written

_TERMS = {"time": "time", "group": "group", "interaction": "group by time"}


class RepeatedMeasures(PatternDesign):
    """One or two groups measured at several visits, by repeated-measures ANOVA.

    Any two visits have the same correlation. A subject who drops out is left out altogether.

    Examples
    --------
    >>> ss.plan(ss.designs.RepeatedMeasures(means=[0, 2, 4, 5], sd=10, correlation=0.5)).n
    39
    >>> two = ss.designs.RepeatedMeasures(means=[0, 0, 0], treated=[0, 2.5, 5], correlation=0.6)
    >>> ss.plan(two).groups
    (63, 63)
    """

    family, title, law_is_exact = "repeated_measures", "Repeated measures", True

    means = declare.Values("0,2,4,5", "Means", "At each visit; with two groups, the controls'.")
    treated = declare.Values(None, "Treated means", "At each visit, if there is a second group.")
    sd = declare.sd("The standard deviation of the outcome at one visit.")
    correlation = declare.correlation(0.5, "Correlation", "Between any two visits of a subject.", 0)
    tested = declare.choice(
        "What is tested",
        "By default time in one group, and in two whether they change differently.",
        {"auto": "To suit the groups"} | {key: text.capitalize() for key, text in _TERMS.items()},
    )

    @property
    def arms(self) -> int:
        return 2 if self.treated else 1

    @property
    def term(self) -> str:
        """What is tested."""
        return self.tested if self.tested != "auto" else "interaction" if self.treated else "time"

    @property
    def contrasts(self) -> tuple[Array, Array]:
        """That, as orthonormal rows across the groups and across the visits."""
        groups = average if self.term == "time" else differences
        visits = average if self.term == "group" else differences
        return self._derive("contrasts", lambda: (groups(self.arms), visits(len(self.means))))

    @property
    def covariance(self) -> Array:
        """That of a subject's visits."""
        return np.asarray(
            self.sd**2 * (self.correlation + (1 - self.correlation) * np.eye(len(self.means)))
        )

    def clashes(self) -> Iterator[str]:
        visits = len(self.means)
        if self.treated and len(self.treated) != visits:
            yield f"{option('treated')} needs a mean for each of the {visits} visits."
        if self.term != "time" and not self.treated:
            yield f"That test compares two groups. Give {option('treated')}, or test time."
        if self.correlation <= -1 / (visits - 1):
            yield f"With {visits} visits, {option('correlation')} must be above −1/{visits - 1}."
        yield from super().clashes()

    def rows_drawn(self, n: int) -> float:
        return super().rows_drawn(n) * len(self.means)

    def patterns(self) -> tuple[Array, Array]:
        means, (groups, visits) = np.array([self.means, self.treated][: self.arms]), self.contrasts
        return means, means - groups.T @ groups @ means @ visits.T @ visits

    def draw(self, recruits: Recruits) -> Moments:
        return recruits.moments(len(self.means)).mapped(
            self.pattern(), square_root(self.covariance)
        )

    def analyse(self, data: Moments) -> Inference:
        groups, visits = self.contrasts
        return GroupMeans.fit(data.mapped(0, visits)).f_test(groups)

    def law(self, sizes: Array) -> Snedecor:
        groups, visits = self.contrasts
        noise = np.sqrt(visits[0] @ self.covariance @ visits[0] * self.unit_variance)
        shift = noncentrality(groups, self.pattern() @ visits.T / noise, sizes)
        return Snedecor(shift, len(visits), (sizes.sum(1) - self.arms) * len(visits))

    def picture(self, data: Moments, rng: Generator) -> Chart:
        visits = np.arange(1.0, len(self.means) + 1)
        return pictures.profiles(
            visits, data.mean[0], "Visit", pictures.ARMS if self.treated else [""]
        )

    def effect_in_words(self, size: float) -> str:
        return f"the effect of {_TERMS[self.term]} in means of {declare.listed(self.pattern(size))}"

    def truth_in_words(self) -> str:
        return (
            f"The outcome is normal at all {len(self.means)} visits, with SD {written(self.sd)} "
            f"and a correlation of {written(self.correlation)} between any two."
        )

    def test_in_words(self) -> str:
        return (
            f"the F test of {_TERMS[self.term]} in a repeated-measures ANOVA, with no correction "
            "for sphericity"
        )
