"""The mean of a law with a heavy tail: what it costs to be very sure."""

from collections.abc import Sequence
from types import MappingProxyType

import numpy as np
import pandas as pd
import param
from numpy.random import Generator
from numpy.typing import ArrayLike

from samplescope.arrays import Array, Indices
from samplescope.charts.marks import (
    BLUE,
    GREY,
    ORANGE,
    VERMILION,
    Chart,
    Dots,
    Line,
    Mark,
    axis_over,
)
from samplescope.engine.metric import Theory
from samplescope.engine.study import Estimate, Estimator, Study
from samplescope.engine.trials import Trial
from samplescope.families.classics.problem import error_metric, theory_table
from samplescope.settings.validation import sample_sizes
from samplescope.views.parts import GridGuide, TrialReport, whole_trial
from samplescope.views.view import View

MOST_DOTS = 1000


class Mean(Estimator):
    """The plain average."""

    def fit(self, data: Array, rng: Generator) -> Estimate[float]:
        return Estimate(float(data.sum()) / len(data))


class MedianOfMeans(Estimator):
    """The median of some blocks' averages. One wild value spoils only its own block."""

    title = "Median of means"

    blocks = param.Integer(
        10,
        bounds=(1, 1000),
        softbounds=(1, 50),
        label="Blocks",
        doc="More are safer, and more biased.",
    )

    def means(self, data: Array) -> tuple[Indices, Array]:
        """Return where the blocks begin and end, and their averages."""
        count = min(self.blocks, len(data))
        edges = np.arange(count + 1) * len(data) // count
        return edges, np.add.reduceat(data, edges[:-1]) / np.diff(edges)

    def fit(self, data: Array, rng: Generator) -> Estimate[float]:
        means = np.sort(self.means(data)[1])
        return Estimate(float(means[len(means) // 2] + means[(len(means) - 1) // 2]) / 2)


class HeavyTailStudy(Study):
    """Now and then a value is huge, as incomes are. How many values find the mean, almost surely?

    The law is Pareto's, moved and scaled to have mean 0 and variance 1.

    Examples
    --------
    >>> ss.HeavyTailStudy(tail=2.5).theory(100)["bound"].item()
    0.1
    """

    family, title = "heavy_tail", "Heavy tails"
    estimators = (Mean, MedianOfMeans)
    metrics = error_metric("Error", "the distance from the true mean, in standard deviations", 0.2)
    default_target = ("error", 0.2)
    theory_curves = MappingProxyType(
        {
            "mean": Theory("The mean, by the normal law (asymptotic)", ("error",)),
            "bound": Theory("The mean: upper bound 1/√n", ("error",), "bound"),
        }
    )

    tail = param.Number(
        2.5,
        bounds=(2.01, 1000),
        softbounds=(2.1, 8),
        step=0.1,
        label="Tail index",
        doc="The chance of a value beyond t falls as 1/t to this power. Lower is wilder.",
    )

    def generate(self, n: int, rng: Generator) -> Array:
        tail = self.tail
        # NumPy's Pareto law starts at 0, and has the mean 1/(tail − 1).
        return np.asarray((rng.pareto(tail, n) * (tail - 1) - 1) * ((tail - 2) / tail) ** 0.5)

    def score(
        self, estimate: Estimate[float], data: Array, rng: Generator, metrics: Sequence[str]
    ) -> dict[str, float]:
        assert estimate.model is not None
        return {"error": abs(estimate.model)}

    def theory(self, n: ArrayLike) -> pd.DataFrame:
        """Return n, the plain `mean`'s mean error for large n, and a `bound` on that at every n."""
        bound = 1 / np.sqrt(sample_sizes(n))
        return theory_table(n, mean=np.sqrt(2 / np.pi) * bound, bound=bound)


class HeavyTailView(View):
    """The error against n, and one trial's values with their blocks."""

    study_class = HeavyTailStudy
    typed = ("n", "success_rate")
    axes = MappingProxyType({"n": (10, 4640), "tail": (2.1, 2.3, 2.5, 3, 4, 6, 8)})
    precision = 0.1  # at 99.9%, more would take too many trials
    rerun = staticmethod(whole_trial)
    grid = GridGuide(
        {"tail": (2.2, 2.5, 3, 4, 6, 8)},
        {"across": "success_rate", "down": "none", "steps": "4", "precision": "0.15"},
        (
            "Theory: with only a variance to go on, the mean needs a power of 1/δ. The median of "
            "about log(1/δ) means needs only log(1/δ), but it wins only where δ is small.",
        ),
    )

    def report(self, trial: Trial, study: Study) -> TrialReport:
        values, method, found = trial.data, study.estimators[0], float(trial.estimate.model or 0)
        n = len(values)
        shown = np.union1d(np.arange(0, n, 1 + n // MOST_DOTS), values.argsort()[-20:])
        marks: list[Mark] = [
            Dots(shown + 1, values[shown], BLUE, "Values", 0.5, size=5),
            Line([1, n], [0, 0], GREY, "The true mean", dash="dashed"),
            Line([1, n], [found] * 2, VERMILION, "The estimate"),
        ]
        if isinstance(method, MedianOfMeans):
            edges, means = method.means(values)
            marks.insert(
                1, Line(edges.repeat(2)[1:-1] + 0.5, means.repeat(2), ORANGE, "Blocks' means")
            )
        chart = Chart(axis_over("Sample", [[1, n]]), axis_over("Value", [values, [-1, 3]]), marks)
        text = (
            f"The estimate is off by {abs(found):.2g}. The largest value is {values.max():.3g}, "
            f"which alone moves the plain mean by {values.max() / n:.2g}."
        )
        return TrialReport(text, {"values": chart}, {"values": 280})
