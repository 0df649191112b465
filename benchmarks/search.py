"""How often a plan's interval holds the right n, on curves that are known at every n."""

from benchmarks.known_curves import CURVES, measure, true_n
from benchmarks.report import table

RUNS = 400


def run() -> str:
    rows = []
    for name in CURVES:
        covered, n, trials = measure(name, RUNS)
        rows.append([name, f"{true_n(name):,}", f"{n:,.0f}", f"{covered:.0%}", f"{trials:,.0f}"])
    return table(["Curve", "True n", "Median answer", "Covered", "Trials"], rows)
