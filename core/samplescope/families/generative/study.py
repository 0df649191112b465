"""The study of a linear or ReLU model with an invented truth."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from types import MappingProxyType

import param
from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.engine.compiled import packed
from samplescope.engine.metric import Floor, Theory
from samplescope.engine.seeding import MAX_SEED
from samplescope.engine.study import Shortcut
from samplescope.errors import SettingError
from samplescope.families.generative.conflicts import faults, idle_settings
from samplescope.families.generative.covariance import CovarianceMatrix
from samplescope.families.generative.covariates import Covariates
from samplescope.families.generative.distances import is_scalar
from samplescope.families.generative.estimators import LeastSquares, MaximumLikelihood, Truncated
from samplescope.families.generative.floor import floor_of
from samplescope.families.generative.model import LayerData, Model, read_only
from samplescope.families.generative.noise import NOISE_LAWS, NoiseLaw, NormalNoise
from samplescope.families.generative.row_kernels import all_finite
from samplescope.families.generative.scalar_trial import scalar_trial
from samplescope.families.generative.simulation import TVS, Simulation
from samplescope.families.generative.truth import draw_truth
from samplescope.settings.choices import Choice
from samplescope.settings.numbers import Numbers
from samplescope.settings.registry import is_built_in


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
        for fault in faults(self):
            raise SettingError(fault)
        super().check()

    def with_metrics(self, extra: Iterable[str]) -> tuple[str, ...]:
        metrics = super().with_metrics(extra)
        if "kl" in metrics and self.has_wrong_noise:
            raise SettingError(
                f"The metric kl cannot be scored with noise_law {self.noise_law.key}. Use tv, or "
                "normal noise."
            )
        return metrics

    def levels_off(self, metric: str) -> bool:
        # A user's estimator need not settle anywhere.
        is_wrong = self.has_wrong_noise or self.ignores_the_relu
        return metric in TVS and is_wrong and is_built_in(type(self.estimators[0]))

    def floor(self, metric: str = "tv") -> Floor:
        """Return where the first estimator's TV levels off, as `level` ± `margin`."""
        self.check()
        if not self.levels_off(metric):
            raise SettingError(
                "Only the TV of a built-in estimator has a known floor, and only when noise_law is "
                "not normal or least squares meets a ReLU."
            )
        return self._derive(("floor", metric, self.identity()), lambda: floor_of(self, metric))

    def inactive(self) -> dict[str, str]:
        return idle_settings(self)

    def theory_gaps(self) -> dict[str, str]:
        gaps = super().theory_gaps()
        if not self.x_distribution.finite_variance:
            gaps["prediction"] = (
                f"No prediction: {self.x_distribution.title} x has no finite Fisher information."
            )
        if self.activation == "relu" and type(self.estimators[0]) is Truncated:
            reason = "The prediction and its ceiling are for maximum likelihood with the zeros."
            gaps |= dict.fromkeys(["prediction", "ceiling"], reason)
        if departures := self._departures():
            reason = f"The theory curves do not apply: they assume {' and '.join(departures)}."
            gaps = dict.fromkeys(Simulation.theory_curves, reason)
        return gaps

    @property
    def has_wrong_noise(self) -> bool:
        """Whether the noise is not normal, as the estimators assume it is."""
        return not isinstance(self.noise_law, NormalNoise)

    @property
    def ignores_the_relu(self) -> bool:
        """Whether the first estimator takes a ReLU's zeros for exact values."""
        return self.activation == "relu" and type(self.estimators[0]) is LeastSquares

    @property
    def has_other_test_x(self) -> bool:
        """Whether the fit is scored on another law of x than it is trained on."""
        return self.test_x is not None and self.test_x != self.x_distribution

    def _departures(self) -> list[str]:
        """Return the theory's assumptions that do not hold."""
        assumed = {
            "normal noise": self.has_wrong_noise,
            "a fit that allows for the ReLU": self.ignores_the_relu,
            "scoring on the training law": self.has_other_test_x,
        }
        return [assumption for assumption, broken in assumed.items() if broken]

    def _guarded_truth(self) -> Model:
        # A subclass may edit the truth in these two, since every copy then repeats the edit.
        own, stock = type(self), GenerativeStudy
        may_edit = any(getattr(own, n) is not getattr(stock, n) for n in ("truth", "__init__"))
        return draw_truth(self) if may_edit else read_only(draw_truth(self))
