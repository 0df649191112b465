"""How the explorer shows a study. A family subclasses `View` to add its theory and pictures."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import pandas as pd
import param

from samplescope.charts.axes import metric_label
from samplescope.charts.marks import Mark
from samplescope.charts.theory import curves_for, pilot_line, theory_lines
from samplescope.engine.execution.inquiry import Inquiry
from samplescope.engine.grid import check_is_study
from samplescope.engine.names import column_of
from samplescope.engine.pilot import FromPilot, typical_bounds
from samplescope.engine.seeding import MAX_SEED
from samplescope.engine.study import CONVERGED, Estimator, Study
from samplescope.engine.target import Target, bound_keyword
from samplescope.engine.trials import Experiment
from samplescope.engine.unit import SAMPLES, Unit
from samplescope.planning.defaults import DEFAULT_PRECISION
from samplescope.planning.power.justification import Justification
from samplescope.planning.power.justify import ask_justification
from samplescope.planning.report import cell
from samplescope.planning.targets import target_of, verdict_metric
from samplescope.planning.wording import wording_of
from samplescope.settings import registry
from samplescope.settings.base import Settings
from samplescope.settings.validation import short_repr
from samplescope.views import settings as declare
from samplescope.views.checks import checks_so_far
from samplescope.views.parts import GridGuide, Remedy, SoFar, TrialReport

CLUSTERS = (7, 100)
"""The usual ends of a curve whose n counts clusters, or a unit of the user's own."""


