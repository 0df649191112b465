"""What a page holds at this moment, as files."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from samplescope.charts.spec import Chart
from samplescope_dashboard.sharing import files
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.latest import download
from samplescope_dashboard.ui.screen import Screen

HINT = (
    "Each file holds the page as it stands. SVG and PNG are of its first plot; "
    "every plot has its own below it."
)
NAMES = {
    "SVG": "plot.svg",
    "PNG": "plot.png",
    "Summary CSV": "summary.csv",
    "Trials CSV": "trials.csv",
    "HTML page": "page.html",
    "Python": "view.py",
}


def export_bar(screen: Screen) -> Bar:
    """Return a button for each kind of file."""

    def export(name: str) -> None:
        charts = [view.chart for view in screen.charts if view.current and view.chart.marks]
        if charts:
            download(screen, f"samplescope_{name}", _maker(name, charts, screen))
            bar.markup = html.tag("p", HINT, "hint")
        else:
            bar.markup = html.tag("p", "There is no plot to export yet.", "hint notice")

    buttons = (Button(label, partial(export, name)) for label, name in NAMES.items())
    bar = Bar(*buttons, markup=html.tag("p", HINT, "hint"))
    return bar


def _maker(name: str, charts: list[Chart], screen: Screen) -> Callable[[], bytes]:
    """Take a snapshot, and return the call with which a worker makes the file from it."""
    sources = [source for source in screen.sources if source.started]
    python = "\n\n".join(filter(None, (source.python() for source in sources)))
    match name.split("."):
        case ["plot", kind]:
            return partial(files.image_bytes, charts[0], kind)
        case ["summary", _]:
            return partial(
                files.summary_bytes, [c for c in charts if "trials" in c.table] or charts
            )
        case ["trials", _]:
            return partial(files.csv_bytes, pd.concat([pd.DataFrame(), *(s.rows for s in sources)]))
        case ["page", _]:
            sentences = [text for source in sources for text in source.sentences if text]
            return partial(files.html_bytes, sentences, charts, python)
    return python.encode
