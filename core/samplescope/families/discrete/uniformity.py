"""Testing whether a distribution is uniform, which takes far fewer samples than learning it."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
import param
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.special import ndtr

from samplescope.arrays import Array, Indices
from samplescope.engine.metric import Metric, Theory
from samplescope.engine.study import Estimate, Estimator, Study
from samplescope.families.discrete.learning import MAX_N, symbols_parameter, tv
from samplescope.settings.choices import Choices
from samplescope.settings.validation import sample_sizes


@dataclass(frozen=True, eq=False)
class TwoSamples:
    """The counts of n draws from the uniform distribution, and of n from a far one."""

    counts: tuple[Indices, Indices]
    distance: float


class UniformityTest(Estimator):
    """Calls a sample not uniform when a statistic of its counts is above a threshold."""

    @abstractmethod
    def statistic(self, counts: Indices) -> float:
        """Measure how uneven one sample is."""

    @abstractmethod
    def threshold(self, n: Any, k: int, distance: float) -> Any:
        """Return the most that still passes for uniform, at one n or at an array of them."""

    def fit(self, data: TwoSamples, rng: Generator) -> Estimate[tuple[bool, ...]]:
        # Each sample is judged alone, with no word of which one it is.
        return Estimate(
            tuple(
                self.statistic(counts) > self.threshold(counts.sum(), len(counts), data.distance)
                for counts in data.counts
            )
        )


class Collisions(UniformityTest):
    """Counts the pairs of samples that are equal. A uniform distribution has the fewest."""

    def statistic(self, counts: Indices) -> float:
        return float(counts @ (counts - 1.0)) / 2

    def threshold(self, n: Any, k: int, distance: float) -> Any:
        # A pair is equal with chance 1/k if uniform, and at least (1 + 4ε²)/k if at TV ε.
        return n * (n - 1.0) / 2 * (1 + 2 * distance**2) / k


class LearnFirst(UniformityTest):
    """Learns the distribution, and sees whether that is within ε/2 of uniform."""

    title = "Learn first"

    def statistic(self, counts: Indices) -> float:
        return tv(counts / counts.sum(), np.full(len(counts), 1 / len(counts)))

    def threshold(self, n: Any, k: int, distance: float) -> Any:
        return distance / 2


class UniformityStudy(Study):
    """Is a die with k faces fair, or at TV ε from fair? How many rolls tell the two apart?

    A trial draws n samples from each, and is `correct` when the test is right about both. Each
    setting is a keyword, and `UniformityStudy.param` lists them.

    Examples
    --------
    >>> ss.UniformityStudy(k=4, distance=0.1).alternative.round(3).tolist()
    [0.3, 0.3, 0.2, 0.2]
    """

    family = "uniformity"
    title = "Testing uniformity"
    metrics = MappingProxyType(
        {
            "correct": Metric("A right verdict on both", is_event=True, steady=True),
            "accepts_uniform": Metric("Accepting the uniform one", is_event=True),
            "rejects_far": Metric("Rejecting the far one", is_event=True),
        }
    )
    default_target = ("correct", None)
    theory_curves = MappingProxyType(
        {"collisions": Theory("Collisions, predicted (normal approximation)", ("correct",))}
    )
    main_controls = ("n", "k", "distance", "estimators", "success_rate", "axis")

    k = symbols_parameter(100, 5000)
    distance = param.Number(
        0.25,
        bounds=(0.001, 0.5),
        softbounds=(0.05, 0.5),
        step=0.025,
        label="Distance ε",
        doc="The TV from uniform of the distribution that must be told from it.",
    )
    estimators = Choices(
        UniformityTest,
        ["collisions", "learn_first"],
        label="Tests",
        doc="Each is given the same counts, and is told k and ε.",
        among=(Collisions, LearnFirst),
    )

    @property
    def uniform(self) -> Array:
        """The probability of each symbol, if all are equal."""
        return np.full(self.k, 1 / self.k)

    @property
    def alternative(self) -> Array:
        """The far distribution, and a hard one: half the symbols are moved up, and half down."""
        raised, lowered = self.k // 2, self.k - self.k // 2
        moves = np.repeat([1 / raised, -1 / lowered], [raised, lowered])
        return np.asarray(np.maximum(self.uniform + self.distance * moves, 0))

    @property
    def largest_n(self) -> int:
        return MAX_N

    def generate(self, n: int, rng: Generator) -> TwoSamples:
        uniform, far = self._derive("truths", lambda: (self.uniform, self.alternative))
        return TwoSamples((rng.multinomial(n, uniform), rng.multinomial(n, far)), self.distance)

    def score(
        self,
        estimate: Estimate[tuple[bool, bool]],
        data: TwoSamples,
        rng: Generator,
        metrics: Sequence[str],
    ) -> dict[str, float]:
        assert estimate.model is not None
        false_alarm, caught = estimate.model
        return {
            "correct": caught and not false_alarm,
            "accepts_uniform": not false_alarm,
            "rejects_far": caught,
        }

    def theory(self, n: ArrayLike) -> pd.DataFrame:
        """Return n, and as `collisions` the chance that that test is right about both samples.

        The count of collisions is taken to be normal, with its exact mean and variance.
        """
        sizes = sample_sizes(n)
        sizes[sizes < 2] = np.nan
        pairs = sizes * (sizes - 1) / 2
        threshold = Collisions().threshold(sizes, self.k, self.distance)

        def chance_to_pass(p: Array) -> Array:
            two, three = (p**2).sum(), (p**3).sum()
            variance = pairs * (two - two**2 + 2 * (sizes - 2) * max(three - two**2, 0))
            with np.errstate(divide="ignore"):
                return np.asarray(
                    ndtr((np.floor(threshold) + 0.5 - pairs * two) / np.sqrt(variance))
                )

        right = chance_to_pass(self.uniform) * (1 - chance_to_pass(self.alternative))
        return pd.DataFrame({"n": np.ravel(n), "collisions": right})
