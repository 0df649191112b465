"""What every study of a generative model shares, whether its truth is invented or fitted."""

from abc import abstractmethod
from collections.abc import Sequence
from types import MappingProxyType

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike

from samplescope.arrays import Array
from samplescope.engine.metric import KL, PARAMETER_ERROR, TV, Metric, Theory
from samplescope.engine.seeding import Purpose, rng_at
from samplescope.engine.study import Estimate, Study
from samplescope.errors import SettingError
from samplescope.families.generative.distances.between import kl_divergence, total_variation
from samplescope.families.generative.distances.wrong_noise import TEST_ROWS
from samplescope.families.generative.fits.estimators import GenerativeEstimator
from samplescope.families.generative.model import LayerData, Model, forward, is_scalar
from samplescope.families.generative.theory import prediction_constant, theorem_epsilon
from samplescope.numerics.blas import one_blas_thread
from samplescope.numerics.censored import MAX_CELLS, MAX_JOINT_OUTPUTS, MAX_N
from samplescope.numerics.censored.status import AT_A_LIMIT
from samplescope.settings.choices import Choices
from samplescope.settings.validation import number, sample_sizes

MAX_JOINT_PARAMETERS = 2000
PREDICTION_ROWS = 40_000
TVS = ("tv", "tv_in_sample")


