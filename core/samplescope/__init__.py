"""How many samples does it take? Sample complexity by simulation."""

from importlib.metadata import version
from typing import Any

from samplescope.errors import SampleScopeError
from samplescope.experiments.loading import load
from samplescope.experiments.planner import plan
from samplescope.experiments.study import Estimate, Study
from samplescope.experiments.sweep import sweep
from samplescope.generative.covariates import Covariates
from samplescope.generative.estimators import GenerativeEstimator
from samplescope.generative.study import GenerativeStudy
from samplescope.networks.bif import read_bif
from samplescope.networks.estimators import NetworkEstimator, Structure
from samplescope.networks.study import NetworkStudy
from samplescope.pilot.skeleton import learn_skeleton
from samplescope.pilot.tobit import fit

__version__ = version("samplescope")

__all__ = [
    "Covariates",
    "Estimate",
    "GenerativeEstimator",
    "GenerativeStudy",
    "NetworkEstimator",
    "NetworkStudy",
    "SampleScopeError",
    "Structure",
    "explore",
    "fit",
    "learn_skeleton",
    "load",
    "plan",
    "read_bif",
    "sweep",
]


def explore(study: Study | None = None, **view: Any) -> Any:
    """Return the live explorer of a study, to show in a notebook cell.

    The study and the controls follow each other, and `.rows` holds the trials on screen.
    Keywords set the view, as in `n=500, epsilon=0.02`.
    """
    from samplescope_dashboard.notebook import notebook_explorer

    return notebook_explorer(GenerativeStudy() if study is None else study, view)
