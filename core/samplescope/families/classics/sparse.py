"""Recovering a few spikes from fewer measurements than unknowns: success falls off a cliff."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import pandas as pd
import param
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.special import ndtr

from samplescope.arrays import Array
from samplescope.charts.curves import error_bars
from samplescope.charts.marks import BLUE, GREEN, GREY, Chart, Dots, Line, Mark, axis_over
from samplescope.engine.metric import Metric, Theory
from samplescope.engine.study import Estimate, Estimator, Study
from samplescope.engine.trials import Trial
from samplescope.errors import SettingError
from samplescope.families.classics.problem import InDimensions, dimension, theory_table
from samplescope.settings.validation import sample_sizes
from samplescope.settings.vocabulary import option
from samplescope.views.parts import GridGuide, SoFar, TrialReport, whole_trial
from samplescope.views.settings import n_parameter, trials_parameter
from samplescope.views.view import View

PENALTY, TOLERANCE = 1e-5, 1e-5


class Measured(NamedTuple):
    """Random sums of the unknowns. An estimator sees only the first two."""

    matrix: Array
    y: Array
    truth: Array


class BasisPursuit(Estimator):
    """Of all the solutions, the one whose absolute values have the least sum."""

    title = "Basis pursuit"

    def fit(self, data: Measured, rng: Generator) -> Estimate[Array]:
        from scipy.optimize import nnls

        # As the penalty on that sum vanishes, this solves the linear programme, and far sooner.
        enough = data.matrix[: 2 * data.matrix.shape[1]]  # more equations would only repeat these
        both = np.hstack([enough, -enough])
        rows = np.vstack([both, np.full(both.shape[1], PENALTY)])
        parts, _ = nnls(rows, np.append(data.y[: len(enough)], 0), maxiter=50 * both.shape[1])
        return Estimate(np.subtract(*np.split(parts, 2)))


class SparseStudy(InDimensions):
    """Only a few of k unknowns are not 0. How many random sums of them find them all exactly?

    Examples
    --------
    >>> round(ss.SparseStudy(k=100, nonzero=5).cliff, 1)
    20.4
    """

    family, title = "sparse", "Sparse recovery"
    estimators = (BasisPursuit,)
    metrics = MappingProxyType({"exact": Metric("Exact recovery", is_event=True, steady=True)})
    default_target = ("exact", None)
    theory_curves = MappingProxyType({"cliff": Theory("The cliff (asymptotic)", ("exact",))})

    k = dimension(100, 1000, 2000, "How many unknowns there are.", least=2)
    nonzero = param.Integer(
        5, bounds=(1, 2000), softbounds=(1, 40), label="Spikes", doc="How many of them are not 0."
    )

    @property
    def cliff(self) -> float:
        """The n at which recovery becomes likely (Amelunxen, Lotz, McCoy and Tropp, 2014)."""
        t, share = np.linspace(0, 5, 5001), self.nonzero / self.k
        tail = (1 + t**2) * ndtr(-t) - t * np.exp(-(t**2) / 2) / np.sqrt(2 * np.pi)
        return float(self.k * (share * (1 + t**2) + 2 * (1 - share) * tail).min())

    def check(self) -> None:
        if self.nonzero > self.k:
            raise SettingError(f"{option('nonzero')} can be at most k, which is {self.k}.")

    def generate(self, n: int, rng: Generator) -> Measured:
        truth, matrix = np.zeros(self.k), rng.standard_normal((n, self.k))
        heights = rng.choice([-1, 1], self.nonzero) * rng.uniform(0.5, 1.5, self.nonzero)
        truth[rng.choice(self.k, self.nonzero, replace=False)] = heights
        return Measured(matrix, matrix @ truth, truth)

    def score(
        self, estimate: Estimate[Array], data: Measured, rng: Generator, metrics: Sequence[str]
    ) -> dict[str, float]:
        return {"exact": np.abs(data.truth - np.asarray(estimate.model)).max() < TOLERANCE}

    def theory(self, n: ArrayLike) -> pd.DataFrame:
        """Return n, and as `cliff` the chance of recovery for large k: 0, and then 1."""
        return theory_table(n, cliff=1.0 * (sample_sizes(n) >= self.cliff))


class SparseView(View):
    """The chance of recovery against n, and one trial's spikes."""

    study_class = SparseStudy
    typed = ("n", "k")
    axes = MappingProxyType(
        {"n": (10, 46), "k": (20, 50, 100, 200, 500), "nonzero": (1, 2, 3, 5, 8, 12, 20)}
    )
    sizes_per_decade = 12
    rerun = staticmethod(whole_trial)
    grid = GridGuide(
        {"k": (32, 64, 128, 256, 512, 1024), "nonzero": (2, 4, 8, 12, 16, 24)},
        theory=("Theory: s spikes take of the order of s log(k/s) sums, so k hardly matters.",),
    )

    n, trials = n_parameter(18), trials_parameter(100)

    def annotate(self, so_far: SoFar) -> tuple[list[Mark], list[str]]:
        study = so_far.study
        assert isinstance(study, SparseStudy)
        if self.axis != "n" or "cliff" not in self.theory:
            return super().annotate(so_far)
        label = f"The cliff, at n = {study.cliff:.1f} (asymptotic)"
        return [Line([study.cliff] * 2, [0, 1], GREEN, label, dash="dashed")], []

    def report(self, trial: Trial, study: Study) -> TrialReport:
        truth, found = trial.data.truth, np.asarray(trial.estimate.model)
        spikes, guessed = np.flatnonzero(truth), np.flatnonzero(np.abs(found) > TOLERANCE)
        marks = [
            error_bars(spikes + 1, 0 * spikes, truth[spikes], GREY),
            Dots(spikes + 1, truth[spikes], GREY, "The truth", 0.6, size=13),
            Dots(guessed + 1, found[guessed], BLUE, "Found", size=6),
        ]
        chart = Chart(
            axis_over("Unknown", [[1, len(truth)]]), axis_over("Value", [truth, found, 0]), marks
        )
        text = "Every unknown is found exactly."
        if not trial.row["exact"]:
            text = (
                f"A wrong solution, with {len(guessed)} spikes, has a smaller sum than the truth."
            )
        return TrialReport(text, {"spikes": chart}, {"spikes": 280})
