"""The study of a Bayesian network's skeleton."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, Self

import numpy as np
import pandas as pd
import param
from numpy.random import Generator
from numpy.typing import ArrayLike

from samplescope.arrays import Mask
from samplescope.engine.metric import TV, Metric, Theory
from samplescope.engine.seeding import MAX_SEED, Purpose, rng_at
from samplescope.engine.study import Estimate, Study
from samplescope.errors import SettingError
from samplescope.families.networks import catalogue
from samplescope.families.networks.bif.reader import read_bif
from samplescope.families.networks.corruption import Corruption
from samplescope.families.networks.learners.counts import Counts
from samplescope.families.networks.learners.edge_rules import oracle_threshold, threshold_edges
from samplescope.families.networks.learners.estimators import (
    NetworkData,
    NetworkEstimator,
    RegressionEstimator,
    RobustEstimator,
    Structure,
)
from samplescope.families.networks.learners.search import hill_climb
from samplescope.families.networks.learners.tuning import TuningSettings
from samplescope.families.networks.network import BayesianNetwork, snapshot
from samplescope.families.networks.scores import f1, fit_tables, network_tv, skeleton_scores
from samplescope.settings.choices import Choices
from samplescope.settings.validation import CustomParameter, sample_sizes

MAX_NODES = 512
MAX_STATES = 200
MAX_CELLS = 20_000_000
OWN = "your own"


class NetworkChoice(CustomParameter):
    """A network of the catalogue by name, or any other as an object."""

    __slots__ = ()

    read_file = staticmethod(read_bif)

    def allowed(self) -> str:
        return f"one of {', '.join(catalogue.NAMES)}, or a network from read_bif"

    def offered(self) -> list[str]:
        return list(catalogue.NAMES)

    def decode(self, value: Any) -> Any:
        if isinstance(value, Mapping) and "nodes" in value:
            return snapshot(BayesianNetwork.decode(value["nodes"]))
        if isinstance(value, str) and value == OWN:
            raise SettingError("A link does not carry an uploaded network. Upload it again.")
        known = isinstance(value, str) and value in catalogue.NAMES
        return value if known or isinstance(value, BayesianNetwork) else None

    def encode(self, value: Any) -> Any:
        return value if isinstance(value, str) else {"name": OWN, "nodes": snapshot(value).encoded}

    def as_python(self, value: Any) -> str:
        return repr(value) if isinstance(value, str) else f"ss.read_bif({value.name!r})"


def _share(label: str) -> Metric:
    return Metric(label, worst=0.0, higher_is_better=True, best=1, typical=0.8)


class NetworkStudy(TuningSettings, Study):
    """Rows of a Bayesian network, perhaps corrupted: how many recover its skeleton?

    The skeleton is the network's graph without its arrows. Each setting is a keyword, and
    `NetworkStudy.param` lists them.

    Examples
    --------
    >>> study = ss.NetworkStudy(network="cancer", noise="huber", estimators=["lasso", "hc"])
    >>> study.truth.names
    ['Pollution', 'Smoker', 'Cancer', 'Xray', 'Dyspnoea']
    """

    family = "network"
    title = "Bayesian networks"
    metrics = MappingProxyType(
        {
            "f1": _share("F1"),
            "exact": Metric("Exact recovery", is_event=True),
            "precision": _share("Precision"),
            "recall": _share("Recall"),
            "dag_f1": _share("DAG F1"),
            "tv": TV,
            "bic": Metric("Held-out BIC", higher_is_better=True, typical=-3000),
        }
    )
    core_metrics = ("f1", "exact", "precision", "recall")
    default_metrics = (*core_metrics, "dag_f1", "tv")
    default_target = ("exact", None)
    theory_curves = MappingProxyType(
        {
            "rate": Theory("Rate √(parameters/n)", ("tv",), "rate"),
            "floor": Theory("Floor: draw every edge", ("f1",), "bound"),
        }
    )
    sizes = MappingProxyType({"parameter_count": "Parameters of the network"})

    network = NetworkChoice(
        default="asia", label="Network", doc="The truth that the rows come from."
    )
    nodes = param.Integer(
        16,
        bounds=(2, MAX_NODES),
        softbounds=(2, 256),
        label="Nodes",
        doc="The size of the random tree.",
    )
    noise: "param.Selector[str]" = param.Selector(
        default="none",
        objects={"None": "none", "Whole rows (Huber)": "huber", "Single cells": "independent"},
        label="Corruption",
        doc="Rows replaced by those of other networks, or cells changed one by one.",
    )
    noise_level = param.Number(
        0.2,
        bounds=(0, 1),
        step=0.05,
        label="Corruption level",
        doc="The share of rows or cells hit.",
    )
    invented_states = param.Boolean(
        True,
        label="Corruption invents states",
        doc="As in the paper, corrupt values may be ones that the variable never takes.",
    )
    estimators = Choices(
        NetworkEstimator, ["lasso", "hc"], label="Methods", doc="Each is given the same rows."
    )
    truth_seed = param.Integer(
        0,
        bounds=(0, MAX_SEED),
        label="Truth seed",
        doc="Draws the tree and the corrupting networks.",
    )

    @property
    def truth(self) -> BayesianNetwork:
        """The network that generates the clean rows. It is read-only."""
        if isinstance(self.network, BayesianNetwork):
            return snapshot(self.network)
        if self.network != "tree":
            return catalogue.named_network(self.network)
        return self._derive("tree", lambda: catalogue.random_tree(self.nodes, self._rng(0)))

    @property
    def parameter_count(self) -> int:
        """The number of free entries in the truth's tables."""
        return self.truth.parameter_count

    @property
    def method_revision(self) -> int:
        regresses = any(isinstance(each, RegressionEstimator) for each in self.estimators)
        return int((regresses and self.edge_rule == "auto") or "trimmed" in self.estimators)

    @property
    def private(self) -> bool:
        return isinstance(self.network, BayesianNetwork)

    @property
    def largest_n(self) -> int:
        return MAX_CELLS // len(self.truth.nodes)

    def replace(self, **changes: Any) -> Self:
        copy = super().replace(**changes)
        if isinstance(copy.network, BayesianNetwork):
            copy.network = snapshot(copy.network)
        return copy

    def check(self) -> None:
        sizes = self.truth.sizes
        if not 2 <= len(sizes) <= MAX_NODES or not 2 <= max(sizes) <= MAX_STATES:
            raise SettingError(
                f"A network must have 2 to {MAX_NODES} nodes, with at most {MAX_STATES} states "
                f"each; this one has {len(sizes)}, with up to {max(sizes)}."
            )
        for estimator in self.estimators:
            estimator.check()

    def inactive(self) -> dict[str, str]:
        reasons = {}
        if self.network != "tree":
            reasons["nodes"] = "No effect: only the tree has a size to choose."
        if self.noise == "none":
            reasons |= dict.fromkeys(["noise_level", "invented_states"], "No effect on clean rows.")
            if self.network != "tree":
                reasons["truth_seed"] = "No effect without a tree or corruption."
        if not any(isinstance(each, RobustEstimator) for each in self.estimators):
            reasons["radius"] = "No effect without the KL or the Wasserstein method."
        if self.edge_rule != "threshold":
            reasons["threshold"] = "No effect unless the edge rule is a threshold."
        if not any(isinstance(each, RegressionEstimator) for each in self.estimators):
            names = ["penalty", "encoding", "edge_rule", "threshold"]
            reasons |= dict.fromkeys(names, "No effect without a lasso or a robust method.")
        return reasons

    def generate(self, n: int, rng: Generator) -> NetworkData:
        codes = self.truth.sample(n, rng)
        if self.noise != "none":
            corruption = self._derive(
                "corruption",
                lambda: Corruption(self.truth.sizes, self.invented_states, self._rng(1)),
            )
            corrupt = corruption.huber if self.noise == "huber" else corruption.independent
            codes = corrupt(codes, self.noise_level, rng)
        return NetworkData(codes, Counts(codes), self.tuning)

    def edges(self, structure: Structure) -> Mask:
        """Return the edges that are scored: the estimator's, or the oracle's cut of its norms."""
        if self.edge_rule != "oracle" or structure.regressions is None:
            return structure.edges
        norms = structure.regressions.norms
        return threshold_edges(norms, oracle_threshold(norms, self.truth.skeleton))

    def score(
        self,
        estimate: Estimate[Structure],
        data: NetworkData,
        rng: Generator,
        metrics: Sequence[str],
    ) -> dict[str, float]:
        truth, structure = self.truth, estimate.model
        assert structure is not None
        edges = self.edges(structure)
        scores = skeleton_scores(truth.skeleton, edges)
        if {"dag_f1", "tv", "bic"} & set(metrics):
            climb, draws, held_out = map(np.random.default_rng, rng.integers(2**63, size=3))
            kept = structure.kept(data.codes)
            counts = data.counts if kept is data.codes else Counts(kept)
            dag = hill_climb(counts, climb, edges) if structure.dag is None else structure.dag
            scores["dag_f1"] = f1(truth.dag, dag)
            if "tv" in metrics:
                sizes = np.maximum(truth.sizes, kept.max(axis=0) + 1)
                fit = fit_tables(dag, kept, truth.names, [[""] * size for size in sizes])
                scores["tv"], scores["tv_se"] = network_tv(truth, fit, draws)
            if "bic" in metrics:
                scores["bic"] = Counts(truth.sample(len(data.codes), held_out)).bic(dag)
        solved = structure.regressions
        return scores | {"gap": float(solved.gaps.max()) if solved else np.nan}

    def theory(self, n: ArrayLike) -> pd.DataFrame:
        """Return n, the `rate` √(parameters / n) for TV, and the complete graph's F1 as `floor`."""
        truth = self.truth
        floor = f1(truth.skeleton, ~np.eye(len(truth.nodes), dtype=bool))
        rate = np.sqrt(truth.parameter_count / sample_sizes(n))
        return pd.DataFrame({"n": np.ravel(n), "rate": rate, "floor": floor})

    def _rng(self, part: int) -> Generator:
        return rng_at(self.truth_seed, Purpose.TRUTH, part)
