"""How often a plan's interval holds the right n, on curves that are known at every n."""

from functools import partial

from benchmarks import release
from benchmarks.known_curves import CURVES, measure, true_n
from benchmarks.report import table

BEFORE = "7c078a3"
RUNS = 400


def run() -> str:
    rows = []
    with release.unpacked(BEFORE) as folder, release.worker(folder) as old:
        for name, curve in CURVES.items():
            covered, n, trials = measure(name, RUNS)
            ratio = trials / old(partial(measure, name, RUNS))[1][2] if curve.is_ordinary else None
            cells = [f"{true_n(name):,}", f"{n:,.0f}", f"{covered:.0%}", f"{trials:,.0f}"]
            rows.append([name, *cells, f"{ratio:.2f}×" if ratio else ""])
    header = ["Curve", "True n", "Median answer", "Covered", "Trials", f"Against {BEFORE}"]
    return table(header, rows)
