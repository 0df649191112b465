"""How the explorer shows linear and ReLU models."""

import math
from functools import partial
from types import MappingProxyType

import numpy as np

from samplescope.arrays import Array
from samplescope.charts.curves import Curve
from samplescope.charts.marks import SKY, Line, Mark
from samplescope.engine.metric import Floor
from samplescope.engine.study import CONVERGED, Study
from samplescope.engine.summary import Z95, fit_power_law
from samplescope.families.generative.charts.trial import TrialPictures, trial_pictures
from samplescope.families.generative.fitted import PilotStudy
from samplescope.families.generative.model import is_scalar
from samplescope.families.generative.simulation import TVS, Simulation
from samplescope.families.generative.study import GenerativeStudy
from samplescope.numerics.censored.status import EXPLANATIONS
from samplescope.views.parts import GridGuide, SoFar, TrialReport, floor_key
from samplescope.views.settings import epsilon_parameter
from samplescope.views.view import View

SLOPE_POINTS = 4  # the last decade of n
SLOPES = {"tv": "−½", "tv_in_sample": "−½", "parameter_error": "−½", "kl": "−1"}


class SimulationView(View):
    """TV against n beside the rate and the prediction, with the data and densities of a trial."""

    target_keys = MappingProxyType(dict.fromkeys(TVS, "epsilon"))
    rerun = staticmethod(trial_pictures)

    epsilon = epsilon_parameter(0.05)

    def annotate(self, so_far: SoFar) -> tuple[list[Mark], list[str]]:
        study = so_far.study
        assert isinstance(study, Simulation)
        facts = [self._slope(so_far)]
        if self.metric not in TVS:
            if not np.isfinite(so_far.curve["mean"]).all():
                facts.append(
                    "Where a fit has no finite maximum, the mean is infinite and not drawn."
                )
            return [], facts
        gaps = study.theory_gaps()
        facts += [] if "rate" in gaps else [self._rate(study, so_far)]
        facts += dict.fromkeys(reason for name, reason in gaps.items() if name in self.theory)
        floor = _floor(study, so_far, self.metric)
        if floor and self.epsilon >= floor.most:  # else the headline says it
            facts.append(floor.reason)
        marks = self._theory(study, so_far)
        if self.metric == "tv" and (layers := _layer_marks(so_far)):
            marks += layers
            facts.append(
                "TV here is the joint TV of all layers' outputs. It bounds the last output's TV "
                "from above, and is at most the sum of the layers' own TVs."
            )
        return marks, facts

    def report(self, trial: TrialPictures, study: Study) -> TrialReport:
        row = trial.row
        text = f"This fit's TV over fresh x is {row['tv']:.2g}."
        if "tv_layer_sum" in row:
            text += " The pictures show its last layer."
        if row["status"] != CONVERGED:
            text += f" It counts as failed: {EXPLANATIONS.get(row['status'], row['status'])}."
        return TrialReport(text, trial.charts, {"covariance": 170})

    def _slope(self, so_far: SoFar) -> str:
        """Say how steeply the mean falls at the largest n, beside what theory expects."""
        curve, last = so_far.curve, slice(-SLOPE_POINTS, None)
        if self.axis != "n" or len(curve.x) < SLOPE_POINTS or self.metric not in SLOPES:
            return ""
        xs = curve.x[last]
        if (law := fit_power_law(xs, curve["mean"][last], curve["se"][last])) is None:
            return ""
        margin = f" ± {Z95 * law.exponent_se:.2f}" if law.exponent_se > 0 else ""
        fitted = f"{law.exponent:z.2f}{margin}".replace("-", "−") + so_far.whose
        study = self._in_focus(so_far.study)
        assert isinstance(study, Simulation)
        expected = "" if "rate" in study.theory_gaps() else f"; theory says {SLOPES[self.metric]}"
        return f"Fitted slope {fitted} from n = {xs[0]:,} to {xs[-1]:,}{expected}."

    def _rate(self, study: Simulation, so_far: SoFar) -> str:
        rate, name = study.rate_size / self.epsilon**2, _rate_name(study)
        text = f"{name} = {rate:,.0f} is the rate: it says how n grows, not its size."
        if n := so_far.n_needed:
            text += f" Measured{so_far.whose}: n ≈ {n / rate:.2g} × {name}."
        return text

    def _theory(self, study: Simulation, so_far: SoFar) -> list[Mark]:
        constant = math.nan  # the C with which the theorem gives the headline's n
        if "theorem" in self.theory and so_far.n_needed:
            log_factor = math.log(study.theorem_log_argument(self.success_rate) / self.epsilon)
            constant = so_far.n_needed * self.epsilon**2 / (study.rate_size * log_factor)

        def curves_at(study: Simulation, ns: list[int]) -> dict[str, Array]:
            c = "prediction" in self.theory and so_far.later(study, "c", study.prediction_constant)
            floor = _floor(study, so_far, self.metric)
            levels = {"floor": np.full(len(ns), floor.level if floor else math.nan)}
            return study.curves(np.array(ns), c or math.nan, constant, self.success_rate) | levels

        first = f" ({study.estimators[0].title})"
        implied = f"that the answer{so_far.whose} implies"
        labels = {
            "rate": f"Rate: n = {_rate_name(study)}",
            "floor": f"Floor of the wrong model{first if so_far.whose else ''}",
            "theorem": f"Theorem, with the C = {constant:.2g} {implied}",
        }
        return self.theory_marks(so_far, curves_at, labels)


