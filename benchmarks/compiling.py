"""What the kernels cost a new process: compiling them once, and loading them ever after."""

import os
import subprocess
import sys
import tempfile

import numpy as np

from benchmarks.report import duration, table

LOADS = 5
SCRIPT = """
import time
from samplescope.warm_up import warm_up
for everything in False, True:
    start = time.process_time()
    warm_up(everything)
    print(time.process_time() - start)
"""


def warm_up_seconds(cache: str) -> list[float]:
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment, text=True)
    return [float(word) for word in printed.split()]


def run() -> str:
    with tempfile.TemporaryDirectory() as cache:
        cold = warm_up_seconds(cache)
        warm = np.median([warm_up_seconds(cache) for _ in range(LOADS)], axis=0)
    names = "The default study's, with the import of numba", "All the others"
    rows = [[name, *map(duration, times)] for name, *times in zip(names, cold, warm, strict=True)]
    return table(["Kernels", "Compiled", "Loaded from the cache"], rows)
