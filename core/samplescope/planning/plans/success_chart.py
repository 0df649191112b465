"""The chart of one plan: how often trials succeeded at each n that its search tried."""

from collections.abc import Sequence

import pandas as pd

from samplescope.charts.axes import n_label
from samplescope.charts.curves import error_bars, series_style
from samplescope.charts.marks import GREY, VERMILION, Axis, Chart, Dots, Line, Mark, axis_over
from samplescope.engine.summary import share_interval
from samplescope.engine.target import Target
from samplescope.engine.unit import Unit
from samplescope.errors import SettingError
from samplescope.planning.rows import records


def success_chart(
    rows: Sequence[pd.DataFrame], answers: pd.DataFrame, target: Target, unit: Unit
) -> Chart:
    """Draw some searches' shares of success, and their answers on the line of the success rate.

    `answers` has a line for each search, as `Plan.to_row` gives it, with a `label` for the legend.
    """
    if any(each.empty for each in rows):
        raise SettingError("This plan holds no trials to draw. Plot one that ss.plan returned.")
    tables, rate = [_shares(each, target) for each in rows], target.success_rate
    x = axis_over(n_label(unit), [table["n"] for table in tables], log=True, name="n")
    target_line = Line([x.low, x.high], [rate] * 2, GREY, f"Target: {rate:.3g}", dash="dashed")
    marks: list[Mark] = [target_line]
    found: list[Mark] = []
    lines = answers.to_dict("records")
    for i, (table, line) in enumerate(zip(tables, lines, strict=False)):
        color, marker = series_style(i)
        whose = f" ({line['label']})" if line["label"] else ""
        hover = [f"n = {r.n:,}: {r.success:.1%} of {r.trials:,} trials" for r in table.itertuples()]
        label = f"Simulated, with its 95% interval{whose}"
        marks += [
            error_bars(table["n"], table["low"], table["high"], color),
            Dots(table["n"], table["success"], color, label, marker=marker, hover=hover),
        ]
        if line["reached"]:
            relation = "=" if line.get("exact") else "≈"
            label = f"The answer{whose}: n {relation} {unit.rounded(line['n']):,}"
            paint = color if whose else VERMILION
            found += [
                Line([line["low"], line["high"]], [rate] * 2, paint, width=4),
                Dots([line["n"]], [rate], paint, label, 1, "diamond", 16, [label]),
            ]
        if whose:
            table["estimator"] = line["label"]
    label = "Power" if target.is_power else f"Share of trials with {target.description}"
    y = Axis(label, -0.04, 1.04, name="success")
    return Chart(x, y, marks + found, table=pd.concat(tables))


def _shares(trials: pd.DataFrame, target: Target) -> pd.DataFrame:
    lines = []
    for n, rows in trials.groupby("n"):
        successes = target.successes(records(rows[[target.metric]]))
        interval = share_interval(successes, len(rows))
        lines.append((n, len(rows), successes / len(rows), *interval))
    return pd.DataFrame(lines, columns=["n", "trials", "success", "low", "high"])
