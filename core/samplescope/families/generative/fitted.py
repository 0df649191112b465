"""A generative study whose one layer is a Tobit fit of a table, of one response or several."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.engine.metric import PREDICTION_ERROR
from samplescope.engine.pilot import FromPilot, Pilot, PilotParameter
from samplescope.engine.study import Estimate
from samplescope.engine.unit import Unit, retained
from samplescope.errors import SettingError
from samplescope.families.generative.model import Layer, LayerData, Model, read_only
from samplescope.families.generative.simulation import Simulation
from samplescope.numerics.censored import FRESH_ROWS
from samplescope.numerics.censored.clipped import Clipped
from samplescope.numerics.censored.status import AT_A_LIMIT

IN_OWN_UNITS = ("parameter_error", "prediction_error")


@dataclass(frozen=True, eq=False)
class OwnUnits:
    """The way back to the table's own units."""

    sigma: Array
    to_coefficients: Array
    """Turns a layer's bias and weights into the table's coefficients, but for a factor σ."""


@dataclass(frozen=True, eq=False, repr=False)
class FittedLayer(Pilot):
    """A fit in units where each lower limit is 0 and each σ is 1. TV does not depend on units."""

    layer: Layer
    intercept: bool
    units: OwnUnits | None
    """None if the study was read from a file of format 1, which did not hold them."""

    @classmethod
    def from_format_2(cls, saved: Mapping[str, Any], x: Array) -> "FittedLayer":
        weights, bias, covariance = (np.array(saved[n]) for n in ("weights", "bias", "covariance"))
        layer = Layer(weights, bias, covariance, saved["relu"], saved["upper"] or np.inf)
        units = {name: np.array(each) for name, each in saved.get("units", {}).items()}
        own, x = OwnUnits(**units) if units else None, x.reshape(-1, weights.shape[1])
        about = {"n": saved["n"], "digest": saved["digest"], "unit": Unit("rows")}
        return cls(layer, saved["intercept"], own, x=x, **about)

    def is_like(self, saved: "FittedLayer", metrics: Sequence[str]) -> bool:
        names = ["x", "unit.loss", *(f"layer.{n}" for n in ("weights", "bias", "covariance"))]
        names += ["layer.relu", "layer.upper"]
        if set(metrics) & set(IN_OWN_UNITS):
            if saved.units is None:
                return False
            names += ["units.sigma", "units.to_coefficients"]
        pairs = zip(attrgetter(*names)(self), attrgetter(*names)(saved), strict=True)
        return all(np.shape(a) == np.shape(b) and np.allclose(a, b, 1e-5, 1e-5) for a, b in pairs)


class PilotStudy(FromPilot, Simulation):
    """If a fitted model were the truth, how many rows like the table's would it take?"""

    family = "pilot"
    metrics = MappingProxyType({**Simulation.metrics, "prediction_error": PREDICTION_ERROR})
    core_metrics = default_metrics = Simulation.core_metrics

    pilot = PilotParameter(FittedLayer)

    @classmethod
    def of_fit(
        cls,
        layer: tuple[Any, ...],
        units: tuple[Array, Array],
        about: Mapping[str, Any],
        **settings: Any,
    ) -> "PilotStudy":
        """Return the study of a `Layer` and its `OwnUnits`, each given by its fields."""
        truth = Layer(*layer)
        pilot = FittedLayer(truth, bool(truth.bias.any()), OwnUnits(*units), **about)
        return cls(pilot=pilot, **settings)

    def generate(self, n: int, rng: Generator) -> list[LayerData]:
        return super().generate(retained(n, self.sampling_unit.loss, rng), rng)

    def curves(self, n: Array, c: float, constant: float, success_rate: float) -> dict[str, Array]:
        return super().curves(n * (1 - self.sampling_unit.loss), c, constant, success_rate)

    @property
    def truth(self) -> Model:
        return read_only([self.pilot.layer])

    def sample_x(self, n: int, rng: Generator) -> Array:
        x: Array = self.pilot.x
        return x[rng.integers(len(x), size=n)]

    def observe(self, activations: Sequence[Array]) -> list[LayerData]:
        x, y = activations
        layer = self.pilot.layer
        return [
            LayerData(x, y, layer.relu, self.pilot.intercept, layer.outputs > 1, upper=layer.upper)
        ]

    def score(
        self,
        estimate: Estimate[Model],
        data: Sequence[LayerData],
        rng: Generator,
        metrics: Sequence[str],
    ) -> dict[str, float]:
        scores = super().score(estimate, data, rng, metrics)
        if not (wanted := [name for name in IN_OWN_UNITS if name in metrics]):
            return scores
        if (units := self.pilot.units) is None:
            raise SettingError(
                f"{wanted[0]} needs the table's units, which this study's file does not hold. "
                "Fit the table again, and use fit.study()."
            )
        if estimate.status in AT_A_LIMIT:
            return scores | dict.fromkeys(wanted, math.inf)
        assert estimate.model is not None
        truth, (fit,), x = self.pilot.layer, estimate.model, self.sample_x(FRESH_ROWS, rng)
        slips = np.column_stack([fit.bias - truth.bias, fit.weights - truth.weights])
        gaps = (_observed_means(fit, x) - _observed_means(truth, x)) * units.sigma
        errors = {
            "parameter_error": np.linalg.norm(units.to_coefficients @ slips.T * units.sigma),
            "prediction_error": np.sqrt(np.mean(gaps**2)),
        }
        return scores | {name: float(errors[name]) for name in wanted}

    def typical_bounds(self) -> Mapping[str, float]:
        if (units := self.pilot.units) is None:
            return {}
        se = float(np.sqrt(np.mean(units.sigma**2) / self.pilot.n))
        return {
            "parameter_error": se * float(np.linalg.norm(units.to_coefficients)),
            "prediction_error": se * math.sqrt(self.pilot.x.shape[1]) / 2,
        }


def _observed_means(layer: Layer, x: Array) -> Array:
    outputs = zip(layer.mean(x).T, layer.sigma, strict=True)
    laws = [Clipped(mean, sigma, layer.lower, layer.upper) for mean, sigma in outputs]
    return np.column_stack([law.observed_mean() for law in laws])
