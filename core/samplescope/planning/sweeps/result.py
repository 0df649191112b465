"""The rows of a sweep, and what can be read from them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from typing import TYPE_CHECKING

import pandas as pd

from samplescope.charts.display import plot
from samplescope.charts.marks import Chart
from samplescope.engine.storage import run_file
from samplescope.engine.storage.journal import Entry
from samplescope.engine.storage.run_file import SavedRun
from samplescope.engine.storage.setup import Setup
from samplescope.engine.study import CONVERGED, Study
from samplescope.engine.summary import summarise
from samplescope.errors import SettingError
from samplescope.planning.report import Report
from samplescope.planning.rows import records
from samplescope.planning.sweeps.chart import Curves, sweep_chart

if TYPE_CHECKING:
    import holoviews as hv


@dataclass(frozen=True, eq=False, repr=False)
class SweepResult:
    """Every trial of a sweep, with the settings that reproduce it.

    Examples
    --------
    >>> result = ss.sweep(ss.DiscreteStudy(), n=[10, 100], trials=30)
    >>> len(result.rows), result.summary()["trials"].tolist()
    (60, [30, 30])
    """

    setup: Setup
    rows: pd.DataFrame
    """The varied settings, then n, trial, estimator, status and the scores."""

    runs: Sequence[Entry]
    """What each run asked for, and its library versions."""

    @property
    def study(self) -> Study:
        """The study, before any setting is varied."""
        return self.setup.study

    @property
    def seed(self) -> int:
        """What drew the data."""
        return self.setup.seed

    @property
    def unfinished(self) -> str:
        """What a stopped run left undone, in words. Empty if nothing."""
        run, rows = self.runs[-1], self.rows
        have = int((rows["n"].isin(run["n"]) & (rows["trial"] < run["trials"])).sum())
        wanted = len(self.setup.points) * len(self.study.estimators) * len(run["n"]) * run["trials"]
        return f"The run stopped at {have:,} of {wanted:,} rows." if have < wanted else ""

    def summary(self, metric: str | None = None) -> pd.DataFrame:
        """Return trials, mean, se, q10, median, q90 and the share failed at each point."""
        metric = metric or self.study.default_metrics[0]
        keys = [*self.setup.varied, "estimator", "n"]
        scores = [name for name in self.rows if name not in (*keys, "trial", "status")]
        if metric not in scores:
            raise SettingError(
                f"These rows have no {metric!r}, only {', '.join(map(str, scores))}. "
                "Ask for further scores with sweep(..., metrics=[...])."
            )
        return pd.DataFrame(
            dict(zip(keys, place, strict=True))
            | asdict(summarise(group[metric], group["status"] != CONVERGED))
            for place, group in self.rows.groupby(keys, sort=False)
        )

    def plot(
        self, metric: str | None = None, x: str | None = None, theory: Curves = None
    ) -> "hv.Overlay":
        """Draw the mean of a metric, with its 95% interval.

        Parameters
        ----------
        metric
            Which score to draw. By default, the study's first.
        x
            The horizontal axis: "n", or a varied setting. Anything else that varies gets a curve
            for each of its values.
        theory
            Which theory curves to draw: some names from `study.theory_curves`, True for all, or
            False for none. By default the usual ones, unless there are several settings' curves.

        Returns
        -------
        holoviews.Overlay
            An ordinary HoloViews object, to overlay with `*` or restyle with `.opts`.

        Examples
        --------
        >>> result = ss.sweep(ss.GenerativeStudy(), n=[100, 1000], trials=20)
        >>> plot = result.plot(theory=["prediction", "ceiling"])
        >>> plot.dimensions(label="name")[:2]
        ['n', 'tv']
        """
        return plot(self.chart(metric, x, theory))

    def chart(
        self, metric: str | None = None, x: str | None = None, theory: Curves = None
    ) -> Chart:
        """Return what `plot` draws."""
        metric = metric or self.study.default_metrics[0]
        return sweep_chart(self.setup, self.summary(metric), metric, x, theory)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the settings and every row to a new file, which `samplescope.load` reads."""
        run_file.write(SavedRun(self.setup, list(self.runs), records(self.rows)), path)

    def __repr__(self) -> str:
        summary = self.summary().to_string(index=False, max_rows=40)
        return f"Sweep of {self.study!r}, seed {self.seed}\n{summary}\n{self.unfinished}".strip()

    def _repr_html_(self) -> str:
        label = self.study.metrics[self.study.default_metrics[0]].label
        title, notes = f"Sweep of {self.study!r}, seed {self.seed}", [self.unfinished]
        return Report(title, [], [(label, self.summary())], notes)._repr_html_()
