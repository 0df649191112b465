"""Testing whether a distribution is uniform, which takes far fewer samples than learning it."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
import param
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.special import ndtr

from samplescope.arrays import Array, Indices
from samplescope.charts.marks import Mark
from samplescope.engine.metric import Metric, Theory
from samplescope.engine.study import Estimate, Estimator, Study
from samplescope.engine.trials import Trial
from samplescope.families.classics.die import MAX_N, SIZES, histogram, symbols_parameter, tv
from samplescope.settings.choices import Choices
from samplescope.settings.validation import sample_sizes
from samplescope.views.parts import GridGuide, SoFar, TrialReport, whole_trial
from samplescope.views.settings import n_parameter
from samplescope.views.view import View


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
        verdicts = [
            self.statistic(counts) > self.threshold(counts.sum(), len(counts), data.distance)
            for counts in data.counts
        ]
        return Estimate(tuple(verdicts))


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
                z = (np.floor(threshold) + 0.5 - pairs * two) / np.sqrt(variance)
            return np.asarray(ndtr(z))

        right = chance_to_pass(self.uniform) * (1 - chance_to_pass(self.alternative))
        return pd.DataFrame({"n": np.ravel(n), "collisions": right})


class UniformityView(View):
    """The chance of telling uniform from far, and the two samples of one trial."""

    study_class = UniformityStudy
    main_controls = ("n", "k", "distance", "estimators", "success_rate", "axis")
    introduction = (
        "One die with k faces is fair, and another is at TV ε from fair. A test sees n rolls of "
        "each, and must be right about both. Start by dragging k."
    )
    axes = MappingProxyType({"n": (10, 10_000), "k": (*SIZES, 2000, 5000)})
    sizes_per_decade = 6
    typed = ("k",)
    rerun = staticmethod(whole_trial)
    grid = GridGuide(
        {"k": (128, 256, 512, 1024, 2048, 4096)},
        {"steps": "6", "precision": "0.04", "success_rate": "0.9"},
        (
            "Theory: counting collisions takes of the order of √k/ε² samples, and no test needs "
            "fewer. Learning the distribution first takes k/ε². So expect exponents near ½ and 1.",
        ),
    )

    n = n_parameter(220)

    def annotate(self, so_far: SoFar) -> tuple[list[Mark], list[str]]:
        study = so_far.study
        assert isinstance(study, UniformityStudy)
        testing, learning = np.array([study.k**0.5, study.k]) / study.distance**2
        rates = (
            f"The rates are √k/ε² = {testing:,.0f} for testing, and k/ε² = {learning:,.0f} for "
            "learning. They say how n grows, not its size."
        )
        return super().annotate(so_far)[0], [rates]

    def report(self, trial: Trial, study: Study) -> TrialReport:
        assert isinstance(study, UniformityStudy)
        test, n = study.estimators[0], trial.row["n"]
        threshold = test.threshold(n, study.k, study.distance)
        fair, far = map(test.statistic, trial.data.counts)
        found = f"{fair:.3g} from uniform, and the far one {far:.3g}. Above {threshold:.3g}"
        text = f"The uniform sample is {found} a sample is rejected."
        if isinstance(test, Collisions):
            text = (
                f"The uniform sample has {fair:,.0f} equal pairs, and the far one {far:,.0f}. With "
                f"more than {threshold:,.1f} a sample is rejected."
            )
        text += f" So the test is {'right' if trial.row['correct'] else 'not right'} about both."
        truths = {"uniform": study.uniform, "far": study.alternative}
        charts = {
            name: histogram(truth, counts / n, f"The sample of the {name} die", "Share of rolls")
            for (name, truth), counts in zip(truths.items(), trial.data.counts, strict=True)
        }
        tallest = max((chart.y for chart in charts.values()), key=lambda axis: axis.high)
        return TrialReport(text, {name: replace(c, y=tallest) for name, c in charts.items()})
