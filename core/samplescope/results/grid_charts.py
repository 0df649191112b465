"""Charts of the n needed over a grid of settings."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from samplescope.charts.axes import setting_label
from samplescope.charts.curves import error_bars
from samplescope.charts.marks import (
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
from samplescope.engine.summary import Z95
from samplescope.engine.unit import rounded
from samplescope.errors import SettingError
from samplescope.results.plan_chart import plan_chart
from samplescope.results.plan_grid import PlanGrid, groups, power_law
from samplescope.settings.text import as_text

Y_LABEL = "Samples needed"
MAX_TICKS = 12
MAX_MAPS = 12


def grid_chart(grid: PlanGrid, x: str | None = None) -> Chart:
    """Draw n against x or the first varied number. With nothing varied, draw the one plan."""
    if not (x or grid.setup.varied) and (plan := grid.plans[0]) and not plan.rows.empty:
        return plan_chart(plan)
    grid = grid.compared
    if x or grid.numeric():
        return needed_chart(grid, x or grid.numeric()[0])
    table, places = grid.summary(), [grid.label(point.at) for point in grid.setup.points]
    at = [i for i, plan in enumerate(grid.plans) if plan]
    n, low, high = (table[name].astype(float) for name in ("n", "low", "high"))
    hover = [_hover(grid, line) for line in table.to_dict("records")]
    ticks = {float(i): place for i, place in enumerate(places)}
    marks = [error_bars(at, low, high, BLUE), Dots(at, n, BLUE, "Simulated", hover=hover)]
    y = axis_over(Y_LABEL, [low, high], True, 0.08, "n")
    return Chart(Axis("", -0.5, len(places) - 0.5, ticks=ticks), y, marks, table=table)


def needed_chart(grid: PlanGrid, x: str) -> Chart:
    """Draw n against a setting or a size, each curve with its fitted power law."""
    marks: list[Mark] = []
    for (fixed, curve), color, marker in zip(grid.curves(x), cycle(SERIES), cycle(MARKERS)):
        reached, label = curve.dropna(subset="n"), grid.label(fixed)
        if reached.empty:
            label = ": ".join(
                filter(None, [label, "not reached" if len(curve) else "no search has ended"])
            )
        xs = reached[x].to_numpy(float)
        n, low, high = (reached[name].to_numpy(float) for name in ("n", "low", "high"))
        if law := power_law(curve, x):
            exponent = f"exponent {law.exponent:.2f} ± {Z95 * law.exponent_se:.2f}"
            exponent += "" if law.straight else " (not a line)"
            label = ": ".join(filter(None, [label, exponent.replace("-", "−")]))
            marks.append(Line(xs, law.constant * xs**law.exponent, color, label, 0.7, width=1.5))
        hover = [_hover(grid, line) for line in reached.to_dict("records")]
        marks += [
            error_bars(xs, low, high, color),
            Dots(xs, n, color, label or "Simulated", marker=marker, hover=hover),
        ]
    table = grid.summary()
    heights = [table[name].astype(float) for name in ("low", "high")]
    y = axis_over(Y_LABEL, heights, True, 0.08, "n")
    missed = sum(plan is not None and not plan.reached for plan in grid.plans)
    title = f"Not reached, and not drawn: {missed} of {len(grid.plans)} points" if missed else ""
    drawn = dict.fromkeys([*grid.setup.varied, x, "n", "low", "high"])
    return Chart(_x_axis(grid, x), y, marks, title, table[list(drawn)])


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
        _heat_map(grid, part, x, y, grid.label(dict(zip(others, place, strict=True))))
        for place, part in groups(table, others)
    ]


def chart_axes(grid: PlanGrid) -> list[str]:
    """Return what `grid_charts` draws n against: a setting, and the model's size if that moves."""
    sizes = list(grid.setup.study.sizes)[:1]
    moving = [s for s in sizes if len({getattr(p.study, s) for p in grid.setup.points}) > 1]
    return list(dict.fromkeys([*grid.numeric()[:1], *moving]))


