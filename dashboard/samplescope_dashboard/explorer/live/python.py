"""The Python that reproduces live curves and figures."""

from collections.abc import Iterable, Sequence
from typing import Any

from samplescope.charts.figure import Figure
from samplescope.planning.code import call, construct, imports
from samplescope_dashboard.explorer.live.curve import LiveCurve

PANDAS = "import pandas as pd\n"
UNFINISHED = "# The run had not ended. These are the trials that it had at each point."


def _plain(x: float) -> float:
    return int(x) if x % 1 == 0 else x


def sweep_code(study: str, x: str, xs: Iterable[float], n: int, **keywords: Any) -> str:
    """Return the call that runs one curve."""
    return call("ss.sweep", study, **{"n": n, x: list(map(_plain, xs))}, **keywords)


def gather_code(
    study: str, live_curve: LiveCurve, x: str, n: int, label: str, **keywords: Any
) -> str:
    """Return code that adds a live curve's rows to `tables`, however far it had got."""
    rows = f"tables.append(result.rows{label})"
    if live_curve.complete:
        sweep = sweep_code(study, x, live_curve.rows, n, trials=live_curve.trials, **keywords)
        return f"result = {sweep}\n{rows}"
    counts = {_plain(at): len(some) for at, some in live_curve.rows.items()}
    place = ["n=x"] if x == "n" else [f"n={n}", f"{x}=[x]"]
    sweep = call("ss.sweep", study, *place, "trials=trials", **keywords).replace("\n", "\n    ")
    return f"{UNFINISHED}\nfor x, trials in {counts}.items():\n    result = {sweep}\n    {rows}"


def joined_code(live_curves: Iterable[LiveCurve]) -> str:
    """Return code that makes `rows` of `tables`."""
    some = any(live_curve.rows for live_curve in live_curves)
    return "rows = pd.concat(tables, ignore_index=True)" if some else "rows = pd.DataFrame()"


def figures_python(drawn: Sequence[tuple[Figure, Sequence[LiveCurve]]], seed: int) -> str:
    """Return code whose `rows` are those behind some figures, given each series' curve."""
    studies = (series.study for figure, _ in drawn for series in figure.series)
    lines = [PANDAS, imports(studies), "tables = []"]
    for figure, live_curves in drawn:
        keywords = {"seed": seed, "metrics": sorted(set(figure.metrics))}
        for series, live_curve in zip(figure.series, live_curves, strict=False):
            label = f".assign(series={series.label!r})"
            lines += [
                f"\nstudy = {construct(series.study)}",
                gather_code("study", live_curve, figure.x, series.n, label, **keywords),
            ]
    joined = joined_code(live for _, live_curves in drawn for live in live_curves)
    return "\n".join([*lines, "", joined, ""])
