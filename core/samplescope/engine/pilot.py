"""What any study that stands on a user's table keeps of it. A saved file holds only its digest."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from samplescope.arrays import Array
from samplescope.engine.study import Study
from samplescope.engine.unit import Unit, dropout_parameter
from samplescope.errors import SettingError
from samplescope.settings.base import Stops
from samplescope.settings.validation import CustomParameter


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Pilot(ABC):
    """A fit that stands in for the truth, with rows to draw from."""

    x: Array
    n: int
    """How many units the pilot recruited."""
    digest: str
    """That of the table, and of the model that was fitted to it."""
    unit: Unit
    private: bool = True
    name: str = "your own"
    """What a legend calls it."""
    assumption: str = ""
    methods: str = ""
    """How the pilot was fitted and how a trial's rows are drawn, in sentences for a report."""
    recipe: str = ""
    """Python that makes `fit`."""

    def __repr__(self) -> str:
        return f"<a fit to {self.n:,} {self.unit.name}>"

    @classmethod
    @abstractmethod
    def from_format_2(cls, saved: Mapping[str, Any], x: Array) -> Self:
        """Read it from a file of the formats that held it whole. x comes as one long row."""

    def is_like(self, saved: Self, metrics: Sequence[str]) -> bool:
        """Whether one from such a file, which has another digest, gives the same rows."""
        return False


class PilotParameter(CustomParameter):
    """The fit behind a study."""

    __slots__ = ("kind",)

    def __init__(self, kind: type[Pilot]) -> None:
        self.kind = kind
        super().__init__(label="Fit", doc="The fit that stands in for the truth.")

    def allowed(self) -> str:
        return "a fitted model; call fit.study()"

    def decode(self, value: Any) -> Any:
        if not isinstance(value, Mapping):
            return value if isinstance(value, self.kind) else None
        if "x" not in value:
            raise SettingError("A file holds none of a table's rows. Fit the table again.")
        return self.kind.from_format_2(value, np.frombuffer(base64.b64decode(value["x"]), "<f8"))

    def encode(self, value: Any) -> Any:
        return {"name": "your own", "digest": value.digest}


class FromPilot(Study):
    """If a fitted model were the truth, how many rows like the table's would it take?"""

    needs_data = True

    pilot: Any
    dropout = dropout_parameter(None)

    @abstractmethod
    def typical_bounds(self) -> Mapping[str, float]:
        """Return where the target's slider starts, for the metrics in the table's own units."""

    @property
    def private(self) -> bool:
        return bool(self.pilot.private)

    @property
    def sampling_unit(self) -> Unit:
        def unit() -> Unit:
            own: Unit = self.pilot.unit
            return own if self.dropout is None else replace(own, loss=self.dropout)

        return self._derive("unit", unit)

    def slider_stops(self, name: str) -> Stops | None:
        loss = self.pilot.unit.loss
        stops = Stops([step / 20 for step in range(13)], loss, f"{loss:.2g} (as in the pilot)")
        return stops if name == "dropout" else None


def typical_bounds(study: Study | type[Study]) -> Mapping[str, float]:
    """Return the bounds that suit a study's table, to one digit. Most studies have none."""
    bounds = study.typical_bounds() if isinstance(study, FromPilot) else {}
    return {name: float(f"{bound:.1g}") for name, bound in bounds.items()}