class View(Settings):
    """What to plot, against what, and what to aim for. `View.of(study)` makes one."""

    study_class: ClassVar[type[Study]] = Study  # type: ignore[type-abstract]
    """The studies that it is for. Of several views that fit, a study gets the most specific."""

    introduction: ClassVar[str] = ""
    main_controls: ClassVar[Sequence[str]] = ()
    """What is shown first: settings, and any of n, metric, target and axis. By default, most."""

    fixed: ClassVar[Sequence[str]] = ()
    """Settings of the study that have no control."""

    typed: ClassVar[Sequence[str]] = ()
    """Numbers that can be typed as well as dragged, since an exact value may be wanted."""

    ratios: ClassVar[Mapping[str, Sequence[str]]] = {}
    """For one of those, the study's shorthands that give it as a ratio."""

    remedies: ClassVar[Mapping[str, Remedy]] = {}
    trial_controls: ClassVar[Sequence[str]] = ()
    """Settings of the view that stand beside the trial."""

    trial_beside: ClassVar[bool] = True
    axes: ClassVar[Mapping[str, Sequence[float]]] = {"n": (10, 1000)}
    """The values along each horizontal axis; for n, the usual ends."""

    sizes_per_decade: ClassVar[int] = 3
    overshoot: ClassVar[int] = 1
    """The curve goes on to this many times the answer."""

    grid: ClassVar[GridGuide] = GridGuide()
    has_write_up: ClassVar[bool] = False
    """Whether the page offers a report. It does for any study that makes a test, or has a pilot."""

    target_keys: ClassVar[Mapping[str, str]] = {}
    """The setting that bounds each metric. One is declared for any metric that has none."""

    precision: ClassVar[float] = DEFAULT_PRECISION
    max_plan_trials: ClassVar[int | None] = None
    shorthands: ClassVar[tuple[str, ...]] = ("at_most", "at_least")

    n = declare.n_parameter(100)
    success_rate = declare.success_parameter(0.9)
    trials = declare.trials_parameter(200)
    seed = declare.seed_parameter()
    trial = param.Integer(0, bounds=(0, MAX_SEED), label="Trial", doc="Which trial is drawn alone.")
    trial_of = param.String(
        "auto",
        label="Trial of",
        doc="Of several estimators, the one whose trial, spread and failed fits are drawn.",
    )

    if TYPE_CHECKING:  # `of` declares them
        axis: Any
        metric: Any
        direction: Any
        theory: Any

    @classmethod
    def of(cls, study: Study, **values: Any) -> Self:
        """Return a view of a study, with settings for its metrics and its axes."""
        check_is_study(study)
        kind = cls.kind_for(type(study))
        typical = tuple(typical_bounds(study).items())
        unit = replace(study.sampling_unit, loss=0.0)
        view: Self = _completed(kind, type(study), typical, unit)(**values)
        return view

    @classmethod
    def kind_for(cls, study: type[Study]) -> type[Self]:
        """Return the most specific of the views that fit a class of studies."""
        fitting = [view for view in registry.registered(cls) if issubclass(study, view.study_class)]
        return max(fitting, key=lambda view: len(view.study_class.__mro__), default=cls)

    @classmethod
    def fitted_to(cls, study: type[Study]) -> Mapping[str, Any]:
        """Return any attributes of the view that depend on the class of the study."""
        return {}

    def values_along(self, study: Study) -> Sequence[float]:
        """Return the values of the setting on the horizontal axis, if that is not n."""
        return self.axes[self.axis]

    def usual_sizes(self, study: Study) -> tuple[int, int, int]:
        """Return the usual ends of the curve, and the n to mark if the view follows the answer."""
        return int(self.axes["n"][0]), int(self.axes["n"][-1]), self.n

    @property
    def at_most(self) -> float | None:
        """The bound on the chosen metric, if that is an upper one."""
        return self._bound().get("at_most")

    @at_most.setter
    def at_most(self, bound: float) -> None:
        self._set_aim(target_of(self.study_class, {"metric": self.metric, "at_most": bound}))

    @property
    def at_least(self) -> float | None:
        """The bound on the chosen metric, if that is a lower one."""
        return self._bound().get("at_least")

    @at_least.setter
    def at_least(self, bound: float) -> None:
        self._set_aim(target_of(self.study_class, {"metric": self.metric, "at_least": bound}))

    @property
    def power(self) -> float:
        """The success rate, by the name that it has for a test."""
        return float(self.success_rate)

    @power.setter
    def power(self, power: float) -> None:
        self.success_rate, self.metric = power, verdict_metric(self.study_class, None)

    @property
    def column(self) -> str:
        """What rows call the horizontal axis."""
        return column_of(self.axis, self.study_class.metrics)

    @classmethod
    def target_settings(cls, metric: str | None = None) -> list[str]:
        """Return the settings that state the target for a metric, or for any metric."""
        metrics, names = cls.study_class.metrics, []
        for name in cls.target_keys.keys() & [metric] if metric else cls.target_keys:
            if metrics[name].higher_is_better is None:
                names.append("direction")
            names.append(cls.target_keys[name])
        return list(dict.fromkeys(names))

    def target(self, study: Study | None = None) -> Target:
        """Return what the headline's n must reach, in a study's own words if it is given."""
        return target_of(study or self.study_class, self.aim())

    def aim(self) -> dict[str, Any]:
        """Return the keywords of `plan` that state that target."""
        return {"metric": self.metric, **self._bound(), "success_rate": self.success_rate}

    def inactive(self) -> dict[str, str]:
        if curves_for(self.study_class, self.metric):
            return {}
        return {"theory": "No theory curve is about this metric."}

    def focus(self, estimators: Sequence[Estimator]) -> int:
        """Return which estimator is drawn in detail: the chosen one, if it is among these."""
        keys = [each.key for each in estimators]
        if self.trial_of in keys:
            return keys.index(self.trial_of)
        return max(range(len(keys)), key=lambda i: self.interest(estimators[i]))

    def interest(self, estimator: Estimator) -> int:
        """Rank an estimator by how much its trial has to show."""
        return 0

    def annotations(self, so_far: SoFar) -> tuple[list[Mark], list[str]]:
        """Return all that is added to the chart and said below it, a test's checks included."""
        (marks, facts), study = self.annotate(so_far), so_far.study
        if isinstance(study, FromPilot) and self.axis == "n":
            marks.append(pilot_line(study, -math.inf, math.inf))
        facts.append(study._derive("in plain terms", wording_of(study).in_plain_terms))
        if so_far.ended and study.metrics[self.metric].is_test:
            study = self._in_focus(study)
            facts += checks_so_far(so_far, study, self.target(study), self.n, self.seed)
        return marks, facts

    def annotate(self, so_far: SoFar) -> tuple[list[Mark], list[str]]:
        """Return a family's own marks for the chart, and sentences for below it."""
        return self.theory_marks(so_far, lambda study, n: study.theory(n)), []

    def theory_marks(
        self,
        so_far: SoFar,
        curves_at: Callable[[Any, list[int]], Any],
        labels: Mapping[str, str] | None = None,
    ) -> list[Mark]:
        """Draw the chosen theory curves. `curves_at(study, ns)` gives their values by name."""
        names = [name for name in curves_for(so_far.study, self.metric) if name in self.theory]
        if not names or not so_far.points:
            return []
        studies, ns = zip(*so_far.points.values(), strict=True)
        if self.axis == "n":
            tables = [curves_at(studies[0], list(ns))]
        else:
            tables = [curves_at(study, [self.n]) for study in studies]
        curves = {name: [y for table in tables for y in table.get(name, ())] for name in names}
        return theory_lines(so_far.study, list(so_far.points), curves, labels)

    @staticmethod
    def rerun(experiment: Experiment, n: int, trial: int) -> Any:
        """Run one trial again, in a worker, and return what `report` needs of it."""
        outcome = experiment.trial(n, trial)[0]
        model = outcome.estimate.model
        numbers = model if isinstance(model, tuple) else (model,)
        if all(isinstance(each, float) for each in numbers):
            return outcome.row, ", ".join(map(cell, numbers))
        return outcome.row, short_repr(model)

    def report(self, trial: Any, study: Study) -> TrialReport:
        """Describe what `rerun` returned. The study has that trial's estimator alone."""
        row, estimate = trial
        text = f"The estimate is {estimate}."
        if row["status"] != CONVERGED:
            text = f"This fit counts as failed, with the status “{row['status']}”."
        scores = [
            (metric.label, ("yes" if row[name] else "no") if metric.is_event else row[name])
            for name, metric in study.metrics.items()
            if name in row
        ]
        return TrialReport(text, table=pd.DataFrame(scores, columns=["Metric", "Score"]))

    def write_up(self, study: Study) -> Inquiry[Justification]:
        """Simulate what a report on the plan needs."""
        study, largest = self._in_focus(study), study.largest_n_within(declare.MAX_N)
        return ask_justification(study, self.target(study), self.seed, self.precision, largest)

    def _in_focus(self, study: Study) -> Study:
        if len(estimators := study.estimators) == 1:
            return study
        return study.with_estimator(estimators[self.focus(estimators)].key)

    @classmethod
    def _on_definition(cls) -> None:
        if "study_class" in vars(cls) and "metric" not in vars(cls):
            registry.register(cls, "view", cls.study_class.family)

    def _bound(self) -> dict[str, float]:
        if self.metric not in self.target_keys:
            return {}
        upward = self.study_class.metrics[self.metric].higher_is_better
        side = self.direction if upward is None else bound_keyword(upward)
        return {side: getattr(self, self.target_keys[self.metric])}

    def _set_aim(self, target: Target) -> None:
        for name in self.target_settings(self.metric):
            setattr(self, name, target.keyword if name == "direction" else target.threshold)


