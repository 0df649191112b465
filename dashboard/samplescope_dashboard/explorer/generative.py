"""The explorer of linear and ReLU models."""

import math
from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
import param

from samplescope.charts.marks import SKY, Line, Mark
from samplescope.charts.theory import theory_lines
from samplescope.engine.study import CONVERGED
from samplescope.engine.trials import Row
from samplescope.families.generative.distances import is_scalar
from samplescope.families.generative.estimators import GenerativeEstimator
from samplescope.families.generative.simulation import Simulation
from samplescope.families.generative.status import EXPLANATIONS
from samplescope.families.generative.trial_charts import TrialPictures, trial_pictures
from samplescope_dashboard.compute.cache import TrialLog, TrialsAt
from samplescope_dashboard.compute.jobs import Memo
from samplescope_dashboard.explorer import headline
from samplescope_dashboard.explorer.comparison import Comparison
from samplescope_dashboard.explorer.explorer import Explorer
from samplescope_dashboard.explorer.main_chart import Snapshot
from samplescope_dashboard.explorer.run_jobs import RunJobs
from samplescope_dashboard.explorer.trial_panel import TrialPanel
from samplescope_dashboard.explorer.view import EstimatorKey, View
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.chart_gallery import ChartGallery
from samplescope_dashboard.ui.forms import Remedy


class GenerativeView(View):
    """The view of a generative study."""

    axis = param.Selector(
        default="n",
        objects={
            "Samples n": "n",
            "Inputs k": "k",
            "Outputs d": "d",
            "Condition number κ": "kappa",
            "Signal": "signal",
            "Layers": "layers",
        },
        label="Horizontal axis",
        doc="Any other than n is drawn at the chosen n.",
    )
    metric = param.Selector(
        default="tv",
        objects={metric.label: name for name, metric in Simulation.metrics.items()},
        label="Vertical axis",
        doc="The headline is always about TV on fresh x.",
    )
    theory = param.ListSelector(
        default=["rate", "prediction"],
        objects={
            "Rate k/ε²": "rate",
            "Prediction": "prediction",
            "Ceiling for any law of x": "ceiling",
            "Theorem": "theorem",
            "Pinsker's bound": "pinsker",
        },
        label="Theory curves",
        doc="Drawn for maximum likelihood, when the vertical axis is TV.",
    )
    trial_of = EstimatorKey(GenerativeEstimator)


class GenerativeTrialPanel(TrialPanel):
    """The data, the densities at one x and, for several outputs, their joint law."""

    def show(self, trial: TrialPictures, comparison: Comparison) -> None:
        self.text.markup = html.tag("p", _caption(trial.row), "facts")
        self.gallery.show(trial.charts)


class GenerativeExplorer(Explorer):
    """TV against n, beside the rate and the prediction."""

    view_class = GenerativeView
    introduction = (
        "A model learns y from x, given n samples. Its error is TV: 0 is perfect, 1 is all wrong. "
        "Start by dragging k."
    )
    plain_controls: ClassVar[Sequence[str]] = (
        "n",
        "k",
        "d",
        "kappa",
        "x_distribution",
        "epsilon",
        "axis",
    )
    axes: ClassVar[Mapping[str, Sequence[float]]] = {
        "n": (10, 10_000),
        "k": (1, 2, 3, 5, 8, 12, 20, 32, 50, 80),
        "d": (1, 2, 3, 5, 8, 12, 20),
        "kappa": (1, 3, 10, 30, 100, 300, 1000),
        "signal": range(-5, 6),
        "layers": range(1, 7),
    }
    remedies: ClassVar[Mapping[str, Remedy]] = {
        "kappa": ("Set d = 3", {"d": 3}),
        "covariance": ("Set d = 3", {"d": 3}),
    }

    def trial_panel(self) -> TrialPanel:
        return GenerativeTrialPanel(
            self.view, trial_pictures, ChartGallery(self.screen, 220, "small", covariance=170)
        )

    def annotate(self, snapshot: Snapshot, jobs: RunJobs) -> tuple[list[Mark], list[str]]:
        comparison = snapshot.comparison
        study, view = comparison.study, comparison.view
        assert isinstance(study, Simulation)
        assert isinstance(view, GenerativeView)
        facts = [
            headline.slope(snapshot, "−1" if view.metric == "kl" else "−½"),
            _rate_fact(snapshot),
        ]
        if view.metric not in ("tv", "tv_in_sample"):
            if not all(np.isfinite(curve["mean"]).all() for curve in snapshot.curves):
                facts.append(
                    "Where a fit has no finite maximum, the mean is infinite and not drawn."
                )
            return [], facts
        facts += [reason for name, reason in study.theory_gaps().items() if name in view.theory]
        marks = _theory_marks(snapshot, jobs, view.theory)
        if view.metric == "tv" and (layers := _layer_marks(snapshot)):
            marks += layers
            facts.append(
                "TV here is the joint TV of all layers' outputs. It bounds the last output's TV "
                "from above, and is at most the sum of the layers' own TVs."
            )
        return marks, facts


