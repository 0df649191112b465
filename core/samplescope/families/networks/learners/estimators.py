"""Estimators of a skeleton."""

import contextlib
import math
import random
import threading
import warnings
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.random import Generator

from samplescope.arrays import Indices, Mask
from samplescope.engine.study import CONVERGED, Estimate, Estimator
from samplescope.errors import SettingError
from samplescope.families.networks.learners.counts import Counts
from samplescope.families.networks.learners.edge_rules import auto_edges, threshold_edges
from samplescope.families.networks.learners.encoding import Encoding
from samplescope.families.networks.learners.lasso import Regressions, group_lasso
from samplescope.families.networks.learners.robust import adversaries
from samplescope.families.networks.learners.robust.cutting_planes import robust_regressions
from samplescope.families.networks.learners.search import hill_climb, mmpc
from samplescope.families.networks.learners.set_aside import SetAside
from samplescope.settings.validation import short_repr

CAPPED = "capped"
"""The status of a solver that ran out of rounds before it closed its gap."""

MAX_WIDTH = 2500
MAX_ROBUST_CELLS = 50_000_000

_GRASP_WARNINGS = "The number of features is much larger|When grouping with a length-1"
_GLOBAL_GENERATOR = threading.Lock()


@dataclass(frozen=True)
class Tuning:
    """The settings that the regression estimators share."""

    radius: float = 1.0
    penalty: float | None = None
    encoding: str = "effects"
    edge_rule: str = "auto"
    threshold: float = 0.1


@dataclass(frozen=True, eq=False)
class NetworkData:
    """Rows of state numbers, their counts, and how to fit them."""

    codes: Indices
    counts: Counts
    tuning: Tuning

    @property
    def penalty(self) -> float:
        """The penalty as set, or ½√(ln nodes / n)."""
        usual = math.sqrt(math.log(self.counts.nodes) / self.counts.n) / 2
        return usual if self.tuning.penalty is None else self.tuning.penalty

    @property
    def varying(self) -> Indices:
        """The columns that take more than one value. The others have nothing to encode."""
        return np.flatnonzero(self.counts.sizes > 1)


@dataclass(frozen=True, eq=False)
class Structure:
    """What a network estimator finds.

    Parameters
    ----------
    edges
        A symmetric array of bools, true where two nodes are linked.
    dag
        The arrows, if the method finds them: true at [parent, child].
    regressions
        The weights behind the edges, for the methods that have them.
    set_aside
        The rows and states left out, for a method that trims.

    Examples
    --------
    >>> int(ss.Structure(~np.eye(3, dtype=bool)).edges.sum()) // 2
    3
    """

    edges: Mask
    dag: Mask | None = None
    regressions: Regressions | None = None
    set_aside: SetAside | None = None

    def kept(self, codes: Indices) -> Indices:
        """Return what remains of the rows that the method was given."""
        return codes if self.set_aside is None else self.set_aside.kept


class NetworkEstimator(Estimator):
    """Learns a skeleton from `data.codes`, a row of state numbers for each sample.

    Subclass it and write `fit`.

    Examples
    --------
    >>> class Correlation(ss.NetworkEstimator):
    ...     def fit(self, data, rng):
    ...         strong = abs(np.cov(data.codes.T)) > 0.02
    ...         np.fill_diagonal(strong, False)
    ...         return ss.Estimate(ss.Structure(strong))
    >>> ss.NetworkStudy(estimators=["correlation", "hc"])
    NetworkStudy(estimators=['correlation', 'hc'])
    """

    _kind = "network estimator"

    @abstractmethod
    def fit(self, data: NetworkData, rng: Generator) -> Estimate[Structure]:
        """Return `Estimate(Structure(edges))`."""

    def check(self) -> None:
        """Raise a `SettingError` if the estimator cannot run here."""

    def _check_model(self, model: Any, data: NetworkData) -> None:
        nodes, edges = data.counts.nodes, getattr(model, "edges", None)
        if not isinstance(model, Structure) or not isinstance(edges, np.ndarray):
            fault = f"ss.Estimate({short_repr(model)})"
        elif edges.shape != (nodes, nodes) or not np.isin(edges, (0, 1)).all():
            fault = f"{edges.dtype} edges of shape {edges.shape}"
        elif (edges != edges.T).any():
            fault = "edges that differ from their transpose. Use edges | edges.T"
        else:
            return
        raise SettingError(
            f"{type(self).__name__}.fit must return ss.Estimate(ss.Structure(edges)), where edges "
            f"is a symmetric {nodes} × {nodes} array of bools; got {fault}."
        )


class RegressionEstimator(NetworkEstimator):
    """Regresses each variable on the others, and reads edges from the blocks of weights."""

    @abstractmethod
    def regress(self, data: NetworkData, encoding: Encoding) -> Regressions:
        """Solve the regressions of the columns that vary."""

    def fit(self, data: NetworkData, rng: Generator) -> Estimate[Structure]:
        varying, nodes = data.varying, data.counts.nodes
        norms, (objectives, gaps) = np.zeros((nodes, nodes)), np.zeros((2, nodes))
        solved = Regressions(np.zeros((0, 0)), norms, objectives, gaps)
        if len(varying) > 1:
            solved = self.regress(data, encoding_of(data))
            norms[np.ix_(varying, varying)] = solved.norms
            objectives[varying], gaps[varying] = solved.objectives, solved.gaps
            solved = replace(solved, norms=norms, objectives=objectives, gaps=gaps)
        if data.tuning.edge_rule == "auto":
            edges = auto_edges(norms, data.counts, rng)
        else:
            edges = threshold_edges(norms, data.tuning.threshold)
        return Estimate(Structure(edges, None, solved), CONVERGED if solved.converged else CAPPED)


