"""What a worker makes of an uploaded sweep or plan."""

from collections.abc import Mapping, Sequence

from samplescope.charts.marks import Chart
from samplescope.results.grid_charts import grid_charts, grid_warnings
from samplescope.results.opening import from_bytes
from samplescope.results.plan_grid import PlanGrid
from samplescope.results.sweep_chart import sweep_chart
from samplescope.settings.base import Option
from samplescope_dashboard.sharing.files import Exported

Opened = tuple[Exported, Mapping[str, Chart]]


def open_saved(name: str, data: bytes, options: Sequence[type[Option]]) -> Opened:
    """Read and draw a file. `options` is unused, but brings the plug-ins' classes to the worker."""
    result = from_bytes(data, name)
    whole = result.compared if isinstance(result, PlanGrid) else result
    setup, rows = whole.setup, whole.rows
    versions = ", ".join(f"{k} {v}" for k, v in result.runs[-1]["libraries"].items())
    sentences = [f"{setup.study!r}, seed {setup.seed}: {len(rows):,} rows, from {versions}."]
    if isinstance(result, PlanGrid):
        goals = dict.fromkeys(target.goal for target in setup.targets)
        several = f": {'; '.join(goals)}" if len(goals) > 1 else ""
        sentences += [f"{result.title}{several}.", *grid_warnings(result)]
        charts = grid_charts(result)
    else:
        charts = {metric: sweep_chart(result, metric) for metric in setup.metrics}
    part = "result" if whole is result else "result.compared"
    code = f"import samplescope as ss\n\nresult = ss.load({name!r})\nrows = {part}.rows\n"
    left = whole.unfinished
    return Exported([*sentences, left], rows, code, started=True, unfinished=left), charts
