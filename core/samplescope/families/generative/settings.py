"""The settings of a generative study."""

import param

from samplescope.engine.seeding import MAX_SEED
from samplescope.families.generative.covariance import CovarianceMatrix
from samplescope.families.generative.noise import NOISE_LAWS, NoiseLaw, NormalNoise
from samplescope.numerics.draws.covariates import Constant, Covariates
from samplescope.settings.base import Settings
from samplescope.settings.choices import Choice
from samplescope.settings.numbers import Numbers


class _TestLaw(Choice):
    __slots__ = ()
    unset = "The same as in training"


class GenerativeSettings(Settings):
    """The truth, and the form of the model that is fitted."""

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
    def has_wrong_noise(self) -> bool:
        """Whether the noise is not normal, as the estimators assume it is."""
        return not isinstance(self.noise_law, NormalNoise)

    @property
    def has_other_test_x(self) -> bool:
        """Whether the fit is scored on another law of x than it is trained on."""
        return self.test_x is not None and self.test_x != self.x_distribution

    @property
    def widths(self) -> list[int]:
        """The size of the input, and then of each layer's output."""
        inputs = 1 if isinstance(self.x_distribution, Constant) else self.k
        return [inputs, *[self.width or self.d] * (self.layers - 1), self.d]

    def inactive(self) -> dict[str, str]:
        reasons = {}
        one_output = max(self.widths[1:]) == 1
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
