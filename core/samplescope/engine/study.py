"""The three verbs of a model family: `study.generate`, `estimator.fit` and `study.score`."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike

from samplescope.errors import SettingError
from samplescope.settings.base import Option, Settings
from samplescope.settings.validation import short_repr, whole_number

ModelT = TypeVar("ModelT", covariant=True)

CONVERGED = "converged"
"""The status of a fit with nothing to report. Any other status counts as a failed fit."""

Shortcut = Callable[[int, Generator, Generator], dict[str, float] | None]
"""From n and the generators of the data and the score to a converged fit's scores, or to None."""


@dataclass(frozen=True)
class Estimate(Generic[ModelT]):
    """Where a fit ended, and how. Without a model, a trial takes each metric's worst value."""

    model: ModelT | None
    status: str = CONVERGED


@dataclass(frozen=True)
class Metric:
    """A column of scores."""

    label: str
    worst: float
    higher_is_better: bool = False
    is_event: bool = False
    """Whether the score is 1 or 0, so that its mean is a chance."""


class Estimator(Option):
    """A way to fit data. It never sees the truth."""

    @abstractmethod
    def fit(self, data: Any, rng: Generator) -> Estimate[Any]:
        """Fit one data set. Report a failure in the status; raise only for a bug."""


class Study(Settings):
    """A known truth, the estimators to try on its data, and the scores of their fits."""

    family: ClassVar[str]
    """The name of the study in saved files."""

    metrics: ClassVar[Mapping[str, Metric]]
    """Every score that `score` can compute."""

    default_metrics: ClassVar[tuple[str, ...]]
    """The scores in every sweep. The first is the one that summaries and plots show."""

    core_metrics: ClassVar[tuple[str, ...]]
    """The scores that cost next to nothing, and so are in every row."""

    sizes: ClassVar[Mapping[str, str]]
    """The attributes that measure the model's size, with their labels."""

    if TYPE_CHECKING:
        estimators: Any  # each family declares its own `Choices`

    @abstractmethod
    def generate(self, n: int, rng: Generator) -> Any:
        """Draw n samples from the truth."""

    @abstractmethod
    def score(
        self, estimate: Estimate[Any], data: Any, rng: Generator, metrics: Sequence[str]
    ) -> dict[str, float]:
        """Return the given metrics of an estimate that has a model, and any that go with them."""

    @abstractmethod
    def theory(self, n: ArrayLike) -> pd.DataFrame:
        """Return a column `n` and one column for each theory curve."""

    @property
    @abstractmethod
    def largest_n(self) -> int:
        """The size limit on n with these settings."""

    @property
    def private(self) -> bool:
        """Whether the study holds a user's own data, which no shared cache may keep."""
        return False

    @property
    def assumption(self) -> str:
        """What a plan should say that it takes for granted, beyond the settings. Often nothing."""
        return ""

    def shortcut(self, metrics: Sequence[str]) -> Shortcut | None:
        """Return a quicker way to the very scores that the three verbs give, if there is one.

        It is for a study with one estimator. Where it returns None, the trial runs as usual.
        """
        return None

    def check(self) -> None:
        """Raise a `SettingError` if settings that are valid alone cannot be run together."""

    def checked_n(self, n: Any) -> int:
        """Return n as an int, or raise a `SettingError` that states the limit."""
        self.check()
        return whole_number("n", n, 1, self.largest_n)

    def with_metrics(self, extra: Iterable[str]) -> tuple[str, ...]:
        """Return the core metrics and the extra ones, in their declared order."""
        wanted = {*self.core_metrics, *([extra] if isinstance(extra, str) else extra)}
        for name in wanted - self.metrics.keys():
            raise SettingError(
                f"metrics must be any of {', '.join(self.metrics)}; got {short_repr(name)}."
            )
        return tuple(name for name in self.metrics if name in wanted)
