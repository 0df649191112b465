"""What a worker makes of an uploaded sweep or plan."""

from collections.abc import Mapping

from samplescope.charts.marks import Chart
from samplescope.results.grid_charts import grid_charts, grid_warnings
from samplescope.results.opening import from_bytes
from samplescope.results.plan_grid import PlanGrid
from samplescope.results.sweep_chart import sweep_chart
from samplescope.settings import registry
from samplescope_dashboard.sharing.files import Exported

Opened = tuple[Exported, Mapping[str, Chart]]


def open_saved(name: str, data: bytes, plugged_in: Mapping[tuple[str, str], type]) -> Opened:
    """Read and draw a file, in a worker that has not loaded the server's plug-ins."""
    for (kind, key), cls in plugged_in.items():
        registry.register(cls, kind, key)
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
