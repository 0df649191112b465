"""The report of a justification: one HTML page, for a grant or an ethics form."""

import platform
from dataclasses import replace
from html import escape
from importlib.metadata import version

import numpy as np
import pandas as pd

from samplescope.charts.images import to_image
from samplescope.charts.marks import BLUE, Chart, Line, Mark, axis_over
from samplescope.charts.theory import theory_lines
from samplescope.families.regression.checks import PRECISION, most_simulated
from samplescope.families.regression.fitted import FittedStudy
from samplescope.families.regression.justification import Justification
from samplescope.families.regression.methods import assumptions, methods
from samplescope.families.regression.pilot.layer_study import PilotStudy
from samplescope.families.regression.tested import TestedRegression
from samplescope.families.regression.view_marks import units_in_hand
from samplescope.families.regression.words import about, percent, written
from samplescope.results.plan_chart import plan_chart
from samplescope.results.report import html_table

LIBRARIES = ("samplescope", "numpy", "scipy", "numba", "pandas")
STYLE = """
body { font: 11pt/1.45 Georgia, serif; color: #111; background: white; max-width: 44em;
  margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h1 { font-size: 1.6em; margin-bottom: .3em }
h2 { font-size: 1.15em; margin: 1.3em 0 .3em; break-after: avoid }
p, ul { margin: .4em 0 }
.answer { font-size: 1.2em; border-left: 4px solid #1683cf; padding-left: .7em }
.small { font-size: .9em; color: #444 }
figure { margin: 0; text-align: center }
svg { width: 100%; max-width: 34em; height: auto }
figure, .scroll, pre, li { break-inside: avoid }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2em .9em; text-align: right; border-bottom: 1px solid #bbb }
pre { font-size: .8em; white-space: pre-wrap; border: 1px solid #bbb; padding: .7em }
@page { margin: 2cm }
@media print { body { margin: 0; padding: 0; max-width: none } }
"""


def page(found: Justification) -> str:
    """Return the whole report."""
    image = to_image(curve_chart(found), "svg").decode()
    title, table = alternatives(found)
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    made_with = f"Seed {found.keywords['seed']}. Python {platform.python_version()}, {versions}."
    sections = {
        "Methods": _tag("p", methods(found.study, found.plan)),
        "Assumptions": _list(assumptions(found.study, found.plan)),
        "Checks": _list(found.checks.sentences),
        "The curve": f"<figure>{image[image.index('<svg') :]}</figure>",
        title: html_table(table) + _tag("p", _about_the_table(found), "small"),
        "To repeat it": _tag("pre", python(found)) + _tag("p", made_with, "small"),
    }
    body = "".join(_tag("h2", heading) + part for heading, part in sections.items() if part)
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>Sample size justification</title><style>{STYLE}</style>"
        f"<h1>Sample size justification</h1>{_tag('p', found.plan.finding, 'answer')}{body}</html>"
    )


def alternatives(found: Justification) -> tuple[str, pd.DataFrame]:
    """Return a title, and the table of n with a column for each power or success rate."""
    table, target, study = found.table, found.plan.target, found.study
    needed = f"{found.plan.unit.capitalize()} needed"
    size, rate = table.columns[:2]
    cells = [
        f"over {most_simulated(study):,}" if pd.isna(n) else about(int(n)) + "†" * (not simulated)
        for n, simulated in zip(table["n"], table["simulated"], strict=True)
    ]
    wide = table.assign(cell=cells).pivot(index=size, columns=rate, values="cell")
    wide = wide.loc[table[size].unique()]
    if size == "effect" and isinstance(study, TestedRegression):
        wide = wide.rename(index=study.in_own_terms, columns=lambda p: f"{percent(p)} power")
        label = (study.ratio_name or "effect").capitalize()
        return f"{needed} for other effects", wide.reset_index(names=label)
    wide = wide.rename(index=written, columns=lambda share: f"In {percent(share)} of trials")
    label = f"{study.metrics[target.metric].label} at most"
    return f"{needed} for other targets", wide.reset_index(names=label)


def _about_the_table(found: Justification) -> str:
    formula = " † By the large-sample formula, as too large to simulate."
    return (
        f"Each n is simulated, to within about {percent(PRECISION)}."
        f"{formula * (not found.table['simulated'].all())}"
    )


def curve_chart(found: Justification) -> Chart:
    """Draw the power, or the share of successes, against n."""
    chart, study = plan_chart(found.plan), found.study
    ns = chart.table["n"]
    marks: list[Mark] = [Line(ns, chart.table["success"], BLUE), *chart.marks]
    if isinstance(study, TestedRegression) and found.plan.target.metric == "detected":
        fine = np.geomspace(ns.min(), ns.max(), 60)
        marks += theory_lines(study, fine, {"power": study.formula().curves(fine)["power"]})
        chart = replace(chart, y=replace(chart.y, label="Power"))
    x = chart.x
    if isinstance(study, FittedStudy | PilotStudy):
        x = axis_over(x.label, [ns, [study.pilot.n]], log=True, name=x.name)
        marks.append(units_in_hand(study, chart.y.low, chart.y.high))
    return replace(chart, x=x, marks=marks, title="")


def python(found: Justification) -> str:
    """Return the program that makes the same report."""
    study, changed = found.study, found.study.changed()
    if isinstance(study, TestedRegression) and "effect" in changed:
        changed |= study.effect_as_given(changed.pop("effect"))

    def listed(keywords: dict[str, object]) -> str:
        return ", ".join(f"{name}={value!r}" for name, value in keywords.items())

    if isinstance(study, FittedStudy | PilotStudy):
        del changed["pilot"]
        other = f".replace(estimators={e!r})" if (e := changed.pop("estimators", None)) else ""
        recipe = study.pilot.recipe or "fit = ...  # the pilot's fit"
        making = f"{recipe}\nstudy = fit.study({listed(changed)}){other}"
    else:
        making = f"study = ss.RegressionStudy({listed({'model': study.form.key} | changed)})"
    call = f"ss.justify(study, {listed(dict(found.keywords))})"
    return f'import samplescope as ss\n\n{making}\n{call}.save("report.html")\n'


def _tag(name: str, text: str, css: str = "") -> str:
    return f'<{name} class="{css}">{escape(text)}</{name}>'


def _list(sentences: list[str]) -> str:
    return f"<ul>{''.join(_tag('li', each) for each in sentences)}</ul>" if sentences else ""
