"""What the explorer and a view hand each other."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from samplescope.charts.curves import Curve
from samplescope.charts.marks import Chart
from samplescope.engine.execution.inquiry import Inquiry
from samplescope.engine.study import Study
from samplescope.engine.trials import Experiment, Row, Trial

Remedy = tuple[str, Mapping[str, Any]]
"""The label of a button that makes an idle setting matter, and the settings that it changes."""


def floor_key(metric: str) -> str:
    """Return the name under which `SoFar.later` shares a study's floor with its search."""
    return f"floor of {metric}"


@dataclass(frozen=True)
class SoFar:
    """What the explorer has simulated at one moment, for the estimator that is drawn in detail."""

    study: Study
    points: Mapping[float, tuple[Study, int]]
    """The study and the n at each place on the horizontal axis, in order."""

    rows: Mapping[float, Sequence[Row]]
    curve: Curve
    whose: str
    """Words to follow a result, which name the estimator if there are several."""

    n_needed: int | None
    later: Callable[[Study, str, Callable[[], Any]], Any]
    """Has a worker make a slow call about a study, under a name. It gives None until then."""

    inquire: Callable[[Hashable, Callable[[], Inquiry[list[str]]]], list[str] | None]
    """Has the workers run an inquiry for sentences, under a key. It gives None until that ends."""

    ended: bool
    """Whether the search for `n_needed` has ended. That is then None only if it is not reached."""


@dataclass(frozen=True)
class TrialReport:
    """One trial in words, charts and a table."""

    text: str
    charts: Mapping[str, Chart] = field(default_factory=dict)
    heights: Mapping[str, int] = field(default_factory=dict)
    """In pixels, for any chart that the usual height does not suit."""

    table_title: str = ""
    table_lead: str = ""
    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    adjustable: bool = False
    """Whether the view's `trial_controls` have an effect on it."""


@dataclass(frozen=True)
class GridGuide:
    """What the Grids page offers for a study."""

    values: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """Six values, in order, of each setting to vary. By default, any number around its own."""

    preset: Mapping[str, str] = field(default_factory=dict)
    """Link keys to start from."""

    theory: Sequence[str] = ()
    """Paragraphs on which exponents to expect."""


def whole_trial(experiment: Experiment, n: int, trial: int) -> Trial:
    """A view's `rerun`, for a `report` that draws the data and the estimate themselves."""
    return experiment.trial(n, trial)[0]
