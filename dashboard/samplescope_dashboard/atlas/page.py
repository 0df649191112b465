"""The map, as plain HTML with small drawings. It simulates nothing, so it opens at once."""

import functools
import json
import math
from typing import Any

import numpy as np

from samplescope.charts.axes import metric_label
from samplescope.charts.marks import SERIES
from samplescope.settings.text import to_text
from samplescope_dashboard.atlas.measuring import FIGURES, metric_of
from samplescope_dashboard.atlas.problems import PROBLEMS, Problem
from samplescope_dashboard.link import Link
from samplescope_dashboard.ui.documents import render
from samplescope_dashboard.ui.parts import Markup
from samplescope_dashboard.ui.screen import Screen

LEFT, RIGHT, TOP, BOTTOM = 44, 274, 8, 96  # in the drawing's own units


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    page = Markup()

    def show() -> None:
        page.markup = render("map.html", cards=_cards(), to=link.to)

    link.follow_look(show)
    return page


@functools.cache
def _cards() -> list[dict[str, Any]]:
    figures = json.loads(FIGURES.read_text("utf-8"))
    return [_card(problem, figures[key]) for key, problem in PROBLEMS.items()]


def _card(problem: Problem, lines: list[dict[str, Any]]) -> dict[str, Any]:
    study, name = problem.study, metric_of(problem)
    metric, heights = study.metrics[name], np.array([line["curve"] for line in lines])
    low, high = (0.0, 1.0) if metric.is_event else (heights.min(), heights.max())
    up = heights if metric.is_event else np.log(heights / low) / math.log(high / low)
    across = np.log(np.divide(problem.sizes, problem.sizes[0]))
    xs, ys = LEFT + (RIGHT - LEFT) * across / across[-1], BOTTOM + (TOP - BOTTOM) * up
    points = [" ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, row, strict=True)) for row in ys]
    named = {"study": study.family} if problem.page in ("classics", "power") else {}
    return {
        "problem": problem,
        "keys": named | to_text(study),
        "lines": [
            line | {"points": p, "color": c}
            for line, p, c in zip(lines, points, SERIES, strict=False)
        ],
        "label": metric_label(metric) if metric.is_event else f"Median {metric.label}",
        "is_bent": any(
            not line[n]["straight"] for line in lines for n in ("k", "epsilon") if line.get(n)
        ),
        "ends": (f"{low:.2g}", f"{high:.2g}"),
    }
