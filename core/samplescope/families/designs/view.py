"""How the explorer shows a design: its power against n, and one simulated study."""

import bisect
import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from samplescope.charts.marks import Mark
from samplescope.engine.seeding import Purpose, trial_rng
from samplescope.engine.study import Study
from samplescope.engine.trials import Experiment
from samplescope.families.designs.shared.design import MOST_SUMMED, SHARED, Design
from samplescope.families.designs.shared.hypothesis import Inference
from samplescope.families.designs.shared.signed import SignedDesign
from samplescope.planning.wording import wording_of
from samplescope.settings.scales import Scale, WholeScale, log_stops
from samplescope.settings.words import percent, sentences
from samplescope.views import settings as declare
from samplescope.views.parts import SoFar, TrialReport
from samplescope.views.view import View

SIZES = np.geomspace(1, MOST_SUMMED, 33)
UNREACHED = 100


class DesignView(View):
    """The curve frames the answer, and the marker follows it until it is moved."""

    study_class = Design
    sizes_per_decade, precision = 6, Design.search_precision or 0

    n = WholeScale(
        None,
        sorted({round(size) for size in log_stops(2, 10_000_000)}),
        (1, MOST_SUMMED),
        label="Try another n",
        doc="The size whose power is given below the chart, and of which one study is drawn.",
        unset="the answer",
    )
    trials = declare.trials_parameter(500)

    @classmethod
    def fitted_to(cls, study: type[Study]) -> Mapping[str, Any]:
        assert issubclass(study, Design)
        settings = study.declared()
        own = [name for name in settings if name not in (*SHARED, "estimators")]
        numbers = [
            name
            for name in (*own, "non_inferiority", "equivalence")
            if isinstance(settings[name], Scale)
        ]
        return {
            "n": cls.param.n,
            "fixed": tuple(study.refused),
            "main_controls": (*own, "success_rate", "metric", "target", *SHARED, "n"),
            "typed": (*numbers, "cluster_size", "icc", "alpha", "n", "half_width_target"),
        }

    def values_along(self, study: Study) -> Sequence[float]:
        setting = study.declared()[self.axis]
        assert isinstance(setting, Scale)
        stops = sorted(setting.stops)
        here = bisect.bisect(stops, getattr(study, self.axis))
        stride = 4 if setting.is_percent and len(stops) > 100 else 1
        return stops[max(here // stride - 6, 0) * stride : here + 6 * stride : stride]

    def usual_sizes(self, study: Study) -> tuple[int, int, int]:
        assert isinstance(study, Design)
        target, largest = self.target(), study.largest_n_within(declare.MAX_N)
        met = study.textbook_chances(SIZES, target.metric, target.threshold) >= target.success_rate
        guess = min(SIZES[met.argmax()] if met.any() else UNREACHED, largest)
        # Half decades keep the axis still while a slider moves a little.
        low, high = (10 ** (math.floor(2 * math.log10(guess * by)) / 2) for by in (1 / 5, 5))
        return max(math.ceil(low), 2), min(int(high), largest), int(guess)

    def annotate(self, so_far: SoFar) -> tuple[list[Mark], list[str]]:
        def curves_at(study: Study, ns: list[int]) -> Any:
            table = so_far.later(study, f"theory at {ns}", partial(study.theory, ns))
            return (
                dict.fromkeys(study.theory_curves, np.full(len(ns), np.nan))
                if table is None
                else table
            )

        assumed = wording_of(so_far.study).assumption(self.target())
        return self.theory_marks(so_far, curves_at), [assumed]

    @staticmethod
    def rerun(experiment: Experiment, n: int, trial: int) -> TrialReport:
        outcome = experiment.trial(n, trial)[0]
        data, design = outcome.data
        if (found := outcome.estimate.model) is None:
            cause = wording_of(design).failures[outcome.row["status"]]
            return TrialReport(f"This study counts as detecting nothing: {cause}.")
        with np.errstate(all="ignore"):
            chart = design.picture(data, trial_rng(experiment.seed, Purpose.DISPLAY, n, trial))
            if "half_width" in experiment.metrics:
                text = _estimate(design, found, design.alpha)
            else:  # the interval that agrees with the verdict
                text = sentences(
                    _estimate(design, found, 2 * design.hypothesis.level), _verdict(design, found)
                )
        return TrialReport(
            text or "This study gives no interval.", {"study": chart}, {"study": 300}
        )

    def report(self, trial: TrialReport, study: Study) -> TrialReport:
        return trial


def _estimate(design: Design, found: Inference, alpha: float) -> str:
    if not (isinstance(design, SignedDesign) and found.interval):
        return ""
    values = [each.item() for each in found.interval(alpha)]
    if not all(map(math.isfinite, values)):
        return ""
    if not design.is_ratio and (width := values[2] - values[1]) > 0:
        values = [round(each, 1 - math.floor(math.log10(width / 2))) for each in values]
    estimate, low, high = map(design.estimate_in_words, values)
    interval = f"{percent(1 - alpha)} interval {low.split()[0]} to {high.split()[0]}"
    return f"{design.estimand.capitalize()} is estimated at {estimate} ({interval})."


def _verdict(design: Design, found: Inference) -> str:
    p_value, claim = design.hypothesis.p_value(found).item(), design.tested_effect.claim.split()[:1]
    shown = "p < 0.0001" if p_value < 1e-4 else f"p = {p_value:.2g}"
    if claim:
        verb = "shows" if p_value <= design.alpha else "fails to show"
        return f"With {shown}, this study {verb} {claim[0]}."
    return (
        f"With {shown}, this study {'detects' if p_value <= design.alpha else 'misses'} the effect."
    )
