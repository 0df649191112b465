"""Every figure at its full trial count. Also redraws the images in docs/images."""

import time

from benchmarks.report import ROOT, table
from samplescope.charts.images import to_image
from samplescope.families.generative.charts.paper_figures import FIGURES, reproduce


def run() -> str:
    lines = []
    for name, figure in FIGURES.items():
        start = time.perf_counter()
        charts, rows = reproduce(figure, figure.trials)
        elapsed = time.perf_counter() - start
        for i, chart in enumerate(charts, start=1):
            (ROOT / f"docs/images/figure_{name}_{i}.png").write_bytes(to_image(chart, "png"))
        asked = figure.trials * len(figure.xs) * len(figure.series)
        failed = (rows["status"] != "converged").sum()
        counts = [figure.trials, asked, rows["tv"].notna().sum(), failed]
        lines.append([name, *(f"{count:,}" for count in counts), f"{elapsed:.0f} s"])
    return table(
        ["Figure", "Trials a point", "Asked for", "Scored", "Of them failed", "Time"], lines
    )
