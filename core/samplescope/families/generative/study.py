"""The study of a linear or ReLU model with an invented truth."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from types import MappingProxyType

import numpy as np
import param
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.engine.compiled import packed
from samplescope.engine.metric import Floor, Theory
from samplescope.engine.seeding import MAX_SEED, Purpose, rng_at
from samplescope.engine.study import Shortcut
from samplescope.errors import SettingError
from samplescope.families.generative.covariance import CovarianceMatrix, spread_covariance
from samplescope.families.generative.covariates import Constant, Covariates
from samplescope.families.generative.distances import is_scalar
from samplescope.families.generative.estimators import MaximumLikelihood
from samplescope.families.generative.floor import floor_of
from samplescope.families.generative.model import Layer, LayerData, Model, read_only
from samplescope.families.generative.noise import NOISE_LAWS, NoiseLaw, NormalNoise
from samplescope.families.generative.row_kernels import all_finite
from samplescope.families.generative.scalar_trial import scalar_trial
from samplescope.families.generative.simulation import TVS, Simulation
from samplescope.settings.choices import Choice
from samplescope.settings.numbers import Numbers
from samplescope.settings.registry import is_built_in

MAX_GROWTH = 1e8


class _TestLaw(Choice):
    __slots__ = ()

    unset = "The same as in training"


class GenerativeStudy(Simulation):
    """y = φ(Wx + η) with η ~ N(0, Σ): how many samples teach the law of y given x?

    The input x has k coordinates, and the output y has d. φ is the ReLU, max(0, ·), or nothing.
    Each setting is a keyword, and `GenerativeStudy.param` lists them.

    Examples
    --------
    >>> study = ss.GenerativeStudy(k=10, d=3, x_distribution="laplace")
    >>> study.parameter_count
    33

    A truth of your own gives k and d. The fit assumes normal noise, whatever the true law is.

    >>> ss.GenerativeStudy(true_weights=[[1, -2, 0.5]]).k
    3
    >>> round(ss.GenerativeStudy(activation="linear", noise_law="laplace").floor("tv").level, 4)
    0.1413
    """

    family = "generative"
    title = "Linear and ReLU models"
    main_controls = ("n", "k", "d", "kappa", "x_distribution", "target", "axis")
    theory_curves = MappingProxyType(
        {**Simulation.theory_curves, "floor": Theory("Floor of a wrong model", ("tv",), "floor")}
    )

    k = param.Integer(
        5,
        bounds=(1, 200),
        softbounds=(1, 80),
        label="Inputs k",
        doc="The dimension of x. Each input is one more weight to learn.",
    )
    d = param.Integer(
        1,
        bounds=(1, 50),
        softbounds=(1, 20),
        label="Outputs d",
        doc="The dimension of y. Each output has weights and noise of its own.",
    )
    kappa = param.Number(
        1.0,
        bounds=(1, 10_000),
        softbounds=(1, 1000),
        label="Condition number κ",
        doc="The noise's largest variance over its smallest.",
    )
    x_distribution = Choice(
        Covariates, "normal", label="Law of x", doc="The distribution that inputs are drawn from."
    )
    activation: "param.Selector[str]" = param.Selector(
        default="relu",
        objects={"ReLU": "relu", "Linear": "linear"},
        label="Activation",
        doc="ReLU turns every negative output into 0; linear leaves it.",
    )
    covariance: "param.Selector[str]" = param.Selector(
        default="diagonal",
        objects={"Diagonal": "diagonal", "Full": "full"},
        label="Covariance Σ",
        doc="Full lets the outputs' noise be correlated, in the truth and in the fit.",
    )
    weights: "param.Selector[str]" = param.Selector(
        default="ones",
        objects={"All equal": "ones", "Random": "random"},
        label="Weights",
        doc="Each true weight is the signal, or the signal times a draw from N(0, 1/k).",
    )
    signal = param.Number(
        1.0,
        bounds=(-100, 100),
        softbounds=(-5, 5),
        step=0.25,
        label="Signal",
        doc="The size of the true weights.",
    )
    bias = param.Number(
        0.0,
        bounds=(-100, 100),
        softbounds=(-5, 5),
        step=0.25,
        label="Bias",
        doc="Added to Wx; lower means more zeros. Unless it is 0, the fit has an intercept.",
    )
    sigma = param.Number(
        1.0,
        bounds=(0.01, 100),
        softbounds=(0.1, 10),
        label="Noise σ",
        doc="The typical standard deviation of the noise.",
    )
    known_sigma = param.Boolean(
        False, label="Noise is known", doc="The estimator is told Σ, and fits the weights alone."
    )
    layers = param.Integer(
        1,
        bounds=(1, 10),
        softbounds=(1, 6),
        label="Layers",
        doc="Each layer feeds the next, and is fitted from its observed input and output.",
    )
    width = param.Integer(
        None,
        bounds=(1, 50),
        softbounds=(1, 20),
        allow_None=True,
        label="Hidden width",
        doc="Units in each hidden layer. Auto: as many as d.",
    )
    truth_seed = param.Integer(
        0,
        bounds=(0, MAX_SEED),
        label="Truth seed",
        doc="Draws the random weights and the rotation of a full Σ.",
    )
    true_weights = Numbers(
        "d",
        "k",
        label="Your own weights W",
        doc="A row of k weights for each of d outputs, as in 1, 0.5; -1, 2.",
    )
    true_covariance = CovarianceMatrix(
        "d", "d", label="Your own Σ", doc="The noise's d × d covariance, as in 2, 1; 1, 3."
    )
    noise_law = Choice(
        NoiseLaw,
        "normal",
        label="Law of the noise",
        doc="The shape of the true noise. The estimators always assume that it is normal.",
        among=NOISE_LAWS,
    )
    test_x = _TestLaw(
        Covariates,
        None,
        label="Law of x for scoring",
        doc="The fit is scored on x from this law. Auto: the law that it was trained on.",
    )

    @property
    def truth(self) -> Model:
        """The layers that generate the data. They follow from the settings, and are read-only."""
        return self._derive("truth", self._guarded_truth)

    def sample_x(self, n: int, rng: Generator) -> Array:
        # Reading a setting takes as long as drawing a hundred numbers.
        return self._draw_x(self._derive("law", lambda: self.x_distribution), n, rng)

    def fresh_x(self, n: int, rng: Generator) -> Array:
        law = self._derive("test law", lambda: self.test_x)
        return self.sample_x(n, rng) if law is None else self._draw_x(law, n, rng)

    def _draw_x(self, law: Covariates, n: int, rng: Generator) -> Array:
        shape = (n, self.truth[0].weights.shape[1])
        x = packed(law.sample(*shape, rng))
        if x.shape != shape or not all_finite(x):
            raise SettingError(
                f"The law of x {law.key!r} must return finite numbers of shape "
                f"(n, k) = {shape}; got shape {x.shape}, with sum {x.sum():g}."
            )
        return x

    def observe(self, activations: Sequence[Array]) -> list[LayerData]:
        full, known = self._derive("noise", lambda: (self.covariance == "full", self.known_sigma))
        return [
            LayerData(x, y, p.relu, bool(p.bias[0]), full, p.covariance if known else None)
            for p, (x, y) in zip(self.truth, pairwise(activations), strict=True)
        ]

    def shortcut(self, metrics: Sequence[str]) -> Shortcut | None:
        # A subclass, of the study or of the estimator, may have changed any step.
        plain = type(self) is GenerativeStudy and self.estimators == [MaximumLikelihood()]
        if not (plain and is_scalar(self.truth) and list(metrics) == ["tv"]) or self._departures():
            return None
        return scalar_trial(self.truth[0], self.forms[0], self.sample_x, self._test_rows())

    def check(self) -> None:
        for fault in self._faults():
            raise SettingError(fault)
        super().check()

    def with_metrics(self, extra: Iterable[str]) -> tuple[str, ...]:
        metrics = super().with_metrics(extra)
        if "kl" in metrics and self._wrong_noise:
            raise SettingError(
                f"The metric kl cannot be scored with noise_law {self.noise_law.key}. Use tv, or "
                "normal noise."
            )
        return metrics

    def levels_off(self, metric: str) -> bool:
        # A user's estimator need not settle anywhere.
        return metric in TVS and self._wrong_noise and is_built_in(type(self.estimators[0]))

    def floor(self, metric: str = "tv") -> Floor:
        """Return where the first estimator's TV levels off, as `level` ± `margin`."""
        self.check()
        if not self.levels_off(metric):
            raise SettingError(
                "Only the TV of a built-in estimator has a known floor, and only when noise_law is "
                "not normal."
            )
        return self._derive(("floor", metric, self.identity()), lambda: floor_of(self, metric))

    def inactive(self) -> dict[str, str]:
        reasons = {}
        one_output = max(self._widths()[1:]) == 1
        if one_output:
            reasons["kappa"] = "No effect at d = 1: a single output has a single variance."
            reasons["covariance"] = "No effect at d = 1: a single output has nothing to vary with."
        if isinstance(self.x_distribution, Constant):
            reasons["k"] = "No effect with constant x, which is a single input."
        if self.layers == 1:
            reasons["width"] = "No effect with one layer, since none is hidden."
        else:
            reasons["weights"] = "No effect with several layers, whose weights are always random."
        if self.true_weights:
            own = "No effect: your own weights W decide it."
            reasons |= dict.fromkeys(["k", "d", "weights", "signal"], own)
        if self.true_covariance:
            reasons |= dict.fromkeys(["d", "kappa", "sigma"], "No effect: your own Σ decides it.")
        rotated = self.covariance == "full" and self.kappa > 1 and "kappa" not in reasons
        if (self.weights == "ones" or self.true_weights) and self.layers == 1 and not rotated:
            reasons["truth_seed"] = "No effect until the weights or the axes of Σ are random."
        return reasons

    def theory_gaps(self) -> dict[str, str]:
        gaps = super().theory_gaps()
        if not self.x_distribution.finite_variance:
            gaps["prediction"] = (
                f"No prediction: {self.x_distribution.title} x has no finite Fisher information."
            )
        if departures := self._departures():
            reason = f"The theory curves do not apply: they assume {' and '.join(departures)}."
            gaps = dict.fromkeys(Simulation.theory_curves, reason)
        return gaps

    @property
    def _wrong_noise(self) -> bool:
        return not isinstance(self.noise_law, NormalNoise)

    @property
    def _shifted(self) -> bool:
        return self.test_x is not None and self.test_x != self.x_distribution

    def _departures(self) -> list[str]:
        """Return the theory's assumptions that do not hold."""
        assumed = {"normal noise": self._wrong_noise, "scoring on the training law": self._shifted}
        return [assumption for assumption, broken in assumed.items() if broken]

    def _faults(self) -> Iterator[str]:
        """Yield what is wrong with the settings together."""
        weights, covariance = self.true_weights, self.true_covariance
        constant = isinstance(self.x_distribution, Constant)
        if self.layers > 1 and (weights or covariance):
            name = "true_weights" if weights else "true_covariance"
            yield f"{name} describes a single layer. Set layers to 1, or leave it out."
        if constant and weights and self.k > 1:
            yield (
                f"Constant x is a single input, but true_weights has {self.k} columns. Give one "
                "column, or choose another law of x."
            )
        if constant and self._shifted and self.bias:
            yield (
                "With constant x the bias cannot be told from the weight, so test_x cannot be "
                "scored. Set bias to 0, or choose another law of x."
            )
        if covariance and self.covariance == "diagonal" and not self.truth[0].is_diagonal:
            yield "true_covariance has correlations, so set covariance to full to fit them."
        joint = self.covariance == "full" and max(self._widths()[1:]) > 1
        if self._wrong_noise and joint and self.activation == "relu":
            yield (
                f"noise_law {self.noise_law.key} cannot be scored with both full covariance and "
                "ReLU, since the chance of several zeros at once is not known. Use diagonal "
                "covariance, or the linear activation."
            )
        signal = np.abs(weights).max() if weights else abs(self.signal) ** self.layers
        if signal / (self.truth[0].sigma.min() if covariance else self.sigma) > MAX_GROWTH:
            yield (
                f"{'The largest weight' if weights else '|signal| ** layers'} / sigma must be at "
                f"most {MAX_GROWTH:g}, or the noise is lost to rounding. Lower the "
                f"{'weights' if weights else 'signal or the number of layers'}."
            )

    def _widths(self) -> list[int]:
        inputs = 1 if isinstance(self.x_distribution, Constant) else self.k
        return [inputs, *[self.width or self.d] * (self.layers - 1), self.d]

    def _guarded_truth(self) -> Model:
        # A subclass may edit the truth in these two, since every copy then repeats the edit.
        own, stock = type(self), GenerativeStudy
        may_edit = any(getattr(own, n) is not getattr(stock, n) for n in ("truth", "__init__"))
        return self._draw_truth() if may_edit else read_only(self._draw_truth())

    def _draw_truth(self) -> Model:
        layers = []
        for depth, (k, d) in enumerate(pairwise(self._widths())):
            weights = np.full((d, k), self.signal)
            if self.true_weights:
                weights = np.array(self.true_weights)
            elif self.weights == "random" or self.layers > 1:
                rng = rng_at(self.truth_seed, Purpose.TRUTH, depth, 0)
                weights *= rng.standard_normal((d, k)) / np.sqrt(k)
            bias = np.full(d, self.bias)
            if depth == 0 and isinstance(self.x_distribution, Constant):
                # x = 1 is an intercept already, and a second one could not be told from it.
                weights, bias = weights + self.bias, np.zeros(d)
            full = self.covariance == "full"
            rotate = rng_at(self.truth_seed, Purpose.TRUTH, depth, 1) if full else None
            usual = spread_covariance(d, self.kappa, self.sigma, rotate)
            covariance, relu = np.array(self.true_covariance or usual), self.activation == "relu"
            law = self.noise_law if self._wrong_noise else None
            layers.append(Layer(weights, bias, covariance, relu, law=law))
        return layers
