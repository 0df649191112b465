"""Every figure at its full trial count. Also redraws the images in docs/images."""

from benchmarks.report import ROOT, table
from samplescope.charts.images import to_image
from samplescope.families.generative.charts.paper_figures import FIGURES, reproduce


def run() -> str:
    lines = []
    for name, figure in FIGURES.items():
        charts, rows = reproduce(figure, figure.trials)
        for i, chart in enumerate(charts, start=1):
            (ROOT / f"docs/images/figure_{name}_{i}.png").write_bytes(to_image(chart, "png"))
        failed = (rows["status"] != "converged").sum()
        lines.append([name, *(f"{count:,}" for count in (figure.trials, len(rows), failed))])
    return table(["Figure", "Trials a point", "Trials", "Of them failed"], lines)
