"""Pictures of one simulated study."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from samplescope.arrays import Array
from samplescope.charts.curves import series_style
from samplescope.charts.marks import GREY, Area, Axis, Chart, Dots, Line, Mark, axis_over
from samplescope.families.designs.shared.moments import Moments, square_root

ARMS = ("Control", "Treated")
MOST_DOTS = 400


def units_of(data: Moments, rng: Generator) -> list[Array]:
    """Draw each group's normal units, given the first trial's sums. Of many, some are shown."""
    groups = []
    for size, mean, scatter in zip(*(part[0] for part in data), strict=True):
        shown = int(min(size, MOST_DOTS // data.size.shape[1]))
        noise = rng.standard_normal((shown, len(mean)))
        if shown > 1:
            left, _, right = np.linalg.svd(noise - noise.mean(0), full_matrices=False)
            noise = left @ right * np.sqrt((shown - 1) / (size - 1))
        groups.append(mean + noise @ square_root(scatter).T)
    return groups


def dots(
    groups: Sequence[Array],
    names: Sequence[str],
    label: str,
    rng: Generator,
    means: ArrayLike | None = None,
) -> Chart:
    """Draw a dot for each unit, and a bar at each group's mean."""
    marks: list[Mark] = []
    levels = [np.mean(each) for each in groups] if means is None else np.ravel(means)
    shown = [values[: MOST_DOTS // len(groups)] for values in groups]
    for i, (values, mean) in enumerate(zip(shown, levels, strict=True)):
        color, places = series_style(i)[0], i + rng.uniform(-0.25, 0.25, len(values))
        marks.append(Dots(places, values, color, alpha=0.5, size=5))
        marks.append(Line([i - 0.38, i + 0.38], [mean, mean], color, width=4))
    return Chart(_categories(names), axis_over(label, shown), marks)


def normal_dots(data: Moments, names: Sequence[str], label: str, rng: Generator) -> Chart:
    """Draw the first variable of some normal units."""
    units = [each[:, 0] for each in units_of(data, rng)]
    return dots(units, names, label, rng, data.mean[0, :, 0])


def bars(
    heights: ArrayLike, names: Sequence[str], label: str, series: Sequence[str] = ("",)
) -> Chart:
    """Draw a bar for each name, or one of each series side by side."""
    table, marks = np.nan_to_num(np.atleast_2d(heights)), list[Mark]()
    width = 0.8 / len(table)
    for i, (row, name) in enumerate(zip(table, series, strict=True)):
        for j, height in enumerate(row):
            left, color = j - 0.4 + i * width, series_style(i if name else j)[0]
            sides = left + width * np.array([0.04, 0.04, 0.96, 0.96])
            marks.append(Area(sides, [0, height, height, 0], color, name, 0.85))
    return Chart(_categories(names), Axis(label, 0, 1.1 * table.max() or 1), marks)


def lines(x: Axis, y: Axis, curves: Sequence[tuple[Array, Array]], names: Sequence[str]) -> Chart:
    """Draw each group's curve."""
    named = enumerate(zip(curves, names, strict=True))
    return Chart(x, y, [Line(*xy, series_style(i)[0], name, width=3) for i, (xy, name) in named])


def profiles(times: Array, means: Array, label: str, names: Sequence[str]) -> Chart:
    """Draw each group's mean at each visit."""
    ticks = {float(time): f"{time:g}" for time in times} if len(times) <= 8 else None
    x = axis_over(label, [times], pad=0.08)
    curves = [(times, row) for row in means]
    chart = lines(
        Axis(label, x.low, x.high, ticks=ticks), axis_over("Mean", [means], pad=0.15), curves, names
    )
    points = [Dots(times, row, series_style(i)[0]) for i, row in enumerate(means)]
    return Chart(chart.x, chart.y, [*chart.marks, *points])


def scatter(points: Array, x_label: str, y_label: str) -> Chart:
    """Draw pairs of values, and the least-squares line through them."""
    x, y = points.T
    marks: list[Mark] = [Dots(x, y, alpha=0.5, size=5)]
    if len(x) > 2 and np.ptp(x):
        ends = np.array([x.min(), x.max()])
        marks.append(Line(ends, np.polyval(np.polyfit(x, y, 1), ends), GREY, width=3))
    return Chart(axis_over(x_label, [x]), axis_over(y_label, [y]), marks)


def _categories(names: Sequence[str]) -> Axis:
    return Axis("", -0.6, len(names) - 0.4, ticks=dict(enumerate(names)))
