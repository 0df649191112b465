"""Learning a plane from labelled points: 1/ε by the right method, and 1/ε² by a natural one."""

import math
from collections.abc import Sequence
from types import MappingProxyType

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike

from samplescope.arrays import Array
from samplescope.charts.marks import BLUE, GREY, ORANGE, VERMILION, Area, Axis, Chart, Dots, Line
from samplescope.engine.metric import Theory
from samplescope.engine.study import Estimate, Estimator, Study
from samplescope.engine.trials import Trial
from samplescope.families.classics.problem import (
    InDimensions,
    dimension,
    error_metric,
    theory_table,
)
from samplescope.numerics.draws.ziggurat import standard_normal
from samplescope.settings.validation import sample_sizes
from samplescope.views.parts import GridGuide, TrialReport, whole_trial
from samplescope.views.view import View

SHOWN = 600
Labelled = tuple[Array, Array]
"""Points, and a label of ±1 for each."""


class MaxMargin(Estimator):
    """The plane that separates the labels with the widest gap."""

    title = "Widest margin"

    def fit(self, data: Labelled, rng: Generator) -> Estimate[Array]:
        from scipy.optimize import nnls

        signed, batch = data[0] * data[1][:, None], 10 * data[0].shape[1]
        plane, kept, least = signed.sum(0), np.empty(0, int), np.inf
        # Few points touch the margin, so fit those that lie nearest until no other is inside it.
        while len(inside := np.flatnonzero((margins := signed @ plane) < least)):
            kept = np.union1d(kept, inside[margins[inside].argsort()[:batch]])
            # The shortest w with label × x·w ≥ 1: Lawson and Hanson's least-distance programme.
            rows = np.vstack([signed[kept].T, np.ones(len(kept))])
            plane = nnls(rows, np.eye(len(rows))[-1], maxiter=100 * len(rows))[0] @ signed[kept]
            least = (signed @ plane)[kept].min()
        return Estimate(plane)


class Average(Estimator):
    """The plane that faces the average of label × point."""

    def fit(self, data: Labelled, rng: Generator) -> Estimate[Array]:
        return Estimate(data[1] @ data[0])


class HalfspaceStudy(InDimensions):
    """A plane labels points by the side that they lie on. How many labels find the plane?

    The points are standard normal, and the plane goes through 0. No label is ever wrong.

    Examples
    --------
    >>> ss.HalfspaceStudy(k=10).theory(1000)[["max_margin", "average"]].round(3).values.tolist()
    [[0.005, 0.038]]
    """

    family, title = "halfspace", "Halfspaces"
    estimators = (MaxMargin, Average)
    metrics = error_metric("Error", "the share of fresh points that get the wrong label", 0.02, 1)
    default_target = ("error", 0.02)
    theory_curves = MappingProxyType(
        {
            "max_margin": Theory("Widest margin: k/2n (asymptotic)", ("error",), "rate"),
            "average": Theory("Average (asymptotic)", ("error",)),
            "bound": Theory("Any separating plane: the VC bound", ("error",), "bound"),
        }
    )

    k = dimension(10, 100, 500, "How many coordinates a point has.", least=2)

    def generate(self, n: int, rng: Generator) -> Labelled:
        x = standard_normal(rng, n, self.k)
        return x, np.copysign(1, x[:, 0])  # neither method prefers any direction

    def score(
        self, estimate: Estimate[Array], data: Labelled, rng: Generator, metrics: Sequence[str]
    ) -> dict[str, float]:
        assert estimate.model is not None
        return {
            "error": math.atan2(np.linalg.norm(estimate.model[1:]), estimate.model[0]) / math.pi
        }

    def theory(self, n: ArrayLike) -> pd.DataFrame:
        """Return n, each method's mean error for large k, and a `bound` for any that separates."""
        sizes, k = sample_sizes(n), self.k
        average = np.arctan(np.sqrt(np.pi * (k - 1) / (2 * sizes))) / np.pi
        # The chance of an error above ε is at most 2 (2en/k)ᵏ 2^(−nε/2). This is its integral.
        bound = 2 * (k * np.log2(2 * math.e * sizes / k) + 1 + 1 / np.log(2)) / sizes
        widest, bound = (np.where(sizes > 2 * k, each, np.nan) for each in (k / (2 * sizes), bound))
        return theory_table(n, max_margin=widest, average=average, bound=bound)


class HalfspaceView(View):
    """The error against n, and the two planes among one trial's points."""

    study_class = HalfspaceStudy
    typed = ("n", "k")
    axes = MappingProxyType({"n": (10, 10_000), "k": (2, 3, 5, 10, 20, 50, 100)})
    rerun = staticmethod(whole_trial)
    grid = GridGuide(
        {"k": (4, 8, 16, 32, 64, 128)},
        theory=(
            "Theory: the widest margin takes of the order of k/ε labels, and the average k/ε².",
        ),
    )

    def report(self, trial: Trial, study: Study) -> TrialReport:
        (x, labels), found = trial.data, trial.estimate.model
        assert found is not None
        # Seen along the line in which the two planes meet, both are lines.
        across, up = x[:SHOWN, 1:] @ found[1:] / np.linalg.norm(found[1:]), x[:SHOWN, 0]
        angle, ends, is_above = math.pi * trial.row["error"], np.array([-9, 9]), labels[:SHOWN] > 0
        fit = np.outer([math.cos(angle), -math.sin(angle)], ends)
        wedges = np.column_stack([[-9, 0], fit, [9, 0]])
        marks = [
            Area(wedges[0], wedges[1], VERMILION, "Labelled wrongly", 0.35),
            Dots(across[is_above], up[is_above], BLUE, "Label +", 0.6, size=5),
            Dots(across[~is_above], up[~is_above], ORANGE, "Label −", 0.6, "square", 5),
            Line(ends, [0, 0], GREY, "The truth", dash="dashed"),
            Line(fit[0], fit[1], VERMILION, "The fit"),
        ]
        chart = Chart(Axis("", -3, 3, ticks={}), Axis("", -3, 3, ticks={}), marks)
        text = (
            f"The planes meet at {math.degrees(angle):.2g}°, so {trial.row['error']:.2%} of fresh "
            f"points get the wrong label. Of the trial's own points, the number wrong is "
            f"{(x @ found * labels <= 0).sum():,}."
        )
        return TrialReport(text, {"planes": chart}, {"planes": 280})
