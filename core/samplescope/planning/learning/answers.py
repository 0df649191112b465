"""What a learning curve answers. Each prints as a sentence."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, repr=False)
class _Answer:
    sentence: str

    def to_dict(self) -> dict[str, Any]:
        """Return the answer as JSON-ready data."""
        return asdict(self)

    def __repr__(self) -> str:
        return self.sentence


@dataclass(frozen=True, repr=False)
class Forecast(_Answer):
    """The score of a model that is fitted to n rows. `low` to `high` is a 90% band."""

    model: str
    n: int
    score: float
    low: float
    high: float


@dataclass(frozen=True, repr=False)
class RowsNeeded(_Answer):
    """The rows that reach a score. Each number is None if it lies beyond the forecast's horizon."""

    model: str
    score: float
    n: int | None
    low: int | None
    high: int | None

    @property
    def reached(self) -> bool:
        """Whether the score is in sight."""
        return self.n is not None


@dataclass(frozen=True, repr=False)
class HeldOutSize(_Answer):
    """The rows that a test set needs. None if two models scored exactly alike."""

    n: int | None
