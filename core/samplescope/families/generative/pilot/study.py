"""A study whose truth is a fitted model, and whose x are drawn from the table's own rows."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.engine.seeding import Purpose, rng_at
from samplescope.families.generative.model import Layer, LayerData, Model, read_only
from samplescope.families.generative.pilot.estimation import Estimates
from samplescope.families.generative.pilot.sample import Sample
from samplescope.families.generative.pilot.scaling import Scaling
from samplescope.families.generative.simulation import Simulation
from samplescope.settings.validation import CustomParameter

MAX_CELLS = 400_000  # of x; the rows travel to a worker with every batch


@dataclass(frozen=True, eq=False, repr=False)
class Pilot:
    """A fit in units where each lower limit is 0 and each σ is 1. TV does not depend on units."""

    layer: Layer
    x: Array
    intercept: bool
    n: int
    name: str = "your own"
    """What a legend calls it. Like `assumption`, it is no part of the saved form."""

    assumption: str = ""

    def __repr__(self) -> str:
        return f"<a fit to {self.n:,} rows>"

    @classmethod
    def of(cls, sample: Sample, estimates: Estimates) -> "Pilot":
        """Restate a finite fit."""
        scaling, intercept = Scaling.of(sample.x, sample.design.intercept), sample.design.intercept
        most = max(MAX_CELLS // sample.x.shape[1], 5000)
        x = sample.x[np.sort(rng_at(0, Purpose.TRUTH).permutation(len(sample.x))[:most])]
        sigma = np.sqrt(np.diag(estimates.covariance))
        censored = np.isfinite(sample.lower).all() or np.isfinite(sample.upper)
        # With an upper limit alone, −y is the ReLU model.
        mirrored = censored and not np.isfinite(sample.lower).all()
        origin = sample.upper if mirrored else sample.lower if censored else 0
        sign = -1 if mirrored else 1
        bias = sign * (estimates.coefficients @ scaling.centre - origin) / sigma
        weights = sign * (estimates.coefficients * scaling.scale / sigma[:, None])[:, scaling.kept]
        z = scaling.apply(x)
        if intercept and z.shape[1] > 1:
            z, weights, bias = z[:, 1:], weights[:, 1:], bias + weights[:, 0]
        elif intercept:
            weights, bias = weights + bias[:, None], 0 * bias
        top = np.inf if mirrored or not censored else (sample.upper - sample.lower[0]) / sigma[0]
        layer = Layer(
            weights, bias, estimates.covariance / np.outer(sigma, sigma), bool(censored), float(top)
        )
        z = np.ascontiguousarray(z)
        return cls(layer, z, bool(bias.any()), len(sample.x), assumption=sample.assumption)

    @cached_property
    def encoded(self) -> dict[str, Any]:
        """The pilot as JSON-ready data."""
        layer = self.layer
        content = {
            "weights": layer.weights.tolist(),
            "bias": layer.bias.tolist(),
            "covariance": layer.covariance.tolist(),
            "relu": layer.relu,
            "upper": layer.upper if layer.upper < np.inf else None,
            "x": base64.b64encode(self.x.astype("<f8").tobytes()).decode(),
            "intercept": self.intercept,
            "n": self.n,
        }
        digest = hashlib.sha256(json.dumps(content).encode()).hexdigest()
        return {"name": "your own", "digest": digest} | content

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "encoded"}


class PilotParameter(CustomParameter):
    """The fit behind a study."""

    __slots__ = ()

    def allowed(self) -> str:
        return "a fitted model; call fit.study()"

    def offered(self) -> list[str]:
        return []

    def decode(self, value: Any) -> Any:
        if not isinstance(value, Mapping):
            return value if isinstance(value, Pilot) else None
        weights, bias, covariance = (
            np.array(value[name]) for name in ("weights", "bias", "covariance")
        )
        layer = Layer(weights, bias, covariance, value["relu"], value["upper"] or np.inf)
        x = np.frombuffer(base64.b64decode(value["x"]), "<f8").reshape(-1, weights.shape[1])
        return Pilot(layer, x, value["intercept"], value["n"])

    def encode(self, value: Any) -> Any:
        return value.encoded


class PilotStudy(Simulation):
    """If a fitted model were the truth, how many rows like the table's would it take?"""

    family = "pilot"
    main_controls = ("n", "target", "success_rate")
    needs_data = True

    pilot = PilotParameter(label="Fit", doc="The fit that stands in for the truth.")

    @property
    def private(self) -> bool:
        return True

    @property
    def assumption(self) -> str:
        return str(self.pilot.assumption)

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
