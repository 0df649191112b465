"""The study of a linear or ReLU model with an invented truth."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from types import MappingProxyType

from numpy.random import Generator

from samplescope.arrays import Array
from samplescope.engine.metric import Floor, Theory
from samplescope.engine.study import Shortcut
from samplescope.errors import SettingError
from samplescope.families.generative.fits import estimators
from samplescope.families.generative.fits.shortcut import scalar_trial
from samplescope.families.generative.floor import floor_of
from samplescope.families.generative.model import LayerData, Model, is_scalar, read_only
from samplescope.families.generative.settings import GenerativeSettings
from samplescope.families.generative.simulation import TVS, Simulation
from samplescope.families.generative.truth import draw_truth, faults
from samplescope.numerics.compiled import packed
from samplescope.numerics.draws.covariates import Covariates
from samplescope.numerics.rows import all_finite
from samplescope.settings.registry import is_built_in


class GenerativeStudy(GenerativeSettings, Simulation):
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
    theory_curves = MappingProxyType(
        {**Simulation.theory_curves, "floor": Theory("Floor of a wrong model", ("tv",), "floor")}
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
        is_mle = self.estimators == [estimators.MaximumLikelihood()]
        plain = type(self) is GenerativeStudy and is_mle
        if not (plain and is_scalar(self.truth) and list(metrics) == ["tv"]) or self._departures():
            return None
        return scalar_trial(self.truth[0], self.forms[0], self.sample_x, self._test_rows())

    def check(self) -> None:
        for fault in faults(self, self.truth):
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

    def theory_gaps(self) -> dict[str, str]:
        gaps = super().theory_gaps()
        if not self.x_distribution.finite_variance:
            gaps["prediction"] = (
                f"No prediction: {self.x_distribution.title} x has no finite Fisher information."
            )
        if self.activation == "relu" and type(self.estimators[0]) is estimators.Truncated:
            reason = "The prediction and its ceiling are for maximum likelihood with the zeros."
            gaps |= dict.fromkeys(["prediction", "ceiling"], reason)
        if departures := self._departures():
            reason = f"The theory curves do not apply: they assume {' and '.join(departures)}."
            gaps = dict.fromkeys(Simulation.theory_curves, reason)
        return gaps

    @property
    def ignores_the_relu(self) -> bool:
        """Whether the first estimator takes a ReLU's zeros for exact values."""
        return self.activation == "relu" and type(self.estimators[0]) is estimators.LeastSquares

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
