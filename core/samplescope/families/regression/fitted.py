"""A study whose truth is a fit of one response, and whose rows are drawn from the table's own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.engine.unit import Unit
from samplescope.families.regression.basis import Basis, BasisParameter
from samplescope.families.regression.inference.analysis import Rows
from samplescope.families.regression.inference.wald import WaldTest
from samplescope.families.regression.models.base import Coefficients, Model
from samplescope.families.regression.resampling import Clusters, dropout_parameter
from samplescope.families.regression.simulation import Regression
from samplescope.settings.base import Stops


class FittedStudy(Regression):
    """If a fitted model were the truth, how many rows like the table's would it take?"""

    family = "fitted"
    main_controls: ClassVar[Sequence[str]] = ("target", "success_rate", "dropout", "n")
    needs_data = True

    pilot: Any = BasisParameter(label="Fit", doc="The fit that stands in for the truth.")
    dropout = dropout_parameter(None)

    @property
    def method_revision(self) -> int:
        return 1  # which carries the pilot's own spread and loss

    @property
    def private(self) -> bool:
        return self._basis.private

    @property
    def sampling_unit(self) -> Unit:
        return self._derive("unit", lambda: with_dropout(self._basis.unit, self.dropout))

    @property
    def assumption(self) -> str:
        return self._basis.assumption

    @property
    def form(self) -> Model:
        return self._basis.model

    @property
    def truth(self) -> Coefficients:
        return self._basis.fit

    @property
    def to_coefficients(self) -> Array:
        return self._basis.to_coefficients

    @property
    def setting(self) -> str:
        return self._basis.setting

    def draw_rows(self, truth: Coefficients, units: int, rng: Generator) -> Rows:
        basis, clusters, test = self._derive("source", self._source)
        rows = clusters.rows(units, rng) if clusters else rng.integers(len(basis.x), size=units)
        x, model = basis.x.take(rows, axis=0), basis.model.take(rows)
        if basis.spread is None:
            return Rows(x, model.sample(x, truth, rng), model, test)
        return Rows(x, basis.spread.draw(rows, x, model, truth, rng), model, test)

    def slider_stops(self, name: str) -> Stops | None:
        return dropout_stops(self._basis.unit) if name == "dropout" else None

    def typical_bounds(self) -> Mapping[str, float]:
        return self._basis.typical_bounds()

    @property
    def _basis(self) -> Basis:
        basis: Basis = self.pilot
        return basis

    @property
    def _tested(self) -> tuple[WaldTest | None, Array]:
        """Any test, and the combination of the weights that it is about."""
        return None, 0 * self.truth.weights

    def _source(self) -> tuple[Basis, Clusters | None, WaldTest | None]:
        basis, (test, direction) = self._basis, self._tested
        if (opens := basis.model.opens_cluster) is None:
            return basis, None, test
        return basis, Clusters(opens, basis.x @ direction), test


def with_dropout(unit: Unit, dropout: float | None) -> Unit:
    """Return a pilot's unit, with any loss that is stated in place of the pilot's own."""
    return unit if dropout is None else replace(unit, loss=dropout)


def dropout_stops(unit: Unit) -> Stops:
    """Return where the slider for drop-out can stand."""
    label = f"{unit.loss:.2g} (as in the pilot)"
    return Stops([step / 20 for step in range(13)], unit.loss, label)
