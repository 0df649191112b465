"""What a worker makes of an uploaded sweep or plan."""

from collections.abc import Mapping

import samplescope.families  # noqa: F401  # a file names its study
from samplescope.charts.marks import Chart
from samplescope.planning.opening import from_bytes
from samplescope.planning.plans.grid import PlanGrid
from samplescope.settings import registry
from samplescope_dashboard.sharing.files import Exported

Opened = tuple[Exported, Mapping[str, Chart]]


def open_saved(name: str, data: bytes, plugged_in: Mapping[tuple[str, str], type]) -> Opened:
    """Read and draw a file, in a worker that has not loaded the server's plug-ins."""
    for (kind, key), cls in plugged_in.items():
        registry.register(cls, kind, key)
    result = from_bytes(data, name)
    setup, rows = result.setup, result.rows
    versions = ", ".join(f"{k} {v}" for k, v in result.runs[-1]["libraries"].items())
    sentences = [f"{setup.study!r}, seed {setup.seed}: {len(rows):,} rows, from {versions}."]
    if isinstance(result, PlanGrid):
        goals = dict.fromkeys(target.goal for target in setup.targets)
        several = f": {'; '.join(goals)}" if len(goals) > 1 else ""
        charts, warnings = result.overview()
        sentences += [f"{result.title}{several}.", *warnings]
    else:
        charts = {metric: result.chart(metric) for metric in setup.metrics}
    code = f"import samplescope as ss\n\nresult = ss.load({name!r})\nrows = result.rows\n"
    left = result.unfinished
    return Exported([*sentences, left], rows, code, started=True, unfinished=left), charts
