"""Charts of the n needed over a grid of settings."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from samplescope.charts.results import setting_label
from samplescope.charts.spec import (
    BLUE,
    MARKERS,
    SERIES,
    Axis,
    Chart,
    Dots,
    Line,
    Mark,
    Text,
    Tiles,
    axis_over,
)
from samplescope.errors import SettingError
from samplescope.experiments.plans import PlanGrid, groups, in_words, power_law, rounded
from samplescope.experiments.summary import Z95
from samplescope.experiments.text import as_text

Y_LABEL = "Samples needed"
MAX_TICKS = 12
MAX_MAPS = 12


def needed_chart(grid: PlanGrid, x: str) -> Chart:
    """Draw n against a setting or a size, each curve with its fitted power law."""
    marks: list[Mark] = []
    for (fixed, curve), color, marker in zip(grid.curves(x), cycle(SERIES), cycle(MARKERS)):
        reached, label = curve.dropna(subset="n"), in_words(fixed)
        xs = reached[x].to_numpy(float)
        n, low, high = (reached[name].to_numpy(float) for name in ("n", "low", "high"))
        if law := power_law(curve, x):
            exponent = f"exponent {law.exponent:.2f} ± {Z95 * law.exponent_se:.2f}"
            label = ": ".join(filter(None, [label, exponent.replace("-", "−")]))
            marks.append(Line(xs, law.constant * xs**law.exponent, color, label, 0.7, width=1.5))
        gaps = np.full(len(xs), np.nan)
        bars = np.column_stack([xs, xs, gaps]).ravel(), np.column_stack([low, high, gaps]).ravel()
        hover = [_hover(grid, line) for line in reached.to_dict("records")]
        marks += [
            Line(*bars, color),
            Dots(xs, n, color, label or "Simulated", marker=marker, hover=hover),
        ]
    table = grid.summary()
    heights = [table[name].astype(float) for name in ("low", "high")]
    return Chart(_x_axis(grid, x), axis_over(Y_LABEL, heights, True, 0.08), marks, table=table)


def heat_maps(grid: PlanGrid, x: str | None = None, y: str | None = None) -> list[Chart]:
    """Draw n over two settings: one map for each combination of any others."""
    varied = grid.setup.varied
    x = x or next((name for name in varied if name != y), None)
    y = y or next((name for name in varied if name != x), None)
    if x is None or y is None or x == y or not {x, y} <= set(varied):
        raise SettingError(
            f"A heat map needs two varied settings; this grid varies {', '.join(varied) or 'none'}."
        )
    table = grid.summary()
    log_n = np.log(table["n"].astype(float))
    shade = 0.08 + 0.62 * (log_n - log_n.min()) / max(log_n.max() - log_n.min(), np.log(2))
    table = table.assign(shade=shade.fillna(0))
    others = [name for name in varied if name not in (x, y)]
    return [
        _heat_map(grid, part, x, y, in_words(dict(zip(others, place, strict=True))))
        for place, part in groups(table, others)
    ]


def grid_charts(grid: PlanGrid) -> dict[str, Chart]:
    """Draw all that a grid has to show: n against a setting and against p, and heat maps."""
    grid = grid.compared
    first, size = grid.numeric()[0], next(iter(grid.setup.study.sizes))
    charts = {"needed": needed_chart(grid, first)}
    if first != size and len({getattr(point.study, size) for point in grid.setup.points}) > 1:
        charts["by size"] = needed_chart(grid, size)
    maps = heat_maps(grid)[:MAX_MAPS] if len(grid.setup.varied) > 1 else []
    return charts | {f"heat map {i}": chart for i, chart in enumerate(maps)}


def _heat_map(grid: PlanGrid, table: pd.DataFrame, x: str, y: str, title: str) -> Chart:
    axes, places = [], []
    for name in (x, y):
        values = list(dict.fromkeys(point.at[name] for point in grid.setup.points))
        ticks = {float(i): as_text(value) for i, value in enumerate(values)}
        axes.append(
            Axis(setting_label(grid.setup.study, name), -0.5, len(values) - 0.5, ticks=ticks)
        )
        places.append([values.index(value) for value in table[name]])
    lines = table.to_dict("records")
    hover = [_hover(grid, line) for line in lines]
    text = [f"{rounded(line['n']):,}" if line["reached"] else "not reached" for line in lines]
    label = f"{Y_LABEL}; stronger is more"
    marks = [
        Tiles(places[0], places[1], BLUE, label, shade=table["shade"], hover=hover),
        Text(places[0], places[1], text=text),
    ]
    return Chart(axes[0], axes[1], marks, title, table.drop(columns="shade"))


def _x_axis(grid: PlanGrid, x: str) -> Axis:
    points = grid.setup.points
    values = sorted({p.at[x] if x in p.at else getattr(p.study, x) for p in points})
    axis = axis_over(setting_label(grid.setup.study, x), [values], values[0] > 0, 0.06)
    if x not in grid.setup.varied or not 1 < len(values) <= MAX_TICKS:
        return axis
    return Axis(axis.label, axis.low, axis.high, axis.log, {v: f"{v:,.10g}" for v in values})


def _hover(grid: PlanGrid, line: Mapping[Any, Any]) -> str:
    answer = "not reached"
    if line["reached"]:
        answer = f"n ≈ {line['n']:,} ({line['low']:,}–{line['high']:,})"
    if pd.notna(line.get("falls_by")):
        answer += f"; success falls to {line['falls_to']:.0%} at n = {line['falls_by']:,}"
    return f"{in_words({name: line[name] for name in grid.setup.varied})}\n{answer}".strip()
