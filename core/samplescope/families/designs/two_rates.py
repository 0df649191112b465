"""Two groups' rates of events that can recur: a Poisson or negative binomial regression."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import special

from samplescope.arrays import Array
from samplescope.charts.marks import Chart
from samplescope.families.designs.shared import declare, pictures
from samplescope.families.designs.shared.hypothesis import Inference, wald
from samplescope.families.designs.shared.laws import Law, Normal, Student
from samplescope.families.designs.shared.moments import Moments, welch_df
from samplescope.families.designs.shared.recruits import Recruits
from samplescope.families.designs.shared.signed import SignedDesign, usual_half_width
from samplescope.settings.scales import Scale, even_stops
from samplescope.settings.vocabulary import option
from samplescope.settings.words import written

MOST_EVENTS = 50_000  # of one subject
BISECTIONS, LOG_DISPERSIONS = 18, (-12.0, 8.0)


class Counts(NamedTuple):
    """Each group's size and mean count, and how many of both groups have more than 0, 1, 2, …"""

    size: Array
    mean: Array
    exceeding: Array


class TwoRates(SignedDesign):
    """The rates of events that can recur in two groups, by Poisson or negative binomial regression.

    A margin is a rate ratio, such as 1.25. `half_width` is that of the ratio's logarithm.

    Examples
    --------
    >>> flares = ss.designs.TwoRates(control=0.8, rate_ratio=0.7, dispersion=0.7, follow_up=0.75)
    >>> round(ss.power(flares, n=674).power, 1)
    0.8
    """

    family, title = "two_rates", "Two rates"
    effect_setting, null_effect, is_ratio = "rate_ratio", 1.0, True
    metrics, estimand = usual_half_width(0.2), "the rate ratio"

    control = declare.positive(0.8, "Control rate", "Events per subject in one unit of time.")
    rate_ratio = declare.ratio(0.7, "Rate ratio", "The treated rate over the control rate.")
    dispersion = Scale(
        0,
        even_stops(0, 3, 0.05),
        (0, 100),
        label="Dispersion",
        doc="A count of mean μ has the variance μ + dispersion × μ². Real counts seldom have 0.",
    )
    follow_up = declare.positive(1, "Follow-up", "How long each subject is followed.")
    non_inferiority, equivalence = declare.margins("ratio")

    @property
    def means(self) -> Array:
        """A subject's expected count in each group."""
        return np.asarray(self.control * self.follow_up * np.array([1, self.rate_ratio]))

    @property
    def between(self) -> Array:
        """The variance of the clusters' own means that gives the ICC, in each group."""
        icc, within = self.icc or 0, self.means + self.dispersion * self.means**2
        return np.asarray(icc * within / (1 - icc * (1 + self.dispersion)))

    @property
    def most_events(self) -> int:
        """A count that hardly one subject in 10¹² exceeds."""
        mean = self.means.max()
        return (
            int(
                mean
                + 8 * np.sqrt(mean)
                + 30 * self.dispersion * mean
                + 8 * mean * self.dispersion**0.5
            )
            + 12
        )

    def clashes(self) -> Iterator[str]:
        yield from super().clashes()
        if (self.most_events if self.dispersion else self.means.max()) > MOST_EVENTS:
            yield "That is too many events for one subject to count. Compare two means instead."
        if (self.icc or 0) * (1 + self.dispersion) >= 1:
            highest = written(1 / (1 + self.dispersion))
            yield f"With that dispersion, {option('icc')} must be below {highest}."

    def rows_drawn(self, n: int) -> float:
        return n if self.cluster_size else self.most_events if self.dispersion else 1

    def draw(self, recruits: Recruits) -> Counts | Moments:
        rng, dispersion = recruits.rng, self.dispersion
        if self.cluster_size:
            rates = []
            for members, mean, between in zip(
                recruits.members(), self.means, self.between, strict=True
            ):
                own = (
                    rng.gamma(mean**2 / between, between / mean, members.shape) if between else mean
                )
                exposure = rng.gamma(members / dispersion, dispersion) if dispersion else members
                rates.append((rng.poisson(own * exposure) / members)[..., None])
            return Moments.of(rates)
        size = recruits.retained()
        if not dispersion:
            return Counts(size, rng.poisson(size * self.means) / size, size[:, :0])
        events, shape = np.arange(self.most_events + 1), 1 / dispersion
        odds = dispersion * self.means[:, None]
        heights = special.gammaln(events + shape) - special.gammaln(events + 1)
        chances = special.softmax(heights + events * np.log(odds / (1 + odds)), 1)
        subjects = rng.multinomial(size.astype(int), chances)  # by their number of events
        exceeding = size.sum(1, keepdims=True) - subjects.sum(1).cumsum(1)
        return Counts(size, subjects @ events / size, exceeding)

    def analyse(self, data: Counts | Moments) -> Inference:
        size, df = data.size, data.size.sum(1) - 2
        if isinstance(data, Moments):
            mean = data.mean[..., 0]
            parts = data.scatter[..., 0, 0] / (size - 1) / size / mean**2
            df = welch_df(parts, size - 1)
        elif self.dispersion:
            mean = data.mean
            parts = (1 / mean + _likeliest_dispersion(data)[:, None]) / size * (1 + 2 / df[:, None])
        else:
            mean, parts, df = data.mean, 1 / (data.mean * size), np.full(len(size), np.inf)
        return wald(np.log(mean[:, 1] / mean[:, 0]), np.sqrt(parts.sum(1)), df)

    def law(self, sizes: Array) -> Law:
        means, between = self.means, self.between
        variance = between + means + self.dispersion * (means**2 + between)
        se = np.sqrt((variance / means**2 / sizes).sum(1) * self.unit_variance)
        return (
            Student.plain(self.truth, se, sizes.sum(1) - 2)
            if self.cluster_size
            else Normal(self.truth, se)
        )

    def picture(self, data: Counts | Moments, rng: Generator) -> Chart:
        return pictures.bars(data.mean.ravel() / self.follow_up, pictures.ARMS, "Rate of events")

    def effect_in_words(self, size: float) -> str:
        return f"a rate ratio of {written(size)}"

    def truth_in_words(self) -> str:
        law = f"negative binomial, with the variance μ + {written(self.dispersion)} μ²"
        law = law if self.dispersion else "Poisson"
        return (
            f"Controls have events at a rate of {written(self.control)}, and the follow-up is "
            f"{written(self.follow_up)}, in the same unit of time. Counts are {law}."
        )

    def interval_in_words(self) -> str:
        return "Wald's, for the logarithm of the ratio"

    def test_in_words(self) -> str:
        if self.cluster_size:
            return "Welch's t test of the log rate ratio"
        if self.dispersion:
            return "the t test of the log rate ratio in a negative binomial regression"
        return "the Wald test of the log rate ratio in a Poisson regression"


def _likeliest_dispersion(data: Counts) -> Array:
    """Find where the negative binomial score is 0. Each group's likeliest mean is its own."""
    exceeding = data.exceeding[:, : np.count_nonzero(data.exceeding.any(0))]
    events, (low, high) = np.arange(exceeding.shape[1]), LOG_DISPERSIONS
    logs, step = np.full((len(exceeding), 1), (low + high) / 2), (high - low) / 4
    for _ in range(BISECTIONS):
        dispersion = np.exp(logs)
        pull = data.size * (np.log1p(dispersion * data.mean) / dispersion - data.mean) / dispersion
        score = (exceeding * events / (1 + dispersion * events)).sum(1) + pull.sum(1)
        logs, step = logs + step * np.sign(score)[:, None], step / 2
    return np.asarray(np.exp(logs[:, 0]))
