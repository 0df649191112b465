"""Learning a distribution on k symbols, which is where k/ε² comes from."""

from collections.abc import Sequence
from functools import partial
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
import param
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.special import rel_entr

from samplescope.arrays import Array, Indices, make_read_only
from samplescope.charts.marks import Mark
from samplescope.engine.metric import KL, TV, Theory
from samplescope.engine.study import Estimate, Estimator, Study
from samplescope.engine.trials import Trial
from samplescope.errors import SettingError
from samplescope.families.classics import bounds
from samplescope.families.classics.die import MAX_N, SIZES, histogram, symbols_parameter, tv
from samplescope.settings.choices import Choices
from samplescope.settings.numbers import Numbers
from samplescope.settings.validation import sample_sizes, short_repr
from samplescope.settings.words import counted
from samplescope.views.parts import GridGuide, SoFar, TrialReport, whole_trial
from samplescope.views.settings import epsilon_parameter
from samplescope.views.view import View

IMPOSSIBLE = (
    "The shaded region under the red dashes is impossible, by a theorem: every estimator has some "
    "truth on k symbols on which its mean TV is on those dashes or above them. That is about the "
    "worst case, so a lucky trial, or the curve of an easy truth, may well enter the region."
)
UPPER = (
    "The upper bound is on the empirical estimator's mean TV, for every truth. Single trials do "
    "exceed it, so an answer that must satisfy most trials can lie beyond it."
)
UNSEEN = "Where a symbol is never seen and is given no chance, KL is infinite and not drawn."


class Probabilities(Numbers):
    """A setting that holds a weight for each symbol."""

    __slots__ = ()

    def refine(self, array: Array) -> Array:
        if array.min() < 0 or not 0 < array.sum() < np.inf:
            raise self.refusal("be 0 or more, and not all 0", array.tolist())
        return array


class Empirical(Estimator):
    """Gives each symbol its share of the samples."""

    def fit(self, data: Indices, rng: Generator) -> Estimate[Array]:
        return Estimate(data / data.sum())


class AddConstant(Estimator):
    """Adds a constant to every count first, so that no symbol is held impossible."""

    title = "Add a constant"

    constant = param.Number(
        1.0,
        bounds=(0, 1e6),
        softbounds=(0.1, 100),
        label="Constant added",
        doc="1 is Laplace's rule. More pulls the estimate towards uniform.",
    )

    def fit(self, data: Indices, rng: Generator) -> Estimate[Array]:
        return Estimate((data + self.constant) / (data.sum() + len(data) * self.constant))


class DiscreteStudy(Study):
    """A die with k faces: how many rolls teach the chance of each face?

    An estimator is given the count of each symbol, and returns k probabilities. Each setting is
    a keyword, and `DiscreteStudy.param` lists them.

    Examples
    --------
    >>> theory = ss.DiscreteStudy(k=10).theory(1000).round(4)
    >>> theory[["lower_bound", "exact", "upper_bound"]].to_numpy().tolist()
    [[0.0359, 0.0378, 0.0474]]
    >>> ss.DiscreteStudy(probabilities=[5, 3, 2]).truth.tolist()
    [0.5, 0.3, 0.2]
    """

    family = "discrete"
    title = "Learning a distribution"
    metrics = MappingProxyType({"tv": TV, "kl": KL})
    default_metrics = ("tv",)
    default_target = ("tv", 0.05)
    theory_curves = MappingProxyType(
        {
            "exact": Theory("Exact mean TV", ("tv",), "exact"),
            "upper_bound": Theory(
                "Upper bound on the mean, ½√((k − 1)/n), proved", ("tv",), "rate"
            ),
            "lower_bound": Theory("Impossible for a worst case, proved", ("tv",), "floor"),
            "minimax": Theory("Best worst case (asymptotic)", ("tv",), "ceiling", usual=False),
        }
    )

    k = symbols_parameter(10, 1000)
    distribution: "param.Selector[str]" = param.Selector(
        default="uniform",
        objects={"Uniform": "uniform", "Zipf": "zipf"},
        label="Truth",
        doc="All symbols are as likely, or, as with words, a few are common and most are rare.",
    )
    zipf_exponent = param.Number(
        1.0,
        bounds=(0, 10),
        softbounds=(0, 3),
        step=0.1,
        label="Zipf exponent",
        doc="Symbol i has a chance in proportion to 1 / i to this power.",
    )
    probabilities = Probabilities(
        "k",
        label="Your own truth",
        doc="A probability for each symbol, as in 0.7, 0.3. They are scaled to add up to 1.",
    )
    estimators = Choices(
        Estimator,
        ["empirical"],
        label="Estimators",
        doc="Each is given the same counts.",
        among=(Empirical, AddConstant),
    )

    @property
    def truth(self) -> Array:
        """The probability of each symbol. It is read-only."""
        return self._derive("truth", self._truth)

    @property
    def largest_n(self) -> int:
        return MAX_N

    def inactive(self) -> dict[str, str]:
        if self.probabilities:
            own = "No effect: your own truth decides it."
            return dict.fromkeys(["k", "distribution", "zipf_exponent"], own)
        if self.distribution != "zipf":
            return {"zipf_exponent": "No effect unless the truth is Zipf."}
        return {}

    def generate(self, n: int, rng: Generator) -> Indices:
        return rng.multinomial(n, self.truth)

    def score(
        self, estimate: Estimate[Array], data: Indices, rng: Generator, metrics: Sequence[str]
    ) -> dict[str, float]:
        p, q = self.truth, np.asarray(estimate.model)
        is_k_numbers = q.shape == p.shape and q.dtype.kind in "iuf"
        if not (is_k_numbers and q.min() >= 0 and abs(q.sum() - 1) < 1e-6):
            raise SettingError(
                f"An estimate must be {len(p)} probabilities that add up to 1; got {short_repr(q)}."
            )
        return {"tv": tv(p, q), "kl": max(float(rel_entr(p, q).sum()), 0.0)}

    def theory(self, n: ArrayLike) -> pd.DataFrame:
        """Return n and four curves of mean TV.

        `exact` is the first estimator's on this truth, or NaN for a user's own. `upper_bound` holds
        for the empirical estimator on every truth. No estimator is below `lower_bound` on every
        truth, though it may be on this one. `minimax` is where that limit tends as n grows.
        """
        sizes = sample_sizes(n)
        whole, first = [max(round(size), 1) for size in sizes], self.estimators[0]
        added = getattr(first, "constant", 0.0) if type(first) in (Empirical, AddConstant) else None
        exact = [
            np.nan if added is None else bounds.exact_mean_tv(self.truth, m, added) for m in whole
        ]
        return pd.DataFrame(
            {
                "n": np.ravel(n),
                "exact": exact,
                "upper_bound": bounds.upper_bound(self.k, sizes),
                "lower_bound": [bounds.lower_bound(self.k, size) for size in whole],
                "minimax": bounds.minimax_limit(self.k, sizes),
            }
        )

    def _truth(self) -> Array:
        power = self.zipf_exponent if self.distribution == "zipf" else 0.0
        weights = np.array(self.probabilities or np.arange(1.0, self.k + 1) ** -power)
        truth: Array = weights / weights.sum()
        make_read_only(truth)
        return truth