def _caption(row: Row) -> str:
    text = f"This fit's TV over fresh x is {row['tv']:.2g}."
    if "tv_layer_sum" in row:
        text += " The pictures show its last layer."
    if row["status"] == CONVERGED:
        return text
    return f"{text} It counts as failed: {EXPLANATIONS.get(row['status'], row['status'])}."


def _rate_name(study: Simulation) -> str:
    if is_scalar(study.truth):
        return "k/ε²"
    return "(kd + d²)/ε²" if len(study.truth) == 1 else "Σ(kd + d²)/ε²"


def _rate_fact(snapshot: Snapshot) -> str:
    comparison = snapshot.comparison
    assert isinstance(comparison.study, Simulation)
    rate, name = (
        comparison.study.rate_size / comparison.view.epsilon**2,
        _rate_name(comparison.study),
    )
    text = f"{name} = {rate:,.0f} is the rate: it says how n grows, not its size."
    if n := snapshot.final_n:
        text += f" Measured{comparison.whose(comparison.focus)}: n ≈ {n / rate:.2g} × {name}."
    return text


def _theorem_constant(snapshot: Snapshot) -> float:
    """Return the C with which the theorem gives the headline's n."""
    study, view, n = snapshot.comparison.study, snapshot.comparison.view, snapshot.final_n
    assert isinstance(study, Simulation)
    if n is None:
        return math.nan
    log_factor = math.log(study.theorem_log_argument(view.success_rate) / view.epsilon)
    return n * view.epsilon**2 / (study.rate_size * log_factor)


def _theory_marks(snapshot: Snapshot, jobs: RunJobs, names: Sequence[str]) -> list[Mark]:
    comparison, places = snapshot.comparison, snapshot.live_curves[0].places
    constant = _theorem_constant(snapshot) if "theorem" in names else math.nan
    sizes: dict[TrialLog, list[int]] = {}
    by_place: dict[tuple[TrialLog, int], list[float]] = {}
    for place in places.values():
        sizes.setdefault(place.log, []).append(place.n)
    for log, ns in sizes.items():
        study = log.experiment.study
        assert isinstance(study, Simulation)
        c = None
        if "prediction" in names:
            c = jobs.result(("c", log), Memo(TrialsAt(log, 20_000), "c", study.prediction_constant))
        curves = study.curves(np.array(ns), c or math.nan, constant, comparison.view.success_rate)
        by_place |= {(log, n): [curves[name][i] for name in names] for i, n in enumerate(ns)}
    xs = sorted(places)
    values = np.array([by_place[places[x].log, places[x].n] for x in xs])
    assert isinstance(comparison.study, Simulation)
    whose = comparison.whose(comparison.focus)
    labels = {
        "rate": f"Rate: n = {_rate_name(comparison.study)}",
        "theorem": f"Theorem, with the C = {constant:.2g} that the answer{whose} implies",
    }
    return theory_lines(xs, dict(zip(names, values.T, strict=True)), labels)


def _layer_marks(snapshot: Snapshot) -> list[Mark]:
    live_curve, whose = (
        snapshot.live_curves[snapshot.comparison.focus],
        snapshot.comparison.whose(snapshot.comparison.focus),
    )
    total = live_curve.curve("tv_layer_sum")
    if not total.x:
        return []
    marks: list[Mark] = [
        Line(total.x, total["mean"], SKY, f"Sum over layers{whose}", dash="dashed")
    ]
    depth = 1
    while (layer := live_curve.curve(f"tv_layer_{depth}")).x:
        label = "First layer" if depth == 1 else "Each later layer"
        marks.append(
            Line(
                layer.x,
                layer["mean"],
                SKY,
                label + whose,
                dash="solid" if depth == 1 else "dotted",
                width=1.5,
            )
        )
        depth += 1
    return marks