class Simulation(Study):
    """Draws from a known stack of layers, and scores estimates of it on fresh x."""

    metrics = MappingProxyType(
        {
            "tv": TV,
            "tv_in_sample": Metric("In-sample TV", worst=1.0, best=0, typical=0.05),
            "kl": KL,
            "parameter_error": PARAMETER_ERROR,
        }
    )
    core_metrics = default_metrics = ("tv",)
    default_target = ("tv", 0.05)
    theory_curves = MappingProxyType(
        {
            "rate": Theory("Rate (no constant)", TVS, "rate"),
            "prediction": Theory("Prediction c/√n (asymptotic)", TVS),
            "ceiling": Theory("Ceiling √(p/2πn) (asymptotic)", TVS, "ceiling", usual=False),
            "theorem": Theory("Theorem (up to a constant)", TVS, "theorem", usual=False),
            "pinsker": Theory("Pinsker √(p/2n) (in-sample)", TVS, "bound", usual=False),
        }
    )
    sizes = MappingProxyType(
        {"parameter_count": "Fitted parameters p", "rate_size": "kd + d² (k at d = 1)"}
    )

    estimators = Choices(
        GenerativeEstimator, ["mle"], label="Estimators", doc="Each is fitted to the same data."
    )

    @property
    @abstractmethod
    def truth(self) -> Model:
        """The layers that generate the data."""

    @abstractmethod
    def sample_x(self, n: int, rng: Generator) -> Array:
        """Draw n rows of x."""

    def fresh_x(self, n: int, rng: Generator) -> Array:
        """Draw n rows of the x on which a fit is scored."""
        return self.sample_x(n, rng)

    @abstractmethod
    def observe(self, activations: Sequence[Array]) -> list[LayerData]:
        """Pair x and each layer's output with the form of the model to fit."""

    @property
    def forms(self) -> list[LayerData]:
        """The form of each layer's model, with no data."""
        widths = [self.truth[0].weights.shape[1], *(layer.outputs for layer in self.truth)]
        return self._derive("forms", lambda: self.observe([np.empty((0, w)) for w in widths]))

    @property
    def parameter_count(self) -> int:
        """p, the number of parameters that a fit estimates."""
        return self._derive("parameter_count", lambda: sum(map(_parameters, self.forms)))

    @property
    def rate_size(self) -> int:
        """D in the rate n = D/ε²: k at d = 1 and kd + d² above it, summed over the layers."""
        shapes = [layer.weights.shape for layer in self.truth]
        return sum(k if d == 1 else k * d + d * d for d, k in shapes)

    @property
    def largest_n(self) -> int:
        columns = self.truth[0].weights.shape[1] + sum(layer.outputs for layer in self.truth)
        return int(min(MAX_N, MAX_CELLS // columns))

    def check(self) -> None:
        for form in self.forms:
            d, count = form.y.shape[1], _parameters(form)
            if form.full_covariance and (d > MAX_JOINT_OUTPUTS or count > MAX_JOINT_PARAMETERS):
                raise SettingError(
                    f"With full covariance a layer may have at most {MAX_JOINT_OUTPUTS} outputs "
                    f"and {MAX_JOINT_PARAMETERS:,} parameters; this one has {d} and {count:,}. "
                    "Lower d or k, or use diagonal covariance."
                )

    def generate(self, n: int, rng: Generator) -> list[LayerData]:
        return self.observe(forward(self.truth, self.sample_x(n, rng), rng))

    def score(
        self,
        estimate: Estimate[Model],
        data: Sequence[LayerData],
        rng: Generator,
        metrics: Sequence[str],
    ) -> dict[str, float]:
        truth, model = self.truth, estimate.model
        assert model is not None
        # Each metric has its own stream, so asking for one never changes another.
        kl_seed, in_sample_seed = (raw >> 1 for raw in rng.bit_generator.random_raw(2).tolist())
        x = self.fresh_x(self._derive("test_rows", self._test_rows), rng)
        tv = total_variation(truth, model, x, rng)
        scores = {"tv": tv.value, "tv_se": tv.se}
        if len(truth) > 1:
            inputs = forward(truth[:-1], x, rng)
            each = [
                total_variation([p], [q], h, rng).value
                for p, q, h in zip(truth, model, inputs, strict=True)
            ]
            scores |= {f"tv_layer_{i}": value for i, value in enumerate(each, start=1)}
            scores["tv_layer_sum"] = sum(each)
        if "tv_in_sample" in metrics:
            # Sampled TV needs many draws, and an equal number from each model at each row.
            repeats = 1 if is_scalar(truth) else 2 * -(-len(x) // (2 * len(data[0].x)))
            seen = np.repeat(data[0].x, repeats, axis=0)
            own = np.random.default_rng(in_sample_seed)
            scores["tv_in_sample"] = total_variation(truth, model, seen, own).value
        at_limit = estimate.status in AT_A_LIMIT
        if "kl" in metrics:
            scores |= {"kl": np.inf, "kl_se": 0.0}
            if not at_limit:
                kl = kl_divergence(truth, model, x, np.random.default_rng(kl_seed))
                scores |= {"kl": kl.value, "kl_se": kl.se}
        if "parameter_error" in metrics:
            scores["parameter_error"] = np.inf if at_limit else _parameter_error(truth, model)
        return scores

    def theory(
        self, n: ArrayLike, *, constant: float = 1.0, success_rate: float = 0.9
    ) -> pd.DataFrame:
        """Return n and the curves rate, prediction, ceiling, theorem and pinsker.

        A curve is NaN where `theory_gaps` says that it does not apply. The theorem's C is not
        known; `constant` supplies one, and `success_rate` is its 1 − δ. Where TV levels off,
        there is a column `floor` too.
        """
        sizes, constant = sample_sizes(n), number("constant", constant, 1e-9)
        curves = self.curves(sizes, self.prediction_constant(), constant, success_rate)
        floor = {"floor": self.floor("tv").level} if self.levels_off("tv") else {}
        return pd.DataFrame({"n": np.ravel(n)} | curves | floor)

    def curves(self, n: Array, c: float, constant: float, success_rate: float) -> dict[str, Array]:
        """Return the theory curves at once, given the prediction's c and the theorem's C."""
        p, log_argument = self.parameter_count, self.theorem_log_argument(success_rate)
        curves = {
            "rate": np.sqrt(self.rate_size / n),
            "prediction": c / np.sqrt(n),
            "ceiling": np.sqrt(p / (2 * np.pi * n)),
            "theorem": theorem_epsilon(n, self.rate_size, log_argument, constant),
            "pinsker": np.sqrt(p / (2 * n)),
        }
        return curves | {name: np.full(len(n), np.nan) for name in self.theory_gaps()}

    def theory_gaps(self) -> dict[str, str]:
        """Return the theory curves that do not apply to this study, each with the reason."""
        if all(not form.relu and form.known_covariance is not None for form in self.forms):
            return {}
        return {"pinsker": "Pinsker's bound is for the linear model with known σ."}

    def theorem_log_argument(self, success_rate: float) -> float:
        """Return A in the theorem's factor log(A/ε): 1 at d = 1, and κkd/δ above it."""
        if is_scalar(self.truth):
            return 1.0
        delta = 1 - number("success_rate", success_rate, 0.01, 0.999)
        return max(float(np.linalg.cond(p.covariance)) * p.weights.size for p in self.truth) / delta

    def prediction_constant(self) -> float:
        """Return c in the asymptotic mean TV, c/√n, or NaN where there is no prediction."""
        if "prediction" in self.theory_gaps():
            return np.nan

        def compute() -> float:
            rng = rng_at(0, Purpose.THEORY)
            with one_blas_thread():
                x = self.sample_x(PREDICTION_ROWS, rng)
                return prediction_constant(self.truth, self.forms, x, rng)

        # A law of x has settings of its own, whose changes the study does not see.
        return self._derive(("constant", self.identity()), compute)

    def _test_rows(self) -> int:
        if self.truth[0].law:  # trials then differ by little, beside the floor
            return TEST_ROWS
        # Trials differ by about 1/√(2p) of their TV; the test set's own error must stay below it.
        least = 1000 if is_scalar(self.truth) else 2000
        return min(max(least, 40 * self.parameter_count), 8000)


def _parameters(form: LayerData) -> int:
    d = form.y.shape[1]
    noise = d * (d + 1) // 2 if form.full_covariance else d
    return int(d * form.design.shape[1] + (noise if form.known_covariance is None else 0))


def _parameter_error(truth: Model, model: Model) -> float:
    squares = sum(
        ((p.weights - q.weights) ** 2).sum() + ((p.bias - q.bias) ** 2).sum()
        for p, q in zip(truth, model, strict=True)
    )
    return float(np.sqrt(squares))
