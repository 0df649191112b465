"""The study of a linear or ReLU model with an invented truth."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import param
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.engine.compiled import packed
from samplescope.engine.seeding import MAX_SEED, Purpose, rng_at
from samplescope.engine.study import Shortcut
from samplescope.errors import SettingError
from samplescope.families.generative.covariance import true_covariance
from samplescope.families.generative.covariates import Constant, Covariates
from samplescope.families.generative.distances import is_scalar
from samplescope.families.generative.estimators import MaximumLikelihood
from samplescope.families.generative.model import Layer, LayerData, Model, read_only
from samplescope.families.generative.row_kernels import all_finite
from samplescope.families.generative.scalar_trial import scalar_trial
from samplescope.families.generative.simulation import Simulation
from samplescope.settings.choices import Choice

MAX_GROWTH = 1e8


class GenerativeStudy(Simulation):
    """y = φ(Wx + η) with η ~ N(0, Σ): how many samples teach the law of y given x?

    The input x has k coordinates, and the output y has d. φ is the ReLU, max(0, ·), or nothing.
    Each setting is a keyword, and `GenerativeStudy.param` lists them.

    Examples
    --------
    >>> study = ss.GenerativeStudy(k=10, d=3, x_distribution="laplace")
    >>> study.parameter_count
    33
    """

    family = "generative"
    title = "Linear and ReLU models"
    main_controls = ("n", "k", "d", "kappa", "x_distribution", "target", "axis")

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

    @property
    def truth(self) -> Model:
        """The layers that generate the data. They follow from the settings, and are read-only."""
        return self._derive("truth", self._guarded_truth)

    def sample_x(self, n: int, rng: Generator) -> Array:
        # Reading a setting takes as long as drawing a hundred numbers.
        law = self._derive("law", lambda: self.x_distribution)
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
        if not (plain and is_scalar(self.truth) and list(metrics) == ["tv"]):
            return None
        return scalar_trial(self.truth[0], self.forms[0], self.sample_x, self._test_rows())

    def check(self) -> None:
        super().check()
        if abs(self.signal) ** self.layers / self.sigma > MAX_GROWTH:
            raise SettingError(
                f"|signal| ** layers / sigma must be at most {MAX_GROWTH:g}, or the noise is lost "
                "to rounding. Lower the signal or the number of layers."
            )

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
        rotated = self.covariance == "full" and self.kappa > 1 and not one_output
        if self.weights == "ones" and self.layers == 1 and not rotated:
            reasons["truth_seed"] = "No effect until the weights or the axes of Σ are random."
        return reasons

    def theory_gaps(self) -> dict[str, str]:
        gaps = super().theory_gaps()
        if not self.x_distribution.finite_variance:
            gaps["prediction"] = (
                f"No prediction: {self.x_distribution.title} x has no finite Fisher information."
            )
        return gaps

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
            if self.weights == "random" or self.layers > 1:
                rng = rng_at(self.truth_seed, Purpose.TRUTH, depth, 0)
                weights *= rng.standard_normal((d, k)) / np.sqrt(k)
            bias = np.full(d, self.bias)
            if depth == 0 and isinstance(self.x_distribution, Constant):
                # x = 1 is an intercept already, and a second one could not be told from it.
                weights, bias = weights + self.bias, np.zeros(d)
            full = self.covariance == "full"
            rotate = rng_at(self.truth_seed, Purpose.TRUTH, depth, 1) if full else None
            covariance = true_covariance(d, self.kappa, self.sigma, rotate)
            layers.append(Layer(weights, bias, covariance, self.activation == "relu"))
        return layers
