"""The main chart of a comparison."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from samplescope.charts.axes import metric_label, on_log_scale, setting_axis
from samplescope.charts.curves import Curve, curves_table, mean_marks, series_style, spread_mark
from samplescope.charts.marks import GREY, VERMILION, Axis, Chart, Dots, Line, Mark, Text, axis_over
from samplescope.engine.calculable import Calculable
from samplescope.engine.summary import quantile
from samplescope.planning.plans.answer import Plan
from samplescope.views.view import View
from samplescope_dashboard.explorer.comparison import Comparison
from samplescope_dashboard.explorer.live.curve import STEADY_TRIALS, LiveCurve
from samplescope_dashboard.explorer.subjects import Subject, symbol

ROOM_FOR_TEXT = 0.8  # the share of the axis up to which a label fits on the right


@dataclass(frozen=True)
class Snapshot:
    """A comparison at one moment: its live curves, and their curves so far."""

    comparison: Comparison
    live_curves: Sequence[LiveCurve]
    curves: Sequence[Curve]
    plans: Sequence[Plan | None]
    """Each estimator's answer, or None while there is not even a guess."""

    @classmethod
    def of(cls, comparison: Comparison) -> "Snapshot":
        """Summarise the rows that have arrived."""
        view, live_curves = comparison.view, comparison.live_curves()
        metric = comparison.study.metrics[view.metric]
        mean = metric_label(metric) if metric.is_event else f"Mean {metric.label}"
        if metric.is_event and isinstance(comparison.study, Calculable):
            mean = f"Simulated {mean.lower()}"
        # Early in a search, an estimate beyond the largest n is no verdict yet.
        plans = [
            plan if plan and (plan.reached or not plan.provisional) else None
            for plan in (search.plan for search in comparison.searches)
        ]
        curves = [Curve.of(live.label or mean, live.rows, view.metric) for live in live_curves]
        return cls(comparison, live_curves, curves, plans)

    @property
    def final_n(self) -> int | None:
        """The n needed by the estimator that is drawn in detail, once its search has ended."""
        plan = self.plans[self.comparison.focus]
        return plan.n if plan and not plan.provisional else None

    def pinned(self) -> list[tuple[Subject, LiveCurve]]:
        """Return each pinned study with its live curve."""
        live_curves = self.live_curves[len(self.comparison.current) :]
        return list(zip(self.comparison.pinned, live_curves, strict=True))


def main_chart(snapshot: Snapshot, ghost: Curve | None, extra: Sequence[Mark]) -> Chart:
    """Draw the curves, the target and the answer, with a family's own marks."""
    comparison = snapshot.comparison
    main, whose = snapshot.curves[comparison.focus], comparison.whose(comparison.focus)
    x = setting_axis(comparison.study, comparison.view.axis, comparison.xs())
    y = metric_axis(comparison.view, snapshot.curves, main)
    marks: list[Mark] = []
    metric = comparison.study.metrics[comparison.view.metric]
    colors, markers = zip(*map(series_style, comparison.styles()), strict=True)
    for curve, color, marker in zip(snapshot.curves, colors, markers, strict=True):
        marks += mean_marks(curve, comparison.view.axis, color, marker, metric.limits)
    if not metric.is_event:
        spread = spread_mark(main, colors[comparison.focus])
        marks.append(replace(spread, label=spread.label + whose))
    marks += _target_marks(snapshot, x, y, colors)
    marks += extra
    if ghost is not None:
        marks.append(Line(ghost.x, ghost["mean"], GREY, ghost.label, 0.55, width=3))
    if comparison.asked["n"] or comparison.view.axis != "n":  # or else the answer marks it
        marks += _marker(comparison, x, y)
    marks += _failures(main, y, whose)
    return Chart(x, y, marks, table=curves_table(snapshot.curves, comparison.view.column))


def metric_axis(view: View, curves: Sequence[Curve] = (), spread: Curve | None = None) -> Axis:
    """Return the vertical axis. It moves in large steps, so that curves can be compared by eye."""
    metric = view.study_class.metrics[view.metric]
    label, (low, high) = metric_label(metric), metric.limits
    if metric.higher_is_better and math.isfinite(span := high - low):
        return Axis(label, low - 0.04 * span, high + 0.06 * span)
    key = view.target_keys[view.metric]
    usual, bound = view.declared()[key].default, getattr(view, key)
    means = np.concatenate([[bound], *(curve["mean"] for curve in curves)])
    # The band's edges are too noisy to steer the axis until there are some trials.
    band = [spread[e][spread["trials"] >= STEADY_TRIALS] for e in ("q10", "q90")] if spread else []
    heights = np.concatenate([means, *band])
    if usual <= 0 or not on_log_scale(metric, means[means > 0] if metric.best == 0 else means):
        tight = axis_over(label, [heights])
        step = 10.0 ** math.floor(math.log10(tight.high - tight.low)) / 2
        return Axis(label, step * math.floor(tight.low / step), step * math.ceil(tight.high / step))
    heights, floor = heights[np.isfinite(heights) & (heights > 0)], usual / 25
    steps = math.floor(2 * math.log10(heights.min(initial=usual) / 1.2 / floor)) / 2
    most = min(heights.max(initial=min(20 * usual, high)), 2e7 * usual)
    top = 1.4 * 10.0 ** math.ceil(math.log10(most))
    return Axis(label, floor * 10.0 ** min(0, max(steps, -6)), top, log=True)


