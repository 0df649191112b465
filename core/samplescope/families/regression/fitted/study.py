"""A study whose truth is a fit of one response, and whose rows are drawn from the table's own."""

from collections.abc import Mapping

from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.engine.pilot import FromPilot, PilotParameter
from samplescope.families.regression.fitted.pilot_fit import PilotFit
from samplescope.families.regression.fitted.spread import Clusters
from samplescope.families.regression.inference.analysis import Rows
from samplescope.families.regression.inference.wald import WaldTest
from samplescope.families.regression.models.base import Coefficients, Model
from samplescope.families.regression.simulation import Regression


class FittedStudy(FromPilot, Regression):
    """If a fitted model were the truth, how many rows like the table's would it take?"""

    family = "fitted"

    pilot: PilotFit = PilotParameter(PilotFit)  # type: ignore[assignment]

    @property
    def method_revision(self) -> int:
        return 1  # which carries the pilot's own spread and loss

    @property
    def form(self) -> Model:
        return self.pilot.model

    @property
    def truth(self) -> Coefficients:
        return self.pilot.fit

    @property
    def to_coefficients(self) -> Array:
        return self.pilot.to_coefficients

    def draw_rows(self, truth: Coefficients, units: int, rng: Generator) -> Rows:
        pilot, clusters, test = self._derive("source", self._source)
        rows = clusters.rows(units, rng) if clusters else rng.integers(len(pilot.x), size=units)
        x, model = pilot.x.take(rows, axis=0), pilot.model.take(rows)
        if pilot.spread is None:
            return Rows(x, model.sample(x, truth, rng), model, test)
        return Rows(x, pilot.spread.draw(rows, x, model, truth, rng), model, test)

    def typical_bounds(self) -> Mapping[str, float]:
        return self.pilot.typical_bounds()

    @property
    def _tested(self) -> tuple[WaldTest | None, Array]:
        """Any test, and the combination of the weights that it is about."""
        return None, 0 * self.truth.weights

    def _source(self) -> tuple[PilotFit, Clusters | None, WaldTest | None]:
        pilot, (test, direction) = self.pilot, self._tested
        if (opens := pilot.model.opens_cluster) is None:
            return pilot, None, test
        return pilot, Clusters(opens, pilot.x @ direction), test