def grid_charts(grid: PlanGrid) -> dict[str, Chart]:
    """Draw all that a grid has to show: n against a setting and against p, and heat maps.

    The first chart's table is `grid_table`. The others hold only what they draw.
    """
    charts, grid = {"needed": grid_chart(grid)}, grid.compared
    for size in chart_axes(grid)[1:]:
        charts["by size"] = needed_chart(grid, size)
    charts["needed"] = replace(charts["needed"], table=grid_table(grid))
    maps = heat_maps(grid)[:MAX_MAPS] if len(grid.setup.varied) > 1 else []
    return charts | {f"heat map {i}": chart for i, chart in enumerate(maps)}


def grid_table(grid: PlanGrid) -> pd.DataFrame:
    """Return a line for each search that has ended: whose n it is, and its curves' exponents."""
    table = grid.summary()
    ended = [i for i, plan in enumerate(grid.plans) if plan]
    table["estimator"] = [grid.setup.points[i].study.estimators[0].key for i in ended]
    table["target"] = [grid.setup.targets[i].goal for i in ended]
    for x in chart_axes(grid):
        laws = {
            line: {f"{name}_in_{x}": value for name, value in vars(law).items()}
            for _, curve in grid.curves(x)
            if (law := power_law(curve, x))
            for line in curve.index
        }
        table = table.join(pd.DataFrame.from_dict(laws, orient="index"))
    return table


def grid_warnings(grid: PlanGrid) -> list[str]:
    """Return what must be said beside `grid_charts`, since they do not show it."""
    whole = grid.compared
    return [*grid.findings(), *(bend for x in chart_axes(whole) for bend in whole.bends(x))]


def _heat_map(grid: PlanGrid, table: pd.DataFrame, x: str, y: str, title: str) -> Chart:
    axes, places = [], []
    for name in (x, y):
        values = list(dict.fromkeys(point.at[name] for point in grid.setup.points))
        titles = grid.estimator_titles if name == "estimator" else {}
        ticks = {float(i): titles.get(value) or as_text(value) for i, value in enumerate(values)}
        label = setting_label(grid.setup.study, name)
        axes.append(Axis(label, -0.5, len(values) - 0.5, ticks=ticks, name=name))
        places.append([values.index(value) for value in table[name]])
    lines = table.to_dict("records")
    hover = [_hover(grid, line) for line in lines]
    text = [f"{rounded(line['n']):,}" if line["reached"] else "not reached" for line in lines]
    label = f"{Y_LABEL}; stronger is more"
    marks = [
        Tiles(places[0], places[1], BLUE, label, shade=table["shade"], hover=hover),
        Text(places[0], places[1], text=text),
    ]
    return Chart(axes[0], axes[1], marks, title, table[[*grid.setup.varied, "n", "low", "high"]])


def _x_axis(grid: PlanGrid, x: str) -> Axis:
    points = grid.setup.points
    values = sorted({p.at[x] if x in p.at else getattr(p.study, x) for p in points})
    axis = axis_over(setting_label(grid.setup.study, x), [values], values[0] > 0, 0.06, x)
    if x not in grid.setup.varied or not 1 < len(values) <= MAX_TICKS:
        return axis
    return replace(axis, ticks={v: f"{v:,.10g}" for v in values})


def _hover(grid: PlanGrid, line: Mapping[Any, Any]) -> str:
    answer = "not reached"
    if line["reached"]:
        answer = f"n ≈ {line['n']:,} ({line['low']:,}–{line['high']:,})"
    if pd.notna(line.get("falls_by")):
        answer += f"; success falls to {line['falls_to']:.0%} at n = {line['falls_by']:,}"
    return f"{grid.label({name: line[name] for name in grid.setup.varied})}\n{answer}".strip()
