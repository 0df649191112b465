"""One trial of a regression: its estimates and their intervals, beside the truth."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from samplescope.charts.marks import BLUE, GREY, VERMILION, Axis, Chart, Dots, Line, Mark, axis_over
from samplescope.engine.study import Study
from samplescope.engine.trials import Experiment, Row
from samplescope.families.regression.fitted import FittedStudy
from samplescope.families.regression.inference.analysis import Analysis
from samplescope.families.regression.inference.wald import critical_value
from samplescope.families.regression.models.base import Estimated
from samplescope.families.regression.tested import TestedRegression
from samplescope.families.regression.words import percent, written
from samplescope.results.view import TrialReport

SHOWN = 20


class Rerun(NamedTuple):
    """A trial's row and what it found."""

    row: Row
    found: Analysis | None


def rerun_trial(experiment: Experiment, n: int, trial: int) -> list[Rerun]:
    """Run a trial again and, where a term is tested, some that follow it."""
    study, count = experiment.study, 1
    if isinstance(study, TestedRegression):
        count = min(SHOWN, 1 + int(200_000 / (n * study.sampling_unit.rows)))
    parts = (experiment.trial(n, trial + i)[0] for i in range(count))
    return [Rerun(part.row, part.estimate.model) for part in parts]


def report_trial(trials: list[Rerun], study: Study) -> TrialReport:
    """Say how the first trial went, and draw the intervals of them all."""
    row, found = trials[0]
    text = f"This fit counts as failed: {study.explain_failure(row['status']) or row['status']}."
    if not isinstance(study, TestedRegression):
        return _coefficients(row, found.fit, study) if found and found.fit else TrialReport(text)
    if found and found.inference:
        text = f"The test {'detects' if row['detected'] else 'misses'} the effect."
        if len(found.inference.estimate) == 1:
            estimate, reach = found.inference.estimate.item(), row["half_width"]
            at, low, high = map(study.in_own_terms, (estimate, estimate - reach, estimate + reach))
            text = f"The estimated {study.ratio_name or 'effect'} is {at} ({low} to {high}). {text}"
    return TrialReport(text, {"intervals": _intervals(trials, study)}, {"intervals": 340})


def _coefficients(row: Row, fit: Estimated, study: Study) -> TrialReport:
    assert isinstance(study, FittedStudy)
    names = {columns[0]: name for name, columns in study.pilot.terms.items()}
    true, fitted = (study.to_coefficients @ each.weights for each in (study.truth, fit))
    lines = [(names[j], true[j], fitted[j]) for j in sorted(names)]
    scores = (f"{m.label} is {written(row[n])}." for n, m in study.metrics.items() if n in row)
    table = pd.DataFrame(lines, columns=["Term", "Truth", "This fit"])
    return TrialReport(" ".join(scores), table=table)


def _intervals(trials: list[Rerun], study: TestedRegression) -> Chart:
    truths = study.contrast @ study.truth.weights
    j = int(np.abs(truths).argmax())
    lines = []
    for row, found in trials:
        if found and found.inference:
            estimate, variance, df = found.inference
            reach = critical_value(study.alpha, df) * np.sqrt(variance[j, j])
            lines.append((row["trial"], estimate[j], reach, row["detected"]))
    trial, centre, reach, detected = np.array(lines).reshape(-1, 4).T
    first, last = trials[0].row["trial"], trials[-1].row["trial"]
    y = Axis("Trial", first - 1, last + 1, ticks={first: str(first), last: str(last)})
    marks: list[Mark] = [
        Line([0, 0], [y.low, y.high], GREY, width=1),
        Line([truths[j]] * 2, [y.low, y.high], GREY, "The truth", dash="dashed"),
    ]
    for outcome, color, label in [(1, BLUE, "Detected"), (0, VERMILION, "Missed")]:
        if (own := detected == outcome).any():
            ends = np.column_stack([centre - reach, centre + reach, np.nan * centre])[own]
            marks.append(Line(ends.ravel(), trial[own].repeat(3), color))
            marks.append(
                Dots(centre[own], trial[own], color, label, marker=("square", "circle")[outcome])
            )
    label = f"Log of the {study.ratio_name}" if study.ratio_name else "Estimate"
    label += " for the level with the largest effect" if len(truths) > 1 else ""
    x = axis_over(label, [[0, truths[j]], centre - reach, centre + reach])
    return Chart(x, y, marks, f"{percent(1 - study.alpha)} intervals, from this trial on")