class GenerativeView(SimulationView):
    """The view of an invented truth, whose size can be moved."""

    study_class = GenerativeStudy
    main_controls = ("n", "k", "d", "kappa", "x_distribution", "target", "axis")
    introduction = (
        "A model learns y from x, given n samples. Its error is TV: 0 is perfect, 1 is all wrong. "
        "Start by dragging k."
    )
    axes = MappingProxyType(
        {
            "n": (10, 10_000),
            "k": (1, 2, 3, 5, 8, 12, 20, 32, 50, 80),
            "d": (1, 2, 3, 5, 8, 12, 20),
            "kappa": (1, 3, 10, 30, 100, 300, 1000),
            "signal": range(-5, 6),
            "layers": range(1, 7),
        }
    )
    remedies = MappingProxyType(dict.fromkeys(["kappa", "covariance"], ("Set d = 3", {"d": 3})))
    grid = GridGuide(
        {
            "k": (2, 4, 8, 16, 32, 64),
            "d": (1, 2, 4, 8, 12, 16),
            "kappa": (1, 10, 100, 300, 1000, 10_000),
        },
        {"d": "3"},  # at d = 1, neither κ nor the kind of Σ could be chosen
        (
            "Theory: n grows in proportion to the number of fitted parameters p, which is d(k + 1) "
            "with diagonal Σ and kd + d(d + 1)/2, of the order of kd + d², with full Σ. κ enters "
            "only through a logarithm. So expect an exponent near 1 in p, and near 0 in κ.",
            "The exponents are fitted to the simulation. A success rate above one half adds a term "
            "of the order of √p, which lowers them while p is small.",
        ),
    )


class PilotView(SimulationView):
    """A fitted model has no k, d or κ to move."""

    study_class = PilotStudy
    main_controls = ("n", "target", "success_rate")
    fixed = ("pilot",)
    typed = ("n", "prediction_error_target")
    axes = MappingProxyType({"n": (46, 10_000)})


def _floor(study: Study, so_far: SoFar, metric: str) -> Floor | None:
    if not study.levels_off(metric):
        return None
    floor: Floor | None = so_far.later(study, floor_key(metric), partial(study.floor, metric))
    return floor


def _rate_name(study: Simulation) -> str:
    if is_scalar(study.truth):
        return "k/ε²"
    return "(kd + d²)/ε²" if len(study.truth) == 1 else "Σ(kd + d²)/ε²"


def _layer_marks(so_far: SoFar) -> list[Mark]:
    total = Curve.of("", so_far.rows, "tv_layer_sum")
    if not total.x:
        return []
    label = f"Sum over layers{so_far.whose}"
    marks: list[Mark] = [Line(total.x, total["mean"], SKY, label, dash="dashed")]
    while (layer := Curve.of("", so_far.rows, f"tv_layer_{len(marks)}")).x:
        first = len(marks) == 1
        label = ("First layer" if first else "Each later layer") + so_far.whose
        marks.append(
            Line(layer.x, layer["mean"], SKY, label, dash="solid" if first else "dotted", width=1.5)
        )
    return marks