def check_states(counts: Counts) -> None:
    """Refuse more states than the regressions take."""
    if (width := int((counts.sizes - 1).sum())) > MAX_WIDTH:
        raise SettingError(
            f"The columns have {width:,} states beyond their first; the limit is {MAX_WIDTH:,}. "
            "Use fewer columns, or merge rare states."
        )


def encoding_of(data: NetworkData) -> Encoding:
    """Return the encoding of the columns that vary."""
    check_states(data.counts)
    return Encoding(data.counts.sizes[data.varying].tolist(), data.tuning.encoding)


class Lasso(RegressionEstimator):
    """The group lasso on the data as they are."""

    def regress(self, data: NetworkData, encoding: Encoding) -> Regressions:
        counts = data.counts
        gram = encoding.gram(counts.rows[:, data.varying], counts.repeats / counts.n)
        return group_lasso(gram, encoding, data.penalty)


class RobustEstimator(RegressionEstimator):
    """Guards against the worst distribution within radius / n of the data."""

    @property
    @abstractmethod
    def _ball(self) -> type[adversaries.Adversary]: ...

    def adversary(self, data: NetworkData, encoding: Encoding) -> adversaries.Adversary:
        """Return the opponent on these data."""
        counts = data.counts
        if (cells := len(counts.rows) * int(encoding.widths.sum())) > MAX_ROBUST_CELLS:
            raise SettingError(
                f"Distinct rows × encoded columns is {cells:,}; the robust methods take "
                f"{MAX_ROBUST_CELLS:,}. Use the lasso, which they approach as n grows."
            )
        rows, shares = counts.rows[:, data.varying], counts.repeats / counts.n
        return self._ball(encoding, rows, shares, data.tuning.radius / counts.n)

    def regress(self, data: NetworkData, encoding: Encoding) -> Regressions:
        return robust_regressions(self.adversary(data, encoding), data.penalty)


class KL(RobustEstimator):
    """Robust to an adversary that reweights rows."""

    title = "KL robust"
    _ball = adversaries.KullbackLeibler


class Wasserstein(RobustEstimator):
    """Robust to an adversary that edits rows."""

    title = "Wasserstein robust"
    _ball = adversaries.Wasserstein


class MMPC(NetworkEstimator):
    """Keeps the pairs that no few other columns make independent."""

    def fit(self, data: NetworkData, rng: Generator) -> Estimate[Structure]:
        return Estimate(Structure(mmpc(data.counts)))


class HillClimbing(NetworkEstimator):
    """Changes one arc at a time while BIC rises."""

    key = "hc"
    title = "Hill climbing"

    def fit(self, data: NetworkData, rng: Generator) -> Estimate[Structure]:
        dag = hill_climb(data.counts, rng)
        return Estimate(Structure(dag | dag.T, dag))


class GRaSP(NetworkEstimator):
    """Searches over orders of the nodes, with causal-learn."""

    key = "grasp"
    title = "GRaSP"
    libraries = ("causal-learn",)

    def check(self) -> None:
        if find_spec("causallearn") is None:
            raise SettingError(
                'GRaSP comes with an extra. In SampleScope\'s folder, run pip install ".[grasp]".'
            )

    def fit(self, data: NetworkData, rng: Generator) -> Estimate[Structure]:
        from causallearn.score.LocalScoreFunction import local_score_BDeu
        from causallearn.search.PermutationBased.GRaSP import grasp

        codes, nodes = data.codes, data.counts.nodes
        if nodes == 2:
            # Its prior gives each of the other columns an equal share of one parent, which with
            # a single other column is log 0. Beside a constant column, the odds are even.
            padded = np.column_stack([codes, np.zeros(len(codes), codes.dtype)])
            linked = local_score_BDeu(padded, 0, [1]) > local_score_BDeu(padded, 0, []) + 1e-6
            return Estimate(Structure(~np.eye(2, dtype=bool) & linked))
        # Not `catch_warnings`, which would silence every other thread meanwhile.
        warnings.filterwarnings("ignore", _GRASP_WARNINGS, module="causallearn")
        with _seeded_globally(rng):
            # Its default score is for Gaussian data.
            found = grasp(codes, score_func="local_score_BDeu", verbose=False)
        return Estimate(Structure(np.asarray(found.graph != 0)))


@contextlib.contextmanager
def _seeded_globally(rng: Generator) -> Iterator[None]:
    """Seed Python's own generator, which GRaSP shuffles with, for one thread at a time."""
    with _GLOBAL_GENERATOR:
        state = random.getstate()
        random.seed(int(rng.integers(2**63)))
        try:
            yield
        finally:
            random.setstate(state)