def _target_marks(snapshot: Snapshot, x: Axis, y: Axis, colors: Sequence[str]) -> list[Mark]:
    comparison = snapshot.comparison
    target, along_n = comparison.target, comparison.view.axis == "n"
    is_event = comparison.study.metrics[target.metric].is_event
    level = target.success_rate if is_event else target.threshold
    marks: list[Mark] = [Line([x.low, x.high], [level, level], GREY, dash="dashed", width=1.5)]
    letter = "" if is_event else symbol(comparison.view, comparison.view.target_keys[target.metric])
    name = f"{letter} = {level:g}" if len(letter) == 1 else f"target {level:g}"
    marks.append(Text([x.low], [level], text=[name], align="left", offset=(5, 10)))

    if not is_event:
        sign = -1 if target.higher_is_better else 1
        points = {
            at: sign * quantile([sign * row[target.metric] for row in rows], target.success_rate)
            for at, rows in snapshot.live_curves[comparison.focus].rows.items()
        }
        if along_n and (n := snapshot.final_n):
            # Near the crossing the search has run far more trials than the curve, so the line
            # takes its point there, and the picture and the headline give one answer.
            points = {at: v for at, v in points.items() if abs(math.log(at / n)) > 0.3}
            points[n] = level
        label = f"{target.success_rate * 100:g}% do this well"
        label += comparison.whose(comparison.focus)
        xs, color = sorted(points), colors[comparison.focus]
        marks.append(Line(xs, [points[at] for at in xs], color, label, dash="dotted"))
    for i, plan in enumerate(snapshot.plans if along_n else ()):
        if plan is not None:
            marks += _answer_marks(plan, comparison.whose(i), colors[i], level, x, y)
    return marks


def _answer_marks(plan: Plan, whose: str, color: str, level: float, x: Axis, y: Axis) -> list[Mark]:
    """Mark one estimator's n on the target line, and where its success falls again."""
    if plan.n is None or plan.interval is None:
        return []
    n, doubt = plan.n, "?" if plan.provisional else ""
    text = f"n {'=' if plan.exact else '≈'} {plan.sampling_unit.rounded(n):,}{doubt}"
    name, alpha = ("Provisional answer", 0.45) if plan.provisional else ("", 1.0)
    # Several numbers on one line would cover each other, so they go in the legend.
    label, paint = (text, color) if whose else (name, VERMILION)
    marks: list[Mark] = [
        Line([n, n], [y.low, level], color, alpha=0.6, width=1),
        Line(plan.interval, [level, level], paint, alpha=alpha, width=4),
        Dots([n], [level], paint, label, alpha, "diamond", 16, [plan.sentence + whose]),
    ]
    if not whose:
        is_below = n < x.at(ROOM_FOR_TEXT) and plan.target.higher_is_better
        marks.append(_beside(text, n, level, x, gap=9, up=-12 if is_below else 12))
    if plan.fall:
        label, hover = f"Success falls again{whose}", [" ".join(plan.caveats)]
        marks.append(Dots([plan.fall.n], [level], paint, label, 1, "inverted_triangle", 14, hover))
    return marks


def _marker(comparison: Comparison, x: Axis, y: Axis) -> list[Mark]:
    at = comparison.x_now
    axis = comparison.view.axis
    name = axis if axis == "n" else symbol(comparison.study, axis)
    text = _beside(f"{name} = {at:,.10g}", at, y.high, x, gap=5, up=-10)
    return [Line([at, at], [y.low, y.high], GREY, width=1.5), text]


def _beside(text: str, at: float, height: float, x: Axis, gap: int, up: int) -> Text:
    """Write to the right of a point, or to its left near the end of the axis."""
    if at < x.at(ROOM_FOR_TEXT):
        return Text([at], [height], text=[text], align="left", offset=(gap, up))
    return Text([at], [height], text=[text], align="right", offset=(-gap, up))


def _failures(curve: Curve, y: Axis, whose: str) -> list[Mark]:
    failed = {x: share for x, share in zip(curve.x, curve["failed"], strict=True) if share}
    if not failed:
        return []
    xs, heights = list(failed), [y.at(0.03)] * len(failed)
    shares = [f"{share:.0%}" if share >= 0.01 else "<1%" for share in failed.values()]
    hover = [f"{share} of fits failed. They are scored like the others." for share in shares]
    label = whose and f"Fits that failed{whose}"
    return [
        Dots(xs, heights, VERMILION, label, marker="x", size=8, hover=hover),
        Text(xs, heights, text=[f"{shares[0]} failed", *shares[1:]], offset=(0, 13)),
    ]
