"""`samplescope fit` on a million rows by 20 columns, from start to finish."""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.report import duration, table, verdict
from benchmarks.scalar_fit import draw
from samplescope.generative.scalar_fit import fit_scalar


def run() -> str:
    x, y = (np.round(values, 6) for values in draw(1_000_000, 19))
    with tempfile.TemporaryDirectory() as folder:
        path, names = Path(folder) / "large.csv", ["y", *(f"x{i}" for i in range(19))]
        np.savetxt(path, np.column_stack([y, x]), "%.6f", ",", header=",".join(names), comments="")
        size, peak, start = path.stat().st_size, 0, time.perf_counter()
        command = [
            Path(sys.executable).parent / "samplescope",
            "fit",
            path,
            "--response=y",
            "--json",
        ]
        with (Path(folder) / "fit.json").open("w+") as output:
            process = psutil.Popen(command, stdout=output)
            while process.poll() is None:
                peak = max(peak, process.memory_info().rss)
                time.sleep(0.005)
            elapsed = time.perf_counter() - start
            output.seek(0)
            found = list(json.load(output)["coefficients"]["y"].values())
    np.testing.assert_allclose(
        found, fit_scalar(np.column_stack([y * 0 + 1, x]), y).weights, atol=1e-6
    )
    row = [
        f"{size / 1e6:.0f} MB",
        duration(elapsed),
        f"{peak / 1e6:.0f} MB",
        verdict(peak < 1e9, "1 GB"),
    ]
    return table(["CSV file", "Time", "Peak memory", "Target"], [row])
