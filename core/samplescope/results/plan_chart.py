"""The chart of one plan: how often trials succeeded at each n that its search tried."""

from itertools import cycle

import pandas as pd

from samplescope.charts.axes import n_label
from samplescope.charts.curves import error_bars
from samplescope.charts.marks import (
    GREY,
    MARKERS,
    SERIES,
    VERMILION,
    Axis,
    Chart,
    Dots,
    Line,
    Mark,
    axis_over,
)
from samplescope.engine.summary import share_interval
from samplescope.engine.unit import rounded
from samplescope.errors import SettingError
from samplescope.results.plan import Plan
from samplescope.results.sweep_result import records


def plan_chart(plan: Plan) -> Chart:
    """Draw each estimator's shares of success, and its answer on the line of the success rate."""
    if plan.rows.empty:
        raise SettingError("This plan holds no trials to draw. Plot one that ss.plan returned.")
    plans, rate = plan.by_estimator or {"": plan}, plan.target.success_rate
    tables = {name: _shares(each) for name, each in plans.items()}
    x = axis_over(
        n_label(plan.sampling_unit), [table["n"] for table in tables.values()], log=True, name="n"
    )
    marks: list[Mark] = [
        Line([x.low, x.high], [rate] * 2, GREY, f"Target: {rate:.3g}", dash="dashed")
    ]
    answers: list[Mark] = []
    for (name, each), color, marker in zip(plans.items(), cycle(SERIES), cycle(MARKERS)):
        table, whose = tables[name], f" ({name})" if name else ""
        hover = [f"n = {r.n:,}: {r.success:.1%} of {r.trials:,} trials" for r in table.itertuples()]
        label = f"Simulated, with its 95% interval{whose}"
        marks += [
            error_bars(table["n"], table["low"], table["high"], color),
            Dots(table["n"], table["success"], color, label, marker=marker, hover=hover),
        ]
        if each.n and each.interval:
            label = f"The answer{whose}: n ≈ {rounded(each.n):,}"
            paint = color if name else VERMILION
            answers += [
                Line(each.interval, [rate] * 2, paint, width=4),
                Dots([each.n], [rate], paint, label, 1, "diamond", 16, [each.sentence]),
            ]
    y = Axis(f"Share of trials with {plan.target.description}", -0.04, 1.04, name="success")
    table = pd.concat(
        each.assign(estimator=name) if name else each for name, each in tables.items()
    )
    return Chart(x, y, marks + answers, "" if plan.by_estimator else plan.sentence, table)


def _shares(plan: Plan) -> pd.DataFrame:
    lines = []
    for n, rows in plan.rows.groupby("n"):
        successes = plan.target.successes(records(rows[[plan.target.metric]]))
        interval = share_interval(successes, len(rows))
        lines.append((n, len(rows), successes / len(rows), *interval))
    return pd.DataFrame(lines, columns=["n", "trials", "success", "low", "high"])
