"""How the explorer shows Bayesian networks."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import partial
from types import MappingProxyType
from typing import ClassVar

import numpy as np
import param

from samplescope.charts.marks import Mark
from samplescope.engine.study import CONVERGED, Estimator, Study
from samplescope.families.networks.charts.trial import NetworkTrial, network_trial
from samplescope.families.networks.learners.edge_rules import threshold_edges
from samplescope.families.networks.learners.estimators import RegressionEstimator, RobustEstimator
from samplescope.families.networks.scores import f1
from samplescope.families.networks.study import NetworkStudy
from samplescope.families.networks.theory import Conditions, conditions
from samplescope.families.networks.trimming.trimmed import Trimmed
from samplescope.views.parts import SoFar, TrialReport
from samplescope.views.settings import epsilon_parameter, n_parameter, trials_parameter
from samplescope.views.view import View

ATTACKS = "For each target, the row that it makes most of. The fit minimises the loss after this."
NO_ATTACKS = "Choose the KL or the Wasserstein method to see its adversary."


class NetworkView(View):
    """Recovery against n or corruption, with one trial's graph, weights and adversary."""

    study_class = NetworkStudy
    main_controls: ClassVar[Sequence[str]] = (
        *("network", "n", "noise", "noise_level", "estimators", "radius", "penalty", "edge_rule"),
        *("metric", "target", "axis"),
    )
    introduction = (
        "Rows are drawn from a known network, and each method must find which variables are "
        "linked. Start by choosing a corruption."
    )
    axes = MappingProxyType({"n": (46, 4642), "noise_level": (0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)})
    remedies = MappingProxyType({"noise_level": ("Corrupt whole rows", {"noise": "huber"})})
    target_keys = MappingProxyType({"f1": "f1", "dag_f1": "f1", "tv": "epsilon"})
    trial_controls = ("cut",)
    trial_beside = False
    rerun = staticmethod(network_trial)

    # Success rises slowly with n here, and ±4% would take minutes.
    precision = 0.1
    max_plan_trials = 4000

    n = n_parameter(1000)
    trials = trials_parameter(40)
    epsilon = epsilon_parameter(0.05)
    f1 = param.Number(
        0.8,
        bounds=(0.05, 1),
        step=0.05,
        label="Target F1",
        doc="The least F1 that you would accept. F1 is 1 when the edges found are the true ones.",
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

    def interest(self, estimator: Estimator) -> int:
        has_more_to_tell = isinstance(estimator, RobustEstimator | Trimmed)
        return has_more_to_tell + isinstance(estimator, RegressionEstimator)

    def annotate(self, so_far: SoFar) -> tuple[list[Mark], list[str]]:
        study, (marks, facts) = so_far.study, super().annotate(so_far)
        assert isinstance(study, NetworkStudy)
        if study.edge_rule == "oracle":
            facts.append(
                "The oracle picks each threshold by looking at the truth. No real user can."
            )
        check = partial(conditions, study.truth, study.encoding)
        if found := so_far.later(study, "conditions", check):
            facts.append(_conditions(found))
        return marks, facts

    def report(self, trial: NetworkTrial, study: Study) -> TrialReport:
        edges = trial.edges
        if trial.norms is not None and self.cut is not None:
            edges = threshold_edges(trial.norms, self.cut)
        text = f"{study.estimators[0].title} finds a skeleton with F1 {f1(trial.truth, edges):.2f}."
        charts = {"graph": trial.graph(edges)}
        if trial.norms is not None:
            charts["norms"] = trial.heat_map(edges)
            ending = "reached" if trial.row["status"] == CONVERGED else "stopped at its cap, with"
            basis = ", which rests on a greedy search" if trial.greedy else ""
            text += f" Its solver {ending} a gap of {trial.row['gap']:.1g}{basis}."
        return TrialReport(
            " ".join([text, *trial.set_aside]),
            charts,
            dict.fromkeys(charts, 700) if len(trial.names) > 20 else {},
            "What the adversary does",
            NO_ATTACKS if trial.attacks.empty else ATTACKS,
            trial.attacks,
            adjustable=trial.norms is not None,
        )


class LearnedNetworkView(NetworkView):
    """The view of a network that was learned from a table."""

    introduction = (
        "Here the fit stands in for the truth, and new rows are like the table's. The answer "
        "assumes that model: it is only as good as the fit."
    )
    main_controls = ("n", "metric", "target", "success_rate")
    fixed = ("network", "nodes")


def _conditions(found: Conditions) -> str:
    eigenvalue, weight, incoherence = np.round(astuple(found), 9) + 0.0
    values = f"Λ = {eigenvalue:.2g}, β = {weight:.2g} and α = {incoherence:.2g}"
    verdict = "hold here. That does not guarantee recovery" if found.hold else "fail here"
    return (
        f"The recovery theorem's structural conditions {verdict}: it needs neighbours that vary "
        f"(Λ), matter (β) and cannot be mimicked by other nodes (α), all above 0, and {values}."
    ).replace("= -", "= −")
