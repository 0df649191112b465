"""The main chart of a scene."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from samplescope.charts.curves import Curve, curves_table, mean_marks, spread_mark
from samplescope.charts.results import setting_axis
from samplescope.charts.spec import (
    GREY,
    MARKERS,
    SERIES,
    VERMILION,
    Axis,
    Chart,
    Dots,
    Line,
    Mark,
    Text,
)
from samplescope.experiments.answer import Plan, rounded
from samplescope.experiments.summary import quantile
from samplescope_dashboard.explorer.scene import Scene
from samplescope_dashboard.explorer.subjects import Subject
from samplescope_dashboard.explorer.tracks import Track

STEADY_TRIALS = 10


@dataclass(frozen=True)
class Frame:
    """A scene at one moment: its tracks, and their curves so far."""

    scene: Scene
    tracks: Sequence[Track]
    curves: Sequence[Curve]
    plans: Sequence[Plan | None]
    """Each estimator's answer, or None while there is not even a guess."""

    @classmethod
    def of(cls, scene: Scene) -> "Frame":
        """Summarise the rows that have arrived."""
        view, tracks = scene.view, scene.tracks()
        mean = f"Mean {scene.study.metrics[view.metric].label}"
        # Early in a search, an estimate beyond the largest n is no verdict yet.
        plans = [
            plan if plan and (plan.reached or not plan.provisional) else None
            for plan in (search.plan for search in scene.searches)
        ]
        return cls(scene, tracks, [track.curve(view.metric, mean) for track in tracks], plans)

    @property
    def final_n(self) -> int | None:
        """The n needed by the estimator that is drawn in detail, once its search has ended."""
        plan = self.plans[self.scene.focus]
        return plan.n if plan and not plan.provisional else None

    def pinned(self) -> list[tuple[Subject, Track]]:
        """Return each pinned study with its track."""
        return list(zip(self.scene.pinned, self.tracks[len(self.scene.current) :], strict=True))


def main_chart(frame: Frame, ghost: Curve | None, extra: Sequence[Mark]) -> Chart:
    """Draw the curves, the target and the answer, with a family's own marks."""
    scene = frame.scene
    main, whose = frame.curves[scene.focus], scene.whose(scene.focus)
    x = setting_axis(scene.study, scene.view.axis, scene.xs())
    y = _y_axis(frame)
    marks: list[Mark] = []
    styles = scene.styles()
    for curve, style in zip(frame.curves, styles, strict=True):
        marks += mean_marks(curve, scene.view.axis, _color(style), MARKERS[style % len(MARKERS)])
    if not scene.study.metrics[scene.view.metric].is_event:
        spread = spread_mark(main, _color(styles[scene.focus]))
        marks.append(replace(spread, label=spread.label + whose))
    if scene.view.metric == scene.target.metric:
        marks += _target_marks(frame, x, y, [_color(style) for style in styles])
    marks += extra
    if ghost is not None:
        marks.append(Line(ghost.x, ghost["mean"], GREY, ghost.label, 0.55, width=3))
    marks += [*_marker(scene, x, y), *_failures(main, y, whose)]
    return Chart(x, y, marks, table=curves_table(frame.curves, scene.view.axis))


def _color(style: int) -> str:
    return SERIES[style % len(SERIES)]


def _y_axis(frame: Frame) -> Axis:
    scene = frame.scene
    metric = scene.study.metrics[scene.view.metric]
    if metric.higher_is_better:
        return Axis(metric.label, -0.04, 1.06)
    main = frame.curves[scene.focus]
    # The band's edges are too noisy to steer the axis until there are some trials.
    band = [main[edge][main["trials"] >= STEADY_TRIALS] for edge in ("q10", "q90")]
    heights = np.concatenate([*band, *(curve["mean"] for curve in frame.curves)])
    heights = heights[np.isfinite(heights) & (heights > 0)]
    # The range moves in large steps, and only when it must, so curves can be compared by eye.
    least = min(heights.min(initial=1), scene.view.epsilon) / 1.2
    low = 0.002 * 10.0 ** min(0, max(math.floor(2 * math.log10(least / 0.002)) / 2, -6))
    most = min(heights.max(initial=1), 1e6)
    return Axis(metric.label, low, 1.4 * 10.0 ** math.ceil(math.log10(most)), log=True)