class DiscreteView(View):
    """Mean TV between its bounds, and one trial's histogram."""

    study_class = DiscreteStudy
    main_controls = (
        *("n", "k", "distribution", "probabilities", "estimators"),
        *("target", "success_rate", "axis"),
    )
    introduction = (
        "A die with k faces is rolled n times, to learn the chance of each face. The error is TV: "
        "0 is perfect, 1 is all wrong. Start by dragging k."
    )
    axes = MappingProxyType({"n": (10, 10_000), "k": SIZES})
    remedies = MappingProxyType({"zipf_exponent": ("Use Zipf", {"distribution": "zipf"})})
    typed = ("k",)
    target_keys = MappingProxyType({"tv": "epsilon"})
    rerun = staticmethod(whole_trial)
    grid = GridGuide(
        {"k": (16, 32, 64, 128, 256, 512)},
        {"steps": "6", "precision": "0.04"},
        (
            "Theory: learning takes of the order of k/ε² samples, and no estimator needs fewer on "
            "every truth. So expect an exponent near 1 on the uniform truth. A Zipf truth is "
            "easier, since most of its symbols hardly matter.",
        ),
    )

    epsilon = epsilon_parameter(0.05)

    def annotate(self, so_far: SoFar) -> tuple[list[Mark], list[str]]:
        if self.metric != "tv":
            return [], [UNSEEN] if np.isinf(so_far.curve["mean"]).any() else []

        def curves_at(study: Study, ns: list[int]) -> Any:
            table = so_far.later(study, f"theory at {ns}", partial(study.theory, ns))
            unknown = dict.fromkeys(study.theory_curves, [np.nan] * len(ns))
            return unknown if table is None else table

        first, *others = so_far.study.estimators
        labels = {"exact": f"Exact mean TV ({first.title})"} if others else {}
        notes = {"lower_bound": IMPOSSIBLE, "upper_bound": UPPER}
        facts = [note for name, note in notes.items() if name in self.theory]
        return self.theory_marks(so_far, curves_at, labels), facts

    def report(self, trial: Trial, study: Study) -> TrialReport:
        assert isinstance(study, DiscreteStudy)
        if trial.estimate.model is None:
            return TrialReport(f"This fit counts as failed: {trial.estimate.status}.")
        n, tv, unseen = trial.row["n"], trial.row["tv"], int((trial.data == 0).sum())
        text = f"This estimate's TV is {tv:.2g}: the orange parts add up to it."
        if unseen:
            text += f" Of the {study.k:,} symbols, {unseen:,} never came up."
        title = f"The estimate from {counted(n, 'sample')}"
        estimate = np.asarray(trial.estimate.model, float)
        chart = histogram(study.truth, estimate, title, "Estimate", "Its excess over the truth")
        return TrialReport(text, {"histogram": chart})
