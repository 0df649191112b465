"""What a new process costs: the import, the command's help, and the kernels."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile

from benchmarks.report import duration, ratio_table

RUNS = 9
YARDSTICK = "import numpy, pandas, scipy.special"
COMMAND = "from samplescope.cli import main; main"
STARTS = {
    "`import samplescope`": "import samplescope",
    "`samplescope plan --help`": f"{COMMAND}(['plan', '--help'])",
    "The import and the first use of a name": "import samplescope; samplescope.plan",
}
WARM_UP = "from samplescope.warm_up import warm_up; warm_up({})"


def processor_seconds(code: str, **environment: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-c", code]
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def run() -> str:
    turns = [list(map(processor_seconds, [YARDSTICK, *STARTS.values()])) for _ in range(RUNS)]
    yardstick, *times = map(statistics.median, zip(*turns, strict=True))
    against = "Importing NumPy, SciPy and pandas"
    rows = [(name, time, against, yardstick) for name, time in zip(STARTS, times, strict=True)]
    with tempfile.TemporaryDirectory() as cache:
        usual, others, loading = (
            duration(processor_seconds(WARM_UP.format(everything), NUMBA_CACHE_DIR=cache))
            for everything in (False, True, True)
        )
    return (
        f"{ratio_table(rows)}\n\nCompiling takes {usual} for the default study, and {others} for "
        f"all the rest. Ever after, the import and the loading of all kernels take {loading}."
    )
