"""A plan with all that a reviewer will ask about it."""

import platform
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from samplescope.charts.display import plot
from samplescope.charts.images import inline_svg
from samplescope.charts.marks import BLUE, Chart, Line, Mark, axis_over
from samplescope.charts.theory import curves_for, pilot_line, theory_lines
from samplescope.engine.pilot import FromPilot
from samplescope.engine.storage.whole_file import whole_file
from samplescope.engine.study import Study
from samplescope.errors import SettingError
from samplescope.planning.code import call
from samplescope.planning.plans.answer import Plan
from samplescope.planning.power.checks import PRECISION, Checks, most_simulated
from samplescope.planning.report import Report, render
from samplescope.planning.wording import wording_of
from samplescope.settings.words import percent, sentences, written

if TYPE_CHECKING:
    import holoviews as hv


LIBRARIES = ("samplescope", "numpy", "scipy", "numba", "pandas")


@dataclass(frozen=True, eq=False, repr=False)
class Justification:
    """A sample size with its method, its checks and its alternatives. `save` writes the report.

    Examples
    --------
    >>> found = ss.justify(ss.RegressionStudy(model="linear", effect=2), precision=0.2)
    >>> found.save("report.html")
    >>> found.methods.startswith("The sample size was found by simulation")
    True
    """

    study: Study
    plan: Plan
    """The answer. Its `rows` are those of the report's curve."""

    checks: Checks
    table: pd.DataFrame
    """The `n` for other effects, or other bounds, and other powers or success rates."""

    keywords: Mapping[str, Any]
    """The seed, and whatever else `justify` needs to repeat it."""

    @property
    def methods(self) -> str:
        """A paragraph to paste into a form."""
        plan, words, unit = self.plan, wording_of(self.study), self.plan.sampling_unit
        effect = self.study.tested_effect if plan.target.is_power or not unit.groups else None
        how = (
            "calculated exactly, and checked by simulation,"
            if plan.exact
            else "found by simulation"
        )
        return sentences(
            f"The sample size was {how} with SampleScope {version('samplescope')}.",
            words.data(),
            f"The study is planned for {effect.planned}." if effect else "",
            words.in_plain_terms(),
            words.analysis(plan.target),
            words.loss(),
            self._result(),
            words.expectation(unit.rounded(plan.n)) if plan.n else "",
        )

    def to_html(self) -> str:
        """Return the report as one page that needs no network, and prints well."""
        words = wording_of(self.study)
        repeat = f'{call("ss.justify", "study", **self.keywords)}.save("report.html")'
        return render(
            "justification.html",
            found=self,
            assumptions=[*words.assumptions(self.plan.target), words.independence()],
            curve=inline_svg(self.chart()),
            alternatives=self._alternatives(),
            precision=percent(PRECISION),
            python=f"{words.python()}\n{repeat}\n",
            versions={"Python": platform.python_version()} | {n: version(n) for n in LIBRARIES},
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Write the report as an HTML file, in place of any file of that name."""
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise SettingError(f"A report is HTML. Give it a name such as report.html; got {path}.")
        content = self.to_html().encode()
        with whole_file(Path(path).expanduser(), replace=True) as draft:
            draft.write_bytes(content)

    def plot(self) -> "hv.Overlay":
        """Return the report's curve as a HoloViews object."""
        return plot(self.chart())

    def chart(self) -> Chart:
        """Return what `plot` draws: the power, or the share of successes, against n."""
        chart, study, metric = self.plan.chart(), self.study, self.plan.target.metric
        ns, x = chart.table["n"], chart.x
        marks: list[Mark] = [Line(ns, chart.table["success"], BLUE), *chart.marks]
        if study.metrics[metric].is_event and (names := curves_for(study, metric)):
            theory = study.theory(np.geomspace(ns.min(), ns.max(), 60))
            marks += theory_lines(study, theory["n"], {n: theory[n] for n in names if n in theory})
        if isinstance(study, FromPilot):
            x = axis_over(x.label, [ns, [study.pilot.n]], log=True, name=x.name)
            marks.append(pilot_line(study, chart.y.low, chart.y.high))
        return replace(chart, x=x, marks=marks, title="")

    def __repr__(self) -> str:
        return repr(self._summary())

    def _repr_html_(self) -> str:
        return self._summary()._repr_html_()

    def _summary(self) -> Report:
        facts = [*self.plan.caveats, *self.plan.notes, *self.checks.sentences]
        notes = list(filter(None, [wording_of(self.study).assumption()]))
        return Report(f"{self.plan.sentence}.", facts, [self._alternatives()], notes)

    def _result(self) -> str:
        plan, target, unit = self.plan, self.plan.target, self.plan.sampling_unit
        if not (plan.n and plan.interval):
            return f"The target was not reached by n = {plan.max_n:,}."
        n, low, high = map(unit.rounded, (plan.n, *plan.interval))
        rows = replace(unit, loss=0).beyond(n)
        goal = f"{percent(target.success_rate)} power" if target.is_power else target.goal
        if plan.exact:
            return f"It takes {n:,} {unit.name}{rows} to reach {goal}."
        ends = f" (95% Monte Carlo interval {low:,} to {high:,} {unit.name})" if low < high else ""
        took = f"it took {n:,} {unit.name}{rows} to reach {goal}"
        return f"In {plan.trials:,} simulated studies, {took}{ends}."

    def _alternatives(self) -> tuple[str, pd.DataFrame]:
        """Return a title, and the table of n with a column for each power or success rate."""
        table, target, study = self.table, self.plan.target, self.study
        (size, rate), metric = table.columns[:2], study.metrics[target.metric]

        def cell(n: Any, is_sure: bool) -> str:
            if pd.isna(n):
                return f"over {most_simulated(study):,}"
            return f"{study.sampling_unit.rounded(int(n)):,}{'' if is_sure else '†'}"

        cells = table.assign(cell=list(map(cell, table["n"], table["simulated"] | table["exact"])))
        wide = cells.pivot(index=size, columns=rate, values="cell").loc[table[size].unique()]
        heading = "{} power" if target.is_power else "In {} of trials"
        wide = wide.rename(columns=lambda share: heading.format(percent(share)))
        needed = f"{self.plan.unit.capitalize()} needed for other"
        if size == "effect" and (effect := study.tested_effect):
            label = effect.name.capitalize()
            return f"{needed} effects", wide.rename(index=effect.written).reset_index(names=label)
        if metric.is_event:
            return f"{needed} targets", wide
        label = f"{metric.label} {size.replace('_', ' ')}"
        return f"{needed} targets", wide.rename(index=written).reset_index(names=label)