def _target_marks(frame: Frame, x: Axis, y: Axis, colors: Sequence[str]) -> list[Mark]:
    scene = frame.scene
    target, along_n = scene.target, scene.view.axis == "n"
    is_event = scene.study.metrics[target.metric].is_event
    level = target.success_rate if is_event else target.threshold
    marks: list[Mark] = [Line([x.low, x.high], [level, level], GREY, dash="dashed", width=1.5)]
    name = f"ε = {level:g}" if target.metric == "tv" else f"target {level:g}"
    marks.append(Text([x.low], [level], text=[name], align="left", offset=(5, 10)))

    if not is_event:
        sign = -1 if target.higher_is_better else 1
        points = {
            at: sign * quantile([sign * row[target.metric] for row in rows], target.success_rate)
            for at, rows in frame.tracks[scene.focus].rows.items()
        }
        if along_n and (n := frame.final_n):
            # Near the crossing the search has run far more trials than the curve, so the line
            # takes its point there, and the picture and the headline give one answer.
            points = {at: v for at, v in points.items() if abs(math.log(at / n)) > 0.3}
            points[n] = level
        label = f"{target.success_rate * 100:g}% of trials do at least this well"
        xs, label = sorted(points), label + scene.whose(scene.focus)
        marks.append(Line(xs, [points[at] for at in xs], colors[scene.focus], label, dash="dotted"))
    for i, plan in enumerate(frame.plans if along_n else ()):
        if plan is not None:
            marks += _answer_marks(plan, scene.whose(i), colors[i], level, x, y)
    return marks


def _answer_marks(plan: Plan, whose: str, color: str, level: float, x: Axis, y: Axis) -> list[Mark]:
    """Mark one estimator's n on the target line, and where its success falls again."""
    if plan.n is None or plan.interval is None:
        return []
    n, text = plan.n, f"n ≈ {rounded(plan.n):,}{'?' * plan.provisional}"
    name, alpha = ("Provisional answer", 0.45) if plan.provisional else ("The answer", 1.0)
    # Several numbers on one line would cover each other, so they go in the legend.
    label, paint = (f"{name}{whose}: {text}", color) if whose else (name, VERMILION)
    marks: list[Mark] = [
        Line([n, n], [y.low, level], color, alpha=0.6, width=1),
        Line(plan.interval, [level, level], paint, alpha=alpha, width=4),
        Dots([n], [level], paint, label, alpha, "diamond", 16, [plan.sentence + whose]),
    ]
    if not whose:
        right = n < x.at(0.8)
        offset = 9 if right else -9, 12
        marks.append(
            Text([n], [level], text=[text], align="left" if right else "right", offset=offset)
        )
    if plan.fall:
        label, hover = f"Success falls again{whose}", [" ".join(plan.caveats)]
        marks.append(Dots([plan.fall.n], [level], paint, label, 1, "inverted_triangle", 14, hover))
    return marks


def _marker(scene: Scene, x: Axis, y: Axis) -> list[Mark]:
    at = scene.x_now
    name = {"kappa": "κ"}.get(scene.view.axis, scene.view.axis.replace("_", " "))
    right = at < x.at(0.8)
    return [
        Line([at, at], [y.low, y.high], GREY, width=1.5),
        Text(
            [at],
            [y.high],
            text=[f"{name} = {at:,.10g}"],
            align="left" if right else "right",
            offset=(5 if right else -5, -10),
        ),
    ]


def _failures(curve: Curve, y: Axis, whose: str) -> list[Mark]:
    failed = {x: share for x, share in zip(curve.x, curve["failed"], strict=True) if share}
    if not failed:
        return []
    xs, heights = list(failed), [y.at(0.03)] * len(failed)
    shares = [f"{share:.0%}" if share >= 0.01 else "<1%" for share in failed.values()]
    hover = [f"{share} of fits failed. They are scored like the others." for share in shares]
    label = f"Share of failed fits, kept in{whose}"
    return [
        Dots(xs, heights, VERMILION, label, marker="x", size=8, hover=hover),
        Text(xs, heights, text=shares, offset=(0, 13)),
    ]
