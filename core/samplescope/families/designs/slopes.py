"""How fast two groups change over several visits: a mixed model with random slopes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.charts.marks import Chart
from samplescope.families.designs.shared import declare, pictures
from samplescope.families.designs.shared.hypothesis import Inference, wald
from samplescope.families.designs.shared.laws import Student
from samplescope.families.designs.shared.moments import Moments, square_root
from samplescope.families.designs.shared.recruits import Recruits
from samplescope.families.designs.shared.signed import SignedDesign, usual_half_width
from samplescope.settings.vocabulary import option
from samplescope.settings.words import in_percent, written


class Lines(NamedTuple):
    """The sums of each subject's least-squares intercept and slope, by group and last visit."""

    size: Array
    """(trial, group, last visit)."""

    mean: Array
    """(trial, group, last visit, 2)."""

    scatter: Array
    """That of those who finish, over both groups."""

    residual_variance: Array


class Slopes(SignedDesign):
    """The rate of change over several visits in two groups, by a mixed model.

    Each subject has a random intercept and a random slope. Here `dropout` is the share who do not
    finish: they leave evenly after each visit, and their earlier visits count.

    Examples
    --------
    >>> ss.plan(ss.designs.Slopes(difference=1.5, times=[0, 0.5, 1, 1.5, 2], slope_sd=3, sd=4)).n
    218
    """

    family, title, effect_setting = "slopes", "Slopes over time", "difference"
    metrics, estimand = usual_half_width(1), "the difference in slope"

    difference = declare.signed(
        1.5, "Difference in slope", "Treated less control, per unit of time."
    )
    times = declare.Values("0,0.5,1,1.5,2", "Times of the visits", "In any unit, such as years.")
    slope_sd = declare.positive(3, "SD of slopes", "How much subjects' true slopes differ.", 0)
    intercept_sd = declare.positive(7, "SD of intercepts", "How much they differ at first.", 0)
    sd = declare.positive(4, "Residual SD", "How far a visit lies from the subject's own line.")

    @property
    def law_is_exact(self) -> bool:
        return not self.dropout

    @property
    def noise(self) -> Array:
        """The covariance that a residual variance of 1 gives a subject's line, by last visit."""

        def inverses() -> Array:
            rows = np.vander(np.subtract(self.times, self.times[0]), 2, increasing=True)
            return np.linalg.pinv(np.cumsum(rows[:, :, None] * rows[:, None], 0), rtol=0)

        return self._derive("noise", inverses)

    @property
    def covariances(self) -> Array:
        """The whole covariance of a subject's line, by last visit."""
        return np.asarray(
            np.diag([self.intercept_sd, self.slope_sd]) ** 2 + self.sd**2 * self.noise
        )

    def clashes(self) -> Iterator[str]:
        yield from super().clashes()
        if (np.diff(self.times) <= 0).any():
            yield f"Give {option('times')} in order, and each once."

    def rows_drawn(self, n: int) -> float:
        return super().rows_drawn(n) * len(self.times)

    def draw(self, recruits: Recruits) -> Lines:
        rng, early = recruits.rng, len(self.times) - 1
        truth, roots = np.diag([0, self.difference]), square_root(self.covariances)
        whole: Moments = recruits.moments(2).mapped(truth, roots[-1])
        left = np.zeros_like(whole.size) if self.cluster_size else recruits.groups - whole.size
        size: Array = 1.0 * rng.multinomial(left.astype(int), [1 / early] * early)
        noise = (roots[:-1] @ rng.standard_normal((*size.shape, 2, 1)))[..., 0]
        mean = truth[:, None] + noise / np.sqrt(size.clip(1))[..., None]
        size, mean = (
            np.dstack([size, whole.size]),
            np.concatenate([mean, whole.mean[:, :, None]], 2),
        )
        df = (size * (np.arange(early + 1) - 1).clip(0)).sum((1, 2)).clip(1)
        return Lines(size, mean, whole.scatter.sum(1), self.sd**2 * rng.chisquare(df) / df)

    def analyse(self, data: Lines) -> Inference:
        lines, variance, df = self._fit(data)
        return wald(lines[:, 1, 1] - lines[:, 0, 1], np.sqrt(variance[..., 1, 1].sum(1)), df)

    def law(self, sizes: Array) -> Student:
        early, leaving = len(self.times) - 1, 0 if self.cluster_size else self.dropout
        shares = np.append([leaving / (1 - leaving) / early] * early, 1)  # for each who finishes
        information = (shares[:, None, None] * _weights(self.covariances)).sum(0)
        variance = _inverse(information)[1, 1] * self.unit_variance * (1 / sizes).sum(1)
        return Student.plain(self.truth, np.sqrt(variance), sizes.sum(1) - 2)

    def picture(self, data: Lines, rng: Generator) -> Chart:
        times, lines = np.array(self.times), self._fit(data)[0][0]
        means = lines[:, :1] + lines[:, 1:] * (times - times[0])
        return pictures.profiles(times, means, "Time", pictures.ARMS)

    def effect_in_words(self, size: float) -> str:
        return f"a difference in slope of {written(size)}"

    def truth_in_words(self) -> str:
        return (
            f"Subjects are seen at times {declare.listed(np.array(self.times))}. Each has a line "
            f"with an independent normal intercept (SD {written(self.intercept_sd)}) and slope (SD "
            f"{written(self.slope_sd)}), and a residual SD of {written(self.sd)}."
        )

    def loss_in_words(self) -> str:
        lost = f"{in_percent(self.dropout)} of subjects leave at random, evenly after each visit"
        kept = "and are left out" if self.cluster_size else "and their earlier visits are used"
        return f"Before the last visit {lost}, {kept}."

    def test_in_words(self) -> str:
        if self.cluster_size or not self.dropout:
            return "a two-sample t test of the subjects' least-squares slopes"
        return (
            "the t test of group by time in a mixed model with random intercepts and slopes, "
            "by generalised least squares with variances from those who finish"
        )

    def _fit(self, data: Lines) -> tuple[Array, Array, Array]:
        """Return each group's line by generalised least squares, its covariance, and the df."""
        df = data.size[..., -1].sum(1) - 2
        noise = data.residual_variance[:, None, None, None] * (self.noise - self.noise[-1])
        covariances = (data.scatter / df[:, None, None])[:, None] + noise
        weights = data.size[..., None, None] * _weights(covariances)[:, None]
        variance = _inverse(weights.sum(2))
        lines = variance @ (weights @ data.mean[..., None]).sum(2)
        return lines[..., 0], variance, np.where(df > 1, df, np.nan)


def _weights(covariances: Array) -> Array:
    """Invert them. The first visit alone tells nothing of the slope."""
    weights = _inverse(covariances)
    weights[..., 0, :, :] = np.diag([1, 0]) / covariances[..., 0, :1, :1]
    return weights


def _inverse(matrices: Array) -> Array:
    """Invert symmetric 2 × 2 matrices. Unlike NumPy's, a singular one does not stop the rest."""
    determinants = matrices[..., :1, :1] * matrices[..., 1:, 1:] - matrices[..., :1, 1:] ** 2
    return np.asarray(matrices[..., ::-1, ::-1] * [[1, -1], [-1, 1]] / determinants)
