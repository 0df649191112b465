"""A million rows by 20 columns: reading them beside pandas, and `samplescope fit` in all."""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.report import duration, ratio_table, seconds
from benchmarks.scalar_fit import draw
from samplescope.numerics.censored.scalar_fit import fit_scalar
from samplescope.tables import read_table


def read_numbers(path: Path) -> None:
    found = read_table(path)
    for name in found.columns:
        found.numbers(name)


def fit_in_a_new_process(path: Path) -> tuple[list[float], float, int]:
    """Return the coefficients, the seconds and the peak bytes."""
    command = [Path(sys.executable).parent / "samplescope", "fit", path, "--response=y", "--json"]
    peak, start = 0, time.perf_counter()
    with path.with_suffix(".json").open("w+") as output:
        process = psutil.Popen(command, stdout=output)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        elapsed = time.perf_counter() - start
        output.seek(0)
        return list(json.load(output)["coefficients"]["y"].values()), elapsed, peak


def run() -> str:
    x, y = (np.round(values, 6) for values in draw(1_000_000, 19))
    with tempfile.TemporaryDirectory() as folder:
        path, names = Path(folder) / "large.csv", ["y", *(f"x{i}" for i in range(19))]
        np.savetxt(path, np.column_stack([y, x]), "%.6f", ",", header=",".join(names), comments="")
        size = path.stat().st_size
        ours, theirs = seconds(lambda: read_numbers(path), lambda: pd.read_csv(path))
        found, elapsed, peak = fit_in_a_new_process(path)
    expected = fit_scalar(np.column_stack([np.ones(len(y)), x]), y).weights
    np.testing.assert_allclose(found, expected, atol=1e-6)
    reading = ratio_table([("Reading every column", ours, "`pandas.read_csv`", theirs)])
    return (
        f"{reading}\n\nOn this file of {size / 1e6:.0f} MB, `samplescope fit` takes "
        f"{duration(elapsed)} in all, and at most {peak / 1e6:.0f} MB."
    )
