"""Charts of the n needed over a grid of settings."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from samplescope.charts.axes import setting_label
from samplescope.charts.curves import error_bars, series_style
from samplescope.charts.marks import BLUE, Axis, Chart, Dots, Line, Mark, Text, Tiles, axis_over
from samplescope.engine.storage.setup import Setup
from samplescope.engine.summary import Z95
from samplescope.errors import SettingError
from samplescope.planning.plans.grid_table import CONFIDENCE, GridTable, numeric, power_law
from samplescope.planning.rows import groups
from samplescope.settings.text import as_text
from samplescope.settings.words import about, percent

Y_LABEL = "Samples needed"
MAX_TICKS = 12


def _by_place(grid: GridTable) -> Chart:
    table, places = grid.lines, [grid.label(point.at) for point in grid.setup.points]
    at = list(table.index)
    n, low, high = (table[name].astype(float) for name in ("n", "low", "high"))
    hover = [_hover(grid, line) for line in table.to_dict("records")]
    ticks = {float(i): place for i, place in enumerate(places)}
    marks = [error_bars(at, low, high, BLUE), Dots(at, n, BLUE, "Simulated", hover=hover)]
    y = axis_over(Y_LABEL, [low, high], True, 0.08, "n")
    return Chart(Axis("", -0.5, len(places) - 0.5, ticks=ticks), y, marks, table=table)


def needed_chart(grid: GridTable, x: str | None) -> Chart:
    """Draw n against x or the first varied number, each curve with its fitted power law."""
    if not (x := x or next(iter(numeric(grid.setup)), None)):
        return _by_place(grid)
    marks: list[Mark] = []
    for i, (fixed, curve) in enumerate(grid.curves(x)):
        color, marker = series_style(i)
        reached, label = curve.dropna(subset="n"), grid.label(fixed)
        if reached.empty:
            reason = "not reached" if len(curve) else "no search has ended"
            label = f"{label}: {reason}" if label else reason
        xs = reached[x].to_numpy(float)
        n, low, high = (reached[name].to_numpy(float) for name in ("n", "low", "high"))
        if x == CONFIDENCE:
            xs = -np.log1p(-xs)
            marks.append(Line(xs, n, color, label, 0.7, width=1.5))
        elif law := power_law(curve, x):
            exponent = f"exponent {law.exponent:.2f} ± {Z95 * law.exponent_se:.2f}"
            exponent += "" if law.straight else " (not a line)"
            label = ": ".join(filter(None, [label, exponent.replace("-", "−")]))
            marks.append(Line(xs, law.constant * xs**law.exponent, color, label, 0.7, width=1.5))
        hover = [_hover(grid, line) for line in reached.to_dict("records")]
        marks += [
            error_bars(xs, low, high, color),
            Dots(xs, n, color, label or "Simulated", marker=marker, hover=hover),
        ]
    table = grid.lines
    heights = [table[name].astype(float) for name in ("low", "high")]
    # Against log(1/δ), it is on an even axis that the theorems' growth is a straight line.
    y = axis_over(Y_LABEL, [*heights, 0], x != CONFIDENCE, 0.08, "n")
    missed, points = (~table["reached"].astype(bool)).sum(), len(grid.setup.points)
    title = f"Not reached, and not drawn: {missed} of {points} points" if missed else ""
    drawn = dict.fromkeys([*grid.setup.varied, x, "n", "low", "high"])
    return Chart(_x_axis(grid, x), y, marks, title, table[list(drawn)])


def heat_maps(grid: GridTable, x: str | None = None, y: str | None = None) -> list[Chart]:
    """Draw n over two settings: one map for each combination of any others."""
    varied = grid.setup.varied
    x = x or next((name for name in varied if name != y), None)
    y = y or next((name for name in varied if name != x), None)
    if x is None or y is None or x == y or not {x, y} <= set(varied):
        raise SettingError(
            f"A heat map needs two varied settings; this grid varies {', '.join(varied) or 'none'}."
        )
    table = grid.lines
    log_n = np.log(table["n"].astype(float))
    shade = 0.08 + 0.62 * (log_n - log_n.min()) / max(log_n.max() - log_n.min(), np.log(2))
    table = table.assign(shade=shade.fillna(0))
    others = [name for name in varied if name not in (x, y)]
    return [
        _heat_map(grid, part, x, y, grid.label(dict(zip(others, place, strict=True))))
        for place, part in groups(table, others)
    ]


def usual_axes(setup: Setup, x: str | None) -> list[str]:
    """Return what a page draws n against: a setting, and the model's size if that moves."""
    sizes = list(setup.study.sizes)[:1]
    moving = [size for size in sizes if len({getattr(p.study, size) for p in setup.points}) > 1]
    first = [x] if x else numeric(setup)[:1]
    return first if first == [CONFIDENCE] else list(dict.fromkeys([*first, *moving]))


def with_exponents(grid: GridTable, axes: Sequence[str]) -> pd.DataFrame:
    """Return the grid's lines, each with whose n it is and with its curves' exponents."""
    table, setup = grid.lines.copy(), grid.setup
    table["estimator"] = [setup.points[i].study.estimators[0].key for i in table.index]
    table["target"] = [setup.targets[i].goal for i in table.index]
    for x in axes:
        laws = {
            line: {f"{name}_in_{x}": value for name, value in vars(law).items()}
            for _, curve in grid.curves(x)
            if (law := power_law(curve, x))
            for line in curve.index
        }
        table = table.join(pd.DataFrame.from_dict(laws, orient="index"))
    return table


def _heat_map(grid: GridTable, table: pd.DataFrame, x: str, y: str, title: str) -> Chart:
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
    text = [about(line["n"]) if line["reached"] else "not reached" for line in lines]
    label = f"{Y_LABEL}; stronger is more"
    marks = [
        Tiles(places[0], places[1], BLUE, label, shade=table["shade"], hover=hover),
        Text(places[0], places[1], text=text),
    ]
    return Chart(axes[0], axes[1], marks, title, table[[*grid.setup.varied, "n", "low", "high"]])


def _x_axis(grid: GridTable, x: str) -> Axis:
    points = grid.setup.points
    values = sorted({p.at[x] if x in p.at else getattr(p.study, x) for p in points})
    if x == CONFIDENCE:
        ticks = {-math.log1p(-rate): percent(rate) for rate in values}
        label = "Confidence 1 − δ, spaced as log(1/δ)"
        return replace(axis_over(label, [list(ticks)], pad=0.06, name="log(1/δ)"), ticks=ticks)
    axis = axis_over(setting_label(grid.setup.study, x), [values], values[0] > 0, 0.06, x)
    if x not in grid.setup.varied or not 1 < len(values) <= MAX_TICKS:
        return axis
    return replace(axis, ticks={v: f"{v:,.10g}" for v in values})


def _hover(grid: GridTable, line: Mapping[Any, Any]) -> str:
    answer = "not reached"
    if line["reached"]:
        answer = f"n ≈ {line['n']:,} ({line['low']:,}–{line['high']:,})"
    if pd.notna(line.get("falls_by")):
        answer += f"; success falls to {line['falls_to']:.0%} at n = {line['falls_by']:,}"
    return f"{grid.label({name: line[name] for name in grid.setup.varied})}\n{answer}".strip()
