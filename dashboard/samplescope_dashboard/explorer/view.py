"""The settings of a view, as opposed to those of the study that it shows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import param

from samplescope.engine.seeding import MAX_SEED
from samplescope.engine.study import Estimator, Study
from samplescope.engine.target import Target
from samplescope.results.planning import DEFAULT_MAX_TRIALS, DEFAULT_PRECISION
from samplescope.settings.base import Settings
from samplescope.settings.validation import CustomParameter

MAX_N = 100_000
MAX_TRIALS = 5000


def n_parameter(default: int) -> "param.Integer[int]":
    """Declare a view's sample size."""
    return param.Integer(
        default,
        bounds=(1, MAX_N),
        softbounds=(5, MAX_N),
        label="Samples n",
        doc="How many samples each fit is given.",
    )


def epsilon_parameter(default: float) -> "param.Number[float]":
    """Declare a view's target TV."""
    return param.Number(
        default,
        bounds=(0.001, 0.9),
        softbounds=(0.005, 0.5),
        label="Target ε",
        doc="The largest TV error that you would accept.",
    )


def success_parameter(default: float) -> "param.Number[float]":
    """Declare a view's success rate."""
    return param.Number(
        default,
        bounds=(0.05, 0.99),
        softbounds=(0.5, 0.99),
        step=0.01,
        label="Success rate",
        doc="The share of trials that must reach the target.",
    )


def seed_parameter() -> "param.Integer[int]":
    """Declare a view's seed."""
    return param.Integer(
        0, bounds=(0, MAX_SEED), label="Seed", doc="Draws the data. Equal seeds give equal curves."
    )


def trials_parameter(default: int) -> "param.Integer[int]":
    """Declare a view's number of trials."""
    return param.Integer(
        default,
        bounds=(1, MAX_TRIALS),
        softbounds=(10, MAX_TRIALS),
        label="Trials",
        doc="Data sets drawn at each point. More make the curve smoother.",
    )


class EstimatorKey(CustomParameter):
    """The key of the estimator whose trial is drawn, or "auto"."""

    __slots__ = ("kind",)

    def __init__(self, kind: Any) -> None:
        self.kind: type[Estimator] = kind
        doc = "Of several estimators, the one whose trial, spread and failed fits are drawn."
        super().__init__(default="auto", label="Trial of", doc=doc)

    def allowed(self) -> str:
        return f"one of {', '.join(self.names())}"

    def names(self) -> list[str]:
        return ["auto", *self.kind.available()]

    def decode(self, value: Any) -> Any:
        known = isinstance(value, str) and (value == "auto" or value in self.kind.available())
        return value if known else None

    def encode(self, value: Any) -> Any:
        return value


class View(Settings):
    """What to plot, against what, and what to aim for."""

    precision: ClassVar[float] = DEFAULT_PRECISION
    max_plan_trials: ClassVar[int] = DEFAULT_MAX_TRIALS

    n = n_parameter(100)
    epsilon = epsilon_parameter(0.05)
    success_rate = success_parameter(0.9)
    trials = trials_parameter(200)
    seed = seed_parameter()
    trial = param.Integer(0, bounds=(0, MAX_SEED), label="Trial", doc="Which trial is drawn alone.")

    if TYPE_CHECKING:  # each family declares its own selectors
        axis: Any
        metric: Any
        trial_of: Any

    def target(self, study: Study) -> Target:
        """Return what the headline's n must reach."""
        return Target.of(study, "tv", self.epsilon, self.success_rate)

    def focus(self, estimators: Sequence[Estimator]) -> int:
        """Return which estimator is drawn in detail: the chosen one, if it is among these."""
        keys = [each.key for each in estimators]
        if self.trial_of in keys:
            return keys.index(self.trial_of)
        return max(range(len(keys)), key=lambda i: self.interest(estimators[i]))

    def interest(self, estimator: Estimator) -> int:
        """Rank an estimator by how much its trial has to show."""
        return 0
