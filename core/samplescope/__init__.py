"""How many samples does it take? Sample complexity by simulation."""

from importlib.metadata import version
from typing import Any

from samplescope.engine.study import Estimate, Study
from samplescope.errors import SampleScopeError
from samplescope.families.generative.covariates import Covariates
from samplescope.families.generative.estimators import GenerativeEstimator
from samplescope.families.generative.pilot.tobit import fit
from samplescope.families.generative.study import GenerativeStudy
from samplescope.families.networks.bif import read_bif
from samplescope.families.networks.estimators import NetworkEstimator, Structure
from samplescope.families.networks.skeleton import learn_skeleton
from samplescope.families.networks.study import NetworkStudy
from samplescope.results.opening import load
from samplescope.results.planning import plan
from samplescope.results.sweeping import sweep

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
