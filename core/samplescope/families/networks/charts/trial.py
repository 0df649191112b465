"""One trial of a network study, in pictures."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from samplescope.arrays import Array, Mask
from samplescope.charts.marks import BLUE, GREY, VERMILION, Axis, Chart, Dots, Line, Mark, Tiles
from samplescope.engine.trials import Experiment, Row
from samplescope.families.networks.charts import graph
from samplescope.families.networks.learners.estimators import (
    NetworkData,
    RobustEstimator,
    encoding_of,
)
from samplescope.families.networks.learners.lasso import Regressions
from samplescope.families.networks.learners.robust.cutting_planes import residual_map
from samplescope.families.networks.network import BayesianNetwork
from samplescope.families.networks.study import NetworkStudy

MAX_TILES = 2500
ADVERSARY_ROWS = 12


@dataclass(frozen=True, eq=False)
class NetworkTrial:
    """What is needed to draw a trial, at any threshold."""

    row: Row
    names: list[str]
    truth: Mask
    places: Array
    edges: Mask
    norms: Array | None
    greedy: bool
    attacks: pd.DataFrame
    set_aside: list[str]
    """Sentences on what the method left out, if it trims."""

    def graph(self, edges: Mask) -> Chart:
        """Draw found, missed and false edges, each with a colour and a line of its own."""
        kinds = {
            "Found": edges & self.truth,
            "Missed": self.truth & ~edges,
            "False": edges & ~self.truth,
        }
        labels = [f"{kind} ({mask.sum() // 2})" for kind, mask in kinds.items()]
        found, missed, false = (graph.segments(self.places, mask) for mask in kinds.values())
        middles = ((ends[0::3] + ends[1::3]) / 2 for ends in false)
        marks = [
            Line(*found, BLUE, labels[0], width=2.5),
            Line(*missed, GREY, labels[1], dash="dashed"),
            Line(*false, VERMILION, labels[2], dash="dotted"),
            Dots(next(middles), next(middles), VERMILION, labels[2], marker="x", size=10),
        ]
        rows = [
            (self.names[i], self.names[j], kind.lower())
            for kind, mask in kinds.items()
            for i, j in np.argwhere(np.triu(mask))
        ]
        table = pd.DataFrame(rows, columns=["one", "other", "edge"])
        chart = graph.graph_chart(self.names, self.places, marks)
        return replace(chart, title="The skeleton", table=table)

    def heat_map(self, edges: Mask) -> Chart:
        """Draw the largest block norms, with a dot on the pairs that are edges."""
        assert self.norms is not None
        size = len(self.names)
        inputs, targets = np.divmod(np.argsort(-self.norms, axis=None)[:MAX_TILES], size)
        inputs, targets = (index[self.norms[inputs, targets] > 0] for index in (inputs, targets))
        values, names = self.norms[inputs, targets], np.array(self.names)
        table = pd.DataFrame({"target": names[targets], "input": names[inputs], "norm": values})
        hover = [
            f"{i} in the regression of {t}: {v:.3f}" for t, i, v in table.itertuples(index=False)
        ]
        i, j = np.nonzero(edges)
        shade = np.sqrt(values.clip(0, 1))
        marks: list[Mark] = [
            Tiles(inputs, -targets, BLUE, "Block norm, strongest from 1", shade=shade, hover=hover),
            Dots(i, -j, VERMILION, "An edge", size=min(8, 180 / size)),
        ]
        labels = list(map(graph.short, self.names)) if size <= graph.MAX_LABELLED else []
        columns = {float(k): label for k, label in enumerate(labels)}
        rows = {float(-k): label for k, label in enumerate(labels)}
        across = Axis("Input", -0.6, size - 0.4, ticks=columns, upright_labels=True)
        up = Axis("Target", 0.4 - size, 0.6, ticks=rows)
        return Chart(across, up, marks, "The weights behind it", table)


def network_trial(experiment: Experiment, n: int, trial: int) -> NetworkTrial:
    """Rerun one trial of the curve."""
    study = experiment.study
    assert isinstance(study, NetworkStudy)
    outcome, truth, estimator = experiment.trial(n, trial)[0], study.truth, study.estimators[0]
    structure = outcome.estimate.model
    edges = np.zeros_like(truth.skeleton) if structure is None else study.edges(structure)
    solved = structure.regressions if structure else None
    attacks = pd.DataFrame()
    if isinstance(estimator, RobustEstimator) and solved and solved.weights.size and study.radius:
        attacks = _attacks(estimator, outcome.data, solved, truth)
    norms, greedy = (solved.norms, solved.greedy) if solved else (None, False)
    places, said = graph.positions(truth.skeleton), []
    if structure and (aside := structure.set_aside):
        said = aside.sentences((aside.rows + 1).tolist(), truth.names, partial(_label, truth), 1)
    return NetworkTrial(
        outcome.row, truth.names, truth.skeleton, places, edges, norms, greedy, attacks, said
    )


def _label(truth: BayesianNetwork, column: int, code: int) -> str:
    states = truth.nodes[column].states
    return states[code] if code < len(states) else f"invented {code + 1}"


def _attacks(
    estimator: RobustEstimator, data: NetworkData, solved: Regressions, truth: BayesianNetwork
) -> pd.DataFrame:
    """Describe, for each target, the row that the adversary makes most of."""
    encoding = encoding_of(data)
    adversary = estimator.adversary(data, encoding)

    def state(column: int, code: int) -> str:
        node = data.varying[column]
        return _label(truth, node, data.counts.states[node][code])

    names, rows = [truth.names[i] for i in data.varying], []
    for target in range(encoding.nodes):
        own = encoding.columns(target)
        mapping = residual_map(solved.weights[:, own], own)
        attack = adversary.attack(mapping)
        if len(attack.rows) == 0:
            continue
        shares = adversary.shares[attack.rows]
        pick = int((attack.mass / shares if attack.moved_to is None else attack.mass).argmax())
        before = adversary.rows[attack.rows[pick]]
        if attack.moved_to is None:
            action = f"weights it up × {attack.mass[pick] / shares[pick]:.2f}"
        else:
            after = attack.moved_to[pick]
            edits = [
                f"{names[j]} {state(j, before[j])} → {state(j, after[j])}"
                for j in np.flatnonzero(before != after).tolist()
            ]
            action = f"moves {attack.mass[pick] * data.counts.n:.2g} of it: {', '.join(edits)}"
        strongest = np.argsort(-solved.norms[data.varying, data.varying[target]])[:2]
        row = ", ".join(
            f"{names[j]} = {state(j, before[j])}" for j in dict.fromkeys([target, *strongest])
        )
        rise = attack.risk - float(np.vdot(mapping, adversary.gram @ mapping)) / 2
        rows.append((names[target], row, action, rise))
    table = pd.DataFrame(rows, columns=["target", "a row with", "the adversary", "loss added"])
    return table.sort_values("loss added", ascending=False).head(ADVERSARY_ROWS)
