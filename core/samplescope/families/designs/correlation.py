"""The correlation of two measurements, against 0 or another value."""

from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
from numpy.random import Generator
from scipy import special

from samplescope.arrays import Array
from samplescope.charts.marks import Chart
from samplescope.families.designs.shared import declare, pictures
from samplescope.families.designs.shared.hypothesis import (
    Hypothesis,
    Inference,
    Interval,
    t_interval,
    t_quantile,
)
from samplescope.families.designs.shared.laws import Law, chi_square_nodes
from samplescope.families.designs.shared.moments import Moments, square_root
from samplescope.families.designs.shared.recruits import Recruits
from samplescope.families.designs.shared.signed import (
    NO_CLUSTERS,
    ONE_GROUP,
    SignedDesign,
    usual_half_width,
)
from samplescope.settings.words import written


class Correlation(SignedDesign):
    """Pearson's correlation of two measurements, against 0 or another value.

    Examples
    --------
    >>> ss.plan(ss.designs.Correlation(correlation=0.3)).n
    84
    """

    family, title = "correlation", "Correlation"
    effect_setting, null_effect = "correlation", "null"
    metrics, estimand = usual_half_width(0.1, worst=1), "the correlation"
    arms, law_is_exact = 1, True
    refused = MappingProxyType(
        {
            **ONE_GROUP,
            **dict.fromkeys(NO_CLUSTERS, "clusters have one correlation within and one between"),
        }
    )

    correlation = declare.correlation(0.3, "Correlation", "The true correlation.")
    null = declare.correlation(0, "Reference", "The correlation that the test is to rule out.")

    def contrast(self, size: float) -> float:
        return size

    def draw(self, recruits: Recruits) -> Moments:
        root = square_root([[1, self.correlation], [self.correlation, 1]])
        return recruits.moments(2).mapped(0, root)

    def analyse(self, data: Moments) -> Inference:
        size, scatter = data.size[:, 0], data.scatter[:, 0]
        r = scatter[:, 0, 1] / np.sqrt(scatter[:, 0, 0] * scatter[:, 1, 1])
        z, se = np.arctanh(r), 1 / np.sqrt(np.where(size > 3, size - 3, np.nan))

        def p_value(null: float, side: int) -> Array:
            if null:
                return np.asarray(special.ndtr(side * (np.arctanh(null) - z) / se))
            return special.stdtr(size - 2, -side * np.sinh(z) * np.sqrt(size - 2))

        return Inference(p_value, lambda alpha: Interval(*np.tanh(t_interval(z, se, alpha))))

    def law(self, sizes: Array) -> Law:
        return _Pearson(self.correlation, sizes[:, 0])

    def picture(self, data: Moments, rng: Generator) -> Chart:
        return pictures.scatter(pictures.units_of(data, rng)[0], "First", "Second")

    def effect_in_words(self, size: float) -> str:
        return f"a correlation of {written(size)}" + (
            f" against {written(self.null)}" if self.null else ""
        )

    def truth_in_words(self) -> str:
        return "The two measurements are jointly normal."

    def interval_in_words(self) -> str:
        return "that of Fisher's z"

    def test_in_words(self) -> str:
        by_z = any(null for null, _ in self.nulls)
        return (
            "Fisher's z test of the correlation" if by_z else "the t test of Pearson's correlation"
        )


@dataclass(frozen=True)
class _Pearson(Law):
    """r/√(1 − r²) is (ρ/√(1 − ρ²) χₙ₋₁ + Z) / χₙ₋₂, with all three independent."""

    truth: float
    size: Array

    def power(self, hypothesis: Hypothesis) -> Array:
        size = self.size[:, None, None]
        spread, spread_weights = chi_square_nodes(size[..., 0] - 1)
        noise, noise_weights = (each.mT for each in chi_square_nodes(size[..., 0] - 2))
        signal = np.sinh(np.arctanh(self.truth)) * np.sqrt(spread)

        def rejects(null: float, side: int, level: float) -> Array:
            cut = side * t_quantile(level, size - 2) / np.sqrt(size - 2)
            if null:
                cut = np.sinh(np.arctanh(null) - side * special.ndtri(level) / np.sqrt(size - 3))
            return np.asarray(special.ndtr(side * (signal - cut * np.sqrt(noise))))

        return np.asarray((hypothesis.chance(rejects) * spread_weights * noise_weights).sum((1, 2)))

    def half_width(self, alpha: float) -> Array:
        z = np.full(len(self.size), np.arctanh(self.truth))
        _, low, high = np.tanh(t_interval(z, 1 / np.sqrt(self.size - 3), alpha))
        return np.asarray((high - low) / 2)
