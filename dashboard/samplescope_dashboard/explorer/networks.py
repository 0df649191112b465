"""The explorer of Bayesian networks."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd
import param

from samplescope.charts.marks import GREY, Line, Mark
from samplescope.charts.theory import theory_lines
from samplescope.engine.study import CONVERGED, Estimator, Study
from samplescope.engine.target import Target
from samplescope.families.networks.edge_rules import threshold_edges
from samplescope.families.networks.estimators import (
    NetworkEstimator,
    RegressionEstimator,
    RobustEstimator,
)
from samplescope.families.networks.scores import f1
from samplescope.families.networks.study import NetworkStudy
from samplescope.families.networks.theory import Conditions, conditions
from samplescope.families.networks.trial_charts import NetworkTrial, network_trial
from samplescope.results.report import html_table
from samplescope_dashboard.compute.cache import TrialsAt
from samplescope_dashboard.compute.jobs import Memo
from samplescope_dashboard.explorer.comparison import Comparison
from samplescope_dashboard.explorer.explorer import Explorer
from samplescope_dashboard.explorer.main_chart import Snapshot
from samplescope_dashboard.explorer.run_jobs import RunJobs
from samplescope_dashboard.explorer.trial_panel import TrialPanel
from samplescope_dashboard.explorer.view import EstimatorKey, View, n_parameter, trials_parameter
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.chart_gallery import ChartGallery
from samplescope_dashboard.ui.forms import Remedy, form
from samplescope_dashboard.ui.parts import Markup
from samplescope_dashboard.ui.screen import Screen


class NetworkView(View):
    """The view of a network study."""

    # Success rises slowly with n here, and ±4% would take minutes.
    precision = 0.1
    max_plan_trials = 4000

    n = n_parameter(1000)
    trials = trials_parameter(40)
    axis = param.Selector(
        default="n",
        objects={"Samples n": "n", "Corruption level": "noise_level"},
        label="Horizontal axis",
        doc="The corruption level is drawn at the chosen n.",
    )
    metric = param.Selector(
        default="f1",
        objects={"F1": "f1", "Chance of exact recovery": "exact", "TV": "tv", "DAG F1": "dag_f1"},
        label="Score",
        doc="F1 is 1 when the edges found are the true ones. TV scores the fitted network.",
    )
    f1 = param.Number(
        0.8,
        bounds=(0.05, 1),
        step=0.05,
        label="Target F1",
        doc="The least F1 that you would accept.",
    )
    cut = param.Number(
        None,
        bounds=(0, 10),
        softbounds=(0, 1),
        step=0.01,
        allow_None=True,
        label="Try a threshold",
        doc="Redraws this trial's edges without refitting. Auto: as the edge rule chose them.",
    )
    trial_of = EstimatorKey(NetworkEstimator)

    def interest(self, estimator: Estimator) -> int:
        return isinstance(estimator, RobustEstimator) + isinstance(estimator, RegressionEstimator)

    def target(self, study: Study) -> Target:
        threshold = {"tv": self.epsilon, "exact": 1}.get(self.metric, self.f1)
        return Target.of(study, self.metric, threshold, self.success_rate)

    def inactive(self) -> dict[str, str]:
        reasons = {} if self.metric == "tv" else {"epsilon": "No effect unless the score is TV."}
        if self.metric in ("tv", "exact"):
            reasons["f1"] = "No effect unless the score is an F1."
        return reasons


class NetworkTrialPanel(TrialPanel):
    """The graph, the weights behind it, and what the adversary does."""

    def __init__(self, screen: Screen, view: View) -> None:
        super().__init__(view, network_trial, ChartGallery(screen, 420, "large"))
        self._cut, self._attacks = form([view], ["cut"]), Markup()
        self.view.insert(3, self._cut)
        self.view.append(self._attacks)

    def show(self, trial: NetworkTrial, comparison: Comparison) -> None:
        assert isinstance(comparison.view, NetworkView)
        edges = trial.edges
        if trial.norms is not None and comparison.view.cut is not None:
            edges = threshold_edges(trial.norms, comparison.view.cut)
        charts = {"graph": trial.graph(edges)}
        if trial.norms is not None:
            charts["norms"] = trial.heat_map(edges)
        self.gallery.show(charts, height=420 if len(trial.names) <= 20 else 700)
        self._cut.visible = trial.norms is not None

        title = comparison.study.estimators[comparison.focus].title
        text = f"{title} finds a skeleton with F1 {f1(trial.truth, edges):.2f}."
        if trial.norms is not None:
            ending = "reached" if trial.row["status"] == CONVERGED else "stopped at its cap, with"
            basis = ", which rests on a greedy search" if trial.greedy else ""
            text += f" Its solver {ending} a gap of {trial.row['gap']:.1g}{basis}."
        self.text.markup = html.tag("p", text, "facts")
        self._attacks.markup = html.tag("h3", "What the adversary does") + _attacks(trial.attacks)

    def clear(self, text: str = "") -> None:
        super().clear(text)
        self._attacks.markup = ""


def _attacks(table: pd.DataFrame) -> str:
    if table.empty:
        return html.tag(
            "p", "Choose the KL or the Wasserstein method to see its adversary.", "soft"
        )
    lead = "For each target, the row that it makes most of. The fit minimises the loss after this."
    return html.tag("p", lead, "soft") + html_table(table)


class NetworkExplorer(Explorer):
    """Recovery against n or against corruption, a curve for each method."""

    view_class = NetworkView
    introduction = (
        "Rows are drawn from a known network, and each method must find which variables are "
        "linked. Start by choosing a corruption."
    )
    plain_controls: ClassVar[Sequence[str]] = (
        "network",
        "n",
        "noise",
        "noise_level",
        "estimators",
        "radius",
        "penalty",
        "edge_rule",
        "metric",
        "axis",
    )
    axes: ClassVar[Mapping[str, Sequence[float]]] = {
        "n": (46, 4642),
        "noise_level": (0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5),
    }
    remedies: ClassVar[Mapping[str, Remedy]] = {
        "noise_level": ("Corrupt whole rows", {"noise": "huber"})
    }
    trial_controls = ("trial", "trial_of", "cut")
    trial_beside = False

    def trial_panel(self) -> TrialPanel:
        return NetworkTrialPanel(self.screen, self.view)

    def annotate(self, snapshot: Snapshot, jobs: RunJobs) -> tuple[list[Mark], list[str]]:
        comparison, study = snapshot.comparison, snapshot.comparison.study
        assert isinstance(study, NetworkStudy)
        xs = comparison.xs()
        theory = study.theory(xs if comparison.view.axis == "n" else [comparison.view.n] * len(xs))
        marks: list[Mark] = []
        if comparison.view.metric == "f1":
            marks = [Line(xs, theory["floor"], GREY, "Floor: draw every edge", dash="dashdot")]
        elif comparison.view.metric == "tv":
            marks = theory_lines(xs, {"rate": theory["rate"]}, {"rate": "Rate √(parameters/n)"})
        facts = []
        if study.edge_rule == "oracle":
            facts.append(
                "The oracle picks each threshold by looking at the truth. No real user can."
            )
        check = partial(conditions, study.truth, study.encoding)
        if found := jobs.result(
            "conditions", Memo(TrialsAt(comparison.logs[0], 10_000), "conditions", check)
        ):
            facts.append(_conditions(found))
        return marks, facts


def _conditions(found: Conditions) -> str:
    eigenvalue, weight, incoherence = np.round(astuple(found), 9) + 0.0
    values = f"Λ = {eigenvalue:.2g}, β = {weight:.2g} and α = {incoherence:.2g}"
    verdict = "hold here. That does not guarantee recovery" if found.hold else "fail here"
    return (
        f"The recovery theorem's structural conditions {verdict}: it needs neighbours that vary "
        f"(Λ), matter (β) and cannot be mimicked by other nodes (α), all above 0, and {values}."
    ).replace("= -", "= −")
