"""The public names, which `samplescope` loads when one of them is first used."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import samplescope.designs as designs
from samplescope.charts.images import save_plot
from samplescope.engine.metric import Metric
from samplescope.engine.study import Estimate, Estimator, Study
from samplescope.engine.unit import Unit
from samplescope.errors import SampleScopeError
from samplescope.families.classics.covariance import CovarianceStudy
from samplescope.families.classics.double_descent import DoubleDescentStudy
from samplescope.families.classics.halfspace import HalfspaceStudy
from samplescope.families.classics.heavy_tails import HeavyTailStudy
from samplescope.families.classics.learning import DiscreteStudy
from samplescope.families.classics.neighbours import NeighbourStudy
from samplescope.families.classics.sparse import SparseStudy
from samplescope.families.classics.uniformity import UniformityStudy
from samplescope.families.generative.fits.estimators import GenerativeEstimator
from samplescope.families.generative.study import GenerativeStudy
from samplescope.families.networks.bif.reader import read_bif
from samplescope.families.networks.learners.estimators import NetworkEstimator, Structure
from samplescope.families.networks.network import BayesianNetwork
from samplescope.families.networks.skeleton import Skeleton, learn_skeleton
from samplescope.families.networks.study import NetworkStudy
from samplescope.families.regression.pilot.fit import Fit
from samplescope.families.regression.pilot.fitting import fit
from samplescope.families.regression.study import RegressionStudy
from samplescope.numerics.draws.covariates import Covariates
from samplescope.planning.learning.curve import LearningCurve
from samplescope.planning.learning.measure import learning_curve
from samplescope.planning.opening import load
from samplescope.planning.plans.answer import Plan
from samplescope.planning.plans.grid import PlanGrid
from samplescope.planning.plans.plan import plan
from samplescope.planning.power.at_n import Power, power
from samplescope.planning.power.cluster_size import ClusterSize, smallest_cluster_size
from samplescope.planning.power.justification import Justification
from samplescope.planning.power.justify import justify
from samplescope.planning.power.smallest_effect import SmallestEffect, smallest_effect
from samplescope.planning.sweeps.result import SweepResult
from samplescope.planning.sweeps.sweep import sweep

if TYPE_CHECKING:
    from samplescope_dashboard.embedding import ExplorerApp


__all__ = [
    "BayesianNetwork",
    "ClusterSize",
    "CovarianceStudy",
    "Covariates",
    "DiscreteStudy",
    "DoubleDescentStudy",
    "Estimate",
    "Estimator",
    "Fit",
    "GenerativeEstimator",
    "GenerativeStudy",
    "HalfspaceStudy",
    "HeavyTailStudy",
    "Justification",
    "LearningCurve",
    "Metric",
    "NeighbourStudy",
    "NetworkEstimator",
    "NetworkStudy",
    "Plan",
    "PlanGrid",
    "Power",
    "RegressionStudy",
    "SampleScopeError",
    "Skeleton",
    "SmallestEffect",
    "SparseStudy",
    "Structure",
    "Study",
    "SweepResult",
    "UniformityStudy",
    "Unit",
    "designs",
    "explore",
    "fit",
    "justify",
    "learn_skeleton",
    "learning_curve",
    "load",
    "plan",
    "power",
    "read_bif",
    "save_plot",
    "smallest_cluster_size",
    "smallest_effect",
    "sweep",
]


def explore(
    study: Study | None = None,
    *,
    controls: str | Iterable[str] | None = None,
    hide: str | Iterable[str] | None = None,
    **view: Any,
) -> "ExplorerApp":
    """Return the live explorer of a study, for a notebook cell or a Panel app of your own.

    Parameters
    ----------
    study
        What to simulate; by default `GenerativeStudy()`. It and the controls follow each other.
    controls
        The only settings that get a control, such as `["k", "n"]`. By default all do.
    hide
        Settings that get no control.
    **view
        What to plot and what to aim for, such as `n=500, epsilon=0.02`.

    Returns
    -------
    ExplorerApp
        A Panel object. Its `plot` is the live chart alone, and its `answer` (a `Plan`, or None)
        and `rows` (a DataFrame) are parameters that follow the simulation.

    Examples
    --------
    The whole explorer, with two controls:

    >>> study = ss.GenerativeStudy(k=5)
    >>> app = ss.explore(study, controls=["k", "n"], n=500)

    An app of your own, for a notebook or for `panel serve`:

    >>> import panel as pn
    >>> k = pn.widgets.IntSlider.from_param(study.param.k)
    >>> page = pn.Column(k, app.plot, pn.bind(str, app.param.answer)).servable()
    """
    from samplescope_dashboard.embedding import explorer_app

    return explorer_app(GenerativeStudy() if study is None else study, controls, hide, view)
