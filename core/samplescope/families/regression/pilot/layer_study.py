"""The study of a whole Tobit fit, of one response or several, as a layer of a generative model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.linalg import block_diag

from samplescope.arrays import Array
from samplescope.engine.study import Estimate, Study
from samplescope.engine.unit import Unit
from samplescope.errors import SettingError
from samplescope.families.generative.model import Layer, LayerData, Model, read_only
from samplescope.families.generative.simulation import Simulation
from samplescope.families.generative.status import AT_A_LIMIT
from samplescope.families.regression.basis import BasisParameter, decode_rows
from samplescope.families.regression.fitted import dropout_stops, with_dropout
from samplescope.families.regression.models.clipped import Clipped
from samplescope.families.regression.pilot.estimates import Estimates
from samplescope.families.regression.pilot.sample import Sample
from samplescope.families.regression.pilot.scaling import Scaling
from samplescope.families.regression.resampling import dropout_parameter, retained
from samplescope.families.regression.simulation import FRESH_ROWS, PREDICTION_ERROR
from samplescope.settings.base import Stops

IN_OWN_UNITS = ("parameter_error", "prediction_error")


@dataclass(frozen=True, eq=False)
class Units:
    """The way back to the table's own units."""

    sigma: Array
    to_coefficients: Array
    """Turns a layer's bias and weights into the table's coefficients, but for a factor σ."""


@dataclass(frozen=True, eq=False, repr=False)
class Pilot:
    """A fit in units where each lower limit is 0 and each σ is 1. TV does not depend on units."""

    layer: Layer
    x: Array
    intercept: bool
    n: int
    digest: str
    units: Units | None = None
    """None if the study was read from a file of format 1, which did not hold them."""

    loss: float = 0.0
    """The share of the n rows that are incomplete."""

    private: bool = True
    name: str = "your own"
    """What a legend calls it."""

    assumption: str = ""
    setting: str = ""
    recipe: str = ""

    def __repr__(self) -> str:
        return f"<a fit to {self.n:,} rows>"

    @classmethod
    def of(
        cls, sample: Sample, estimates: Estimates, scaling: Scaling, z: Array, digest: str
    ) -> "Pilot":
        """Restate a finite fit, given the scaled rows to draw from."""
        intercept = sample.design.intercept
        sigma = np.sqrt(np.diag(estimates.covariance))
        censored = np.isfinite(sample.lower).all() or np.isfinite(sample.upper)
        # With an upper limit alone, −y is the ReLU model.
        mirrored = censored and not np.isfinite(sample.lower).all()
        origin = sample.upper if mirrored else sample.lower if censored else 0
        sign = -1 if mirrored else 1
        bias = sign * (estimates.coefficients @ scaling.centre - origin) / sigma
        weights = sign * (estimates.coefficients * scaling.scale / sigma[:, None])[:, scaling.kept]
        back: Array = block_diag([1.0], scaling.to_raw)
        if intercept and z.shape[1] > 1:
            back = scaling.to_raw
            z, weights, bias = z[:, 1:], weights[:, 1:], bias + weights[:, 0]
        elif intercept:
            weights, bias = weights + bias[:, None], 0 * bias
        top = np.inf if mirrored or not censored else (sample.upper - sample.lower[0]) / sigma[0]
        layer = Layer(
            weights, bias, estimates.covariance / np.outer(sigma, sigma), bool(censored), float(top)
        )
        z = np.ascontiguousarray(z)
        return cls(
            layer,
            z,
            bool(bias.any()),
            sample.recruited,
            digest,
            Units(sigma, back),
            sample.unit.loss,
        )

    @classmethod
    def from_format_2(cls, saved: Mapping[str, Any]) -> "Pilot":
        """Read a pilot from a file of the formats that held it whole."""
        weights, bias, covariance = (np.array(saved[n]) for n in ("weights", "bias", "covariance"))
        layer = Layer(weights, bias, covariance, saved["relu"], saved["upper"] or np.inf)
        units = {name: np.array(each) for name, each in saved.get("units", {}).items()}
        about = saved["intercept"], saved["n"], saved["digest"], Units(**units) if units else None
        return cls(layer, decode_rows(saved["x"], weights.shape[1]), *about)

    def is_like(self, other: "Pilot") -> bool:
        """Whether another is the same fit of the same rows, but for rounding."""
        of_layer = ("weights", "bias", "covariance", "relu", "upper")
        numbers = attrgetter("x", "loss", *(f"layer.{name}" for name in of_layer))
        return all(
            np.shape(a) == np.shape(b) and np.allclose(a, b, 1e-5, 1e-5)
            for a, b in zip(numbers(self), numbers(other), strict=True)
        )


class PilotParameter(BasisParameter):
    """The Tobit fit behind a study."""

    __slots__ = ()

    kind = Pilot


class PilotStudy(Simulation):
    """If a fitted model were the truth, how many rows like the table's would it take?"""

    family = "pilot"
    main_controls = ("n", "target", "success_rate")
    needs_data = True
    metrics = MappingProxyType({**Simulation.metrics, "prediction_error": PREDICTION_ERROR})
    core_metrics = default_metrics = Simulation.core_metrics

    pilot = PilotParameter(label="Fit", doc="The fit that stands in for the truth.")
    dropout = dropout_parameter(None)

    @property
    def private(self) -> bool:
        return bool(self.pilot.private)

    @property
    def sampling_unit(self) -> Unit:
        return with_dropout(Unit("rows", loss=self.pilot.loss), self.dropout)

    def slider_stops(self, name: str) -> Stops | None:
        return dropout_stops(Unit(loss=self.pilot.loss)) if name == "dropout" else None

    def generate(self, n: int, rng: Generator) -> list[LayerData]:
        return super().generate(retained(n, self.sampling_unit.loss, rng), rng)

    def curves(self, n: Array, c: float, constant: float, success_rate: float) -> dict[str, Array]:
        return super().curves(n * (1 - self.sampling_unit.loss), c, constant, success_rate)

    @property
    def assumption(self) -> str:
        return str(self.pilot.assumption)

    @property
    def setting(self) -> str:
        """How a trial's rows are drawn, in sentences for a report."""
        return str(self.pilot.setting)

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

    def equivalent_settings(self, saved: Study, metrics: Sequence[str]) -> set[str]:
        # An older file has the fit itself, in place of a digest of the table.
        if not (isinstance(saved, PilotStudy) and self.pilot.is_like(saved.pilot)):
            return set()
        if not set(metrics) & set(IN_OWN_UNITS):
            return {"pilot"}
        ours, theirs = self.pilot.units, saved.pilot.units
        if theirs and all(map(np.allclose, vars(ours).values(), vars(theirs).values())):
            return {"pilot"}
        return set()


def _observed_means(layer: Layer, x: Array) -> Array:
    each = zip(layer.mean(x).T, layer.sigma, strict=True)
    return np.column_stack(
        [Clipped(*law, layer.lower, layer.upper).observed_mean() for law in each]
    )
