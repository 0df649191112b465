"""What a study says about its scores, and about the curves that theory gives for them."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Literal

USUAL_POWER = 0.8

Kind = Literal["rate", "prediction", "exact", "ceiling", "theorem", "bound", "floor"]


@dataclass(frozen=True)
class Metric:
    """A score that a study gives to each trial.

    Parameters
    ----------
    label
        Its name on an axis and in a sentence.
    worst
        What a trial scores when its fit fails. By default 0 for an event, and otherwise infinity,
        on the bad side.
    higher_is_better
        False for an error, True for an accuracy. With None, a target may bound it on either side,
        and a failed fit has no score.
    is_event
        Whether it is true or false. A plan then asks for a share of trials in which it is true.
    best
        What a perfect fit scores, if there is such a limit.
    typical
        Where the page's slider for its target starts.
    steady
        Whether more samples never hurt it. If so, a plan does not look beyond its answer.
    mean_label
        What its mean over trials is called, if that has a name of its own, such as "Power".
    is_test
        Whether it is the event that a test rejects, so that its share is the power. An event
        called rejects, detected or significant is one without being told.
    definition
        What it measures, in words for a report.

    Examples
    --------
    >>> ss.Metric("Accuracy", worst=0, higher_is_better=True, best=1).worst
    0.0
    """

    label: str
    worst: float = math.nan
    higher_is_better: bool | None = False
    is_event: bool = False
    _: KW_ONLY
    best: float | None = None
    typical: float | None = None
    steady: bool = False
    mean_label: str = ""
    is_test: bool = False
    definition: str = ""

    def __post_init__(self) -> None:
        worst = float(self.worst)
        if self.is_test:
            object.__setattr__(self, "is_event", True)
            object.__setattr__(self, "mean_label", self.mean_label or "Power")
        if self.is_event:
            worst = 0.0
            object.__setattr__(self, "higher_is_better", True)
            object.__setattr__(self, "best", 1.0)
        elif math.isnan(worst) and self.higher_is_better is not None:
            worst = -math.inf if self.higher_is_better else math.inf
        object.__setattr__(self, "worst", worst)

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the most that it can be."""
        if self.higher_is_better is None:
            return -math.inf, math.inf
        if self.higher_is_better:
            return self.worst, math.inf if self.best is None else self.best
        return -math.inf if self.best is None else self.best, self.worst

    @property
    def success_rate(self) -> float:
        """The share of trials that must reach a target, unless a plan is given another."""
        return USUAL_POWER if self.is_test else 0.9

    @property
    def event(self) -> str:
        """The label of an event, to stand within a sentence."""
        return self.label.lower() if self.label[:1].isupper() else f"“{self.label}”"


TV = Metric(
    "TV",
    worst=1.0,
    best=0,
    typical=0.05,
    steady=True,
    definition="the total-variation distance between the fitted and the true distribution",
)
KL = Metric(
    "KL divergence",
    best=0,
    typical=0.02,
    steady=True,
    definition="the Kullback–Leibler divergence of the fitted distribution from the true one",
)
PARAMETER_ERROR = Metric(
    "Parameter error",
    best=0,
    typical=0.2,
    steady=True,
    definition="the Euclidean distance between the fitted and the true coefficients",
)
PREDICTION_ERROR = Metric(
    "Prediction error",
    best=0,
    typical=0.05,
    steady=True,
    definition="the root-mean-square gap between the fitted and the true mean, over fresh rows",
)


@dataclass(frozen=True)
class Theory:
    """A column of `Study.theory`, and the metrics that it is drawn beside."""

    label: str
    metrics: tuple[str, ...]
    kind: Kind = "prediction"
    """What sort of claim it is. Each sort has a look of its own. Below a "floor" is shade."""

    usual: bool = True
    """Whether it is drawn without being asked for."""


@dataclass(frozen=True)
class Floor:
    """Where an error levels off as n grows, since the model that is fitted is wrong."""

    level: float
    margin: float
    """How far the true level may be from `level`. It is 0 if that is exact."""

    settled_n: int
    """A sample size by which the trials have come close to it."""

    reason: str
    """Whole sentences that give the level and its cause."""

    @property
    def least(self) -> float:
        """The lowest that the true level can be."""
        return self.level - self.margin

    @property
    def most(self) -> float:
        """The highest that the true level can be."""
        return self.level + self.margin
