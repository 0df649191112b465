"""The time to an event in two groups, with staggered entry and loss: the log-rank test."""

import functools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import special

from samplescope.arrays import Array, Indices, Mask
from samplescope.charts.marks import Axis, Chart
from samplescope.engine.unit import Unit
from samplescope.families.designs.shared import declare, pictures
from samplescope.families.designs.shared.hypothesis import Inference, Interval, t_interval, z_tail
from samplescope.families.designs.shared.laws import Law, Normal
from samplescope.families.designs.shared.moments import Moments, welch_df
from samplescope.families.designs.shared.recruits import Recruits
from samplescope.families.designs.shared.signed import SignedDesign, usual_half_width
from samplescope.settings.vocabulary import option
from samplescope.settings.words import in_percent, written

NEWTON_STEPS = 8
LINEAR_PART = 0.8158  # of the correlation that a normal copula gives two exponential times


class Times(NamedTuple):
    """Each trial's subjects in order of their time, with the axes (trial, subject)."""

    time: Array
    has_event: Mask
    is_treated: Mask
    place: Indices
    """In the order of recruitment, which keeps each group and each cluster together."""


class Survival(SignedDesign):
    """The time to an event in two groups, by the log-rank test.

    Subjects enter evenly during `accrual`, and the analysis is `follow_up` after the last. Here
    `dropout` is the share lost by the time `dropout_by`. A margin is a hazard ratio, such as 1.3.
    A plan's `events` is the number of events expected.

    Examples
    --------
    >>> trial = ss.designs.Survival(median=12, hazard_ratio=0.7, accrual=24, follow_up=12)
    >>> round(ss.plan(trial).events, -1)
    250
    """

    family, title = "survival", "Survival"
    effect_setting, null_effect, is_ratio = "hazard_ratio", 1.0, True
    metrics, estimand = usual_half_width(0.2), "the hazard ratio"

    median = declare.positive(12, "Control median", "When half have had the event, say in months.")
    hazard_ratio = declare.ratio(0.7, "Hazard ratio", "Below 1, the treated last longer.")
    accrual = declare.positive(24, "Accrual", "How long recruitment takes.", 0)
    follow_up = declare.positive(12, "Follow-up", "From the last entry to the analysis.", 0)
    dropout_by = declare.positive(
        None, "Drop-out by", "The time by which the drop-out share is lost.", unset="the end"
    )
    non_inferiority, equivalence = declare.margins("ratio")

    @property
    def hazards(self) -> Array:
        """That of each group."""
        return np.asarray(math.log(2) / self.median * np.array([1, self.hazard_ratio]))

    @property
    def loss_time(self) -> float:
        """The time by which the share `dropout` is lost."""
        return float(self.dropout_by or self.accrual + self.follow_up)

    @property
    def loss_hazard(self) -> float:
        """The rate at which subjects are lost."""
        return -math.log1p(-self.dropout) / self.loss_time if self.loss_time else 0.0

    @property
    def event_chances(self) -> Array:
        """The chance that a subject's event is seen, in each group."""
        leaving = self.hazards + self.loss_hazard
        still_there = np.exp(-leaving * self.follow_up) * special.exprel(-leaving * self.accrual)
        return np.asarray(self.hazards / leaving * (1 - still_there))

    @property
    def sampling_unit(self) -> Unit:
        unit = super().sampling_unit
        events = unit.rows * float(np.average(self.event_chances, weights=unit.groups))
        return replace(unit, loss=0.0, events=events)  # who is lost still counts until then

    def clashes(self) -> Iterator[str]:
        if not self.accrual + self.follow_up:
            yield f"Nobody is followed for any time. Give {option('follow_up')} above 0."
        yield from super().clashes()

    def inactive(self) -> dict[str, str]:
        return {} if self.dropout else {"dropout_by": "There is no drop-out."}

    def rows_drawn(self, n: int) -> float:
        return n * (self.cluster_size or 1)

    def draw(self, recruits: Recruits) -> Times:
        rng, members = recruits.rng, self.cluster_size or 1
        is_treated = np.repeat([False, True], np.multiply(recruits.groups, members))
        shape = recruits.trials, len(is_treated)
        if icc := self.icc:
            shared = (
                2 * icc / (LINEAR_PART + math.sqrt(LINEAR_PART**2 + 4 * (1 - LINEAR_PART) * icc))
            )
            own = rng.standard_normal((recruits.trials, sum(recruits.groups))).repeat(members, 1)
            draws = -special.log_ndtr(
                shared**0.5 * own + (1 - shared) ** 0.5 * rng.standard_normal(shape)
            )
        else:
            draws = rng.standard_exponential(shape)
        event, end = (
            draws / self.hazards[1 * is_treated],
            self.follow_up + self.accrual * rng.random(shape),
        )
        if self.dropout:
            end = np.minimum(end, rng.standard_exponential(shape) / self.loss_hazard)
        time = np.minimum(event, end)
        order = time.argsort(1)
        time, has_event = (np.take_along_axis(each, order, 1) for each in (time, event <= end))
        return Times(time, has_event, is_treated[order], order)

    def analyse(self, data: Times) -> Inference:
        treated = data.is_treated[:, ::-1].cumsum(1)[:, ::-1]  # still at risk at each time
        control = np.arange(treated.shape[1], 0, -1) - treated

        def score(log_ratio: Array | float) -> tuple[Array, Array, Array, Array | float]:
            """Return Cox's score, its information, variance and df. At 0 it is the log-rank's."""
            ratio = np.exp(log_ratio)
            risk = control + ratio * treated
            share = 1 - control / risk
            residuals = data.has_event * (data.is_treated - share)
            information = (data.has_event * share * (1 - share)).sum(1)
            if not self.cluster_size:
                return residuals.sum(1), information, information, np.inf
            jumps = data.has_event / risk
            exposed = np.where(
                data.is_treated, ratio * (jumps * (1 - share)).cumsum(1), -(jumps * share).cumsum(1)
            )
            return residuals.sum(1), information, *self._between_clusters(residuals - exposed, data)

        at_null = functools.cache(score)

        def p_value(null: float, side: int) -> Array:
            excess, _, variance, df = at_null(null)
            if self.cluster_size:
                return special.stdtr(df, -side * excess / np.sqrt(variance))
            return z_tail(excess, variance, side)

        def interval(alpha: float) -> Interval:
            estimate = np.zeros(len(treated))
            for _ in range(NEWTON_STEPS):
                excess, information, variance, df = score(estimate[:, None])
                estimate = estimate + (excess / information).clip(-1, 1)
            return t_interval(estimate, np.sqrt(variance) / information, alpha, df)

        return Inference(p_value, interval)

    def law(self, sizes: Array) -> Law:
        members = self.cluster_size or 1
        events = members * sizes @ self.event_chances / (1 + (members - 1) * (self.icc or 0))
        return Normal(self.truth, sizes.sum(1) / np.sqrt(events * sizes.prod(1)))  # Schoenfeld's

    def picture(self, data: Times, rng: Generator) -> Chart:
        curves = []
        for own in (~data.is_treated[0], data.is_treated[0]):
            time, has_event = np.append(0, data.time[0, own]), data.has_event[0, own]
            free = np.append(1, np.cumprod(1 - has_event / np.arange(own.sum(), 0, -1)))
            shown = np.unique(np.linspace(0, own.sum(), pictures.MOST_DOTS).astype(int))
            curves.append((time[shown].repeat(2)[1:], 100 * free[shown].repeat(2)[:-1]))
        x = Axis("Time since entry", 0, self.accrual + self.follow_up)
        return pictures.lines(x, Axis("Without the event, %", 0, 104), curves, pictures.ARMS)

    def effect_in_words(self, size: float) -> str:
        return f"a hazard ratio of {written(size)}"

    def truth_in_words(self) -> str:
        entry = f"evenly over {written(self.accrual)} units of time" if self.accrual else "at once"
        return (
            f"Times to the event are exponential, with a median of {written(self.median)} among "
            f"controls. Subjects enter {entry}, and the analysis comes {written(self.follow_up)} "
            "units of time after the last entry."
        )

    def loss_in_words(self) -> str:
        lost = f"{in_percent(self.dropout)} by a time of {written(self.loss_time)} after entry"
        return f"Subjects are lost at a steady rate, {lost}, and are censored then."

    def interval_in_words(self) -> str:
        return "Wald's, in a Cox regression"

    def test_in_words(self) -> str:
        has_margin = self.non_inferiority or self.equivalence
        test = "Cox's score (log-rank) test at the margin" if has_margin else "the log-rank test"
        return (
            f"{test}, with a cluster-robust variance and t quantiles" if self.cluster_size else test
        )

    def _between_clusters(self, residuals: Array, data: Times) -> tuple[Array, Array]:
        """Return the score's variance and Welch's df, from its clusters' parts in each group."""
        recruited = np.empty_like(residuals)
        np.put_along_axis(recruited, data.place, residuals, 1)
        parts = recruited.reshape(len(recruited), -1, self.cluster_size).sum(2, keepdims=True)
        controls = self.sampling_unit.by_group(parts.shape[1])[0]
        size, _, scatter = Moments.of(np.split(parts, [controls], 1))
        # A cluster pulls its own group's hazard towards itself, which hides some of its part.
        shares = scatter[..., 0, 0] * (size / (size - 1)) ** 2
        return shares.sum(1), welch_df(shares, size - 1)