@functools.lru_cache(maxsize=64)
def _completed(
    view: type[View], study: type[Study], typical: tuple[tuple[str, float], ...], unit: Unit
) -> Any:
    """Subclass a view, to add the settings that depend on the class of the study."""
    settings = study.declared()
    own = [name for name in settings if name not in view.study_class.declared()]
    spans = {name: declare.axis_values(settings[name]) for name in own}
    axes = {**view.axes, **{name: xs for name, xs in spans.items() if len(xs) > 1}}
    if unit.rows > 1 or (view is View and unit.name != SAMPLES.name):
        axes["n"] = CLUSTERS
    tests = [name for name, metric in study.metrics.items() if metric.is_test]
    bounded = [name for name, metric in study.metrics.items() if not metric.is_event]
    keys = {name: view.target_keys.get(name) or declare.target_key(name) for name in bounded}
    n = view.param.n if unit == SAMPLES else declare.n_parameter(view.param.n.default, unit)
    body: dict[str, Any] = {
        "metric": param.Selector(
            default=(tests or study.default_metrics)[0],
            objects={metric_label(metric): name for name, metric in study.metrics.items()},
            label="Metric",
            doc="The score on the vertical axis. The headline is about it too.",
        ),
        "axis": param.Selector(
            default="n",
            objects={str(settings.get(name, n).label): name for name in axes},
            label="Horizontal axis",
            doc="Any other than n is drawn at the chosen n.",
        ),
    }
    for name in (name for name in bounded if name not in view.target_keys):
        body[keys[name]] = declare.target_parameter(study, name, dict(typical).get(name))
    if any(study.metrics[name].higher_is_better is None for name in bounded):
        body["direction"] = param.Selector(
            default="at_most",
            objects={"At most the target": "at_most", "At least the target": "at_least"},
            label="A good score is",
            doc="The study does not say whether higher or lower is better.",
        )
    if unit != SAMPLES:
        body["n"] = n
    if tests:
        body["success_rate"] = declare.power_parameter()
        body["shorthands"] = (*view.shorthands, "power")
    if study.theory_curves:
        body["theory"] = declare.theory_parameter(study)
    body["has_write_up"] = bool(tests) or study.needs_data
    body |= {"study_class": study, "axes": axes, "target_keys": keys, "__module__": view.__module__}
    body |= view.fitted_to(study)
    return type(view)(view.__name__, (view,), body)  # type: ignore[misc]
