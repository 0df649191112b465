"""What a page holds at this moment, as files."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd

from samplescope.charts.images import to_image
from samplescope.charts.marks import Chart
from samplescope_dashboard.sharing import files
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.bar import Bar, Button
from samplescope_dashboard.ui.latest import download
from samplescope_dashboard.ui.screen import Screen

HINT = (
    "Each file holds the page as it stands, and says so if its run has not ended. SVG and PNG are "
    "of the first plot; every plot has its own below it. The CSV files and the Python hold the "
    "simulated curves, pinned ones included, and the Summary CSV holds the n needed. They leave "
    "out theory, the grey curve from before your last change, the single trial, and the trials of "
    "the headline's search. The HTML page has every plot."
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
        if _charts(screen):
            download(screen, f"samplescope_{name}", file_maker(name, screen))
            bar.markup = html.tag("p", HINT, "hint")
        else:
            bar.markup = html.tag("p", "There is no plot to export yet.", "hint notice")

    buttons = (Button(label, partial(export, name)) for label, name in NAMES.items())
    bar = Bar(*buttons, markup=html.tag("p", HINT, "hint"))
    return bar


def file_maker(name: str, screen: Screen) -> Callable[[], bytes]:
    """Take a snapshot, and return the call with which a worker makes the named file from it."""
    charts, sources = _charts(screen), [source for source in screen.sources if source.started]
    match name.split("."):
        case ["plot", kind]:
            return partial(to_image, charts[0], kind)
        case ["summary", _]:
            simulated = [c for c in charts if {"trials", "resamples"} & set(c.table)]
            return partial(files.summary_bytes, simulated or charts)
        case ["trials", _]:
            return partial(files.csv_bytes, _trials(sources))
        case ["page", _]:
            # Each image says what its run left undone.
            said = [text for source in sources for text in source.sentences if text]
            return partial(files.html_bytes, said, charts, _python(sources))
    return _python(sources).encode


def _charts(screen: Screen) -> list[Chart]:
    return [view.exported() for view in screen.charts if view.current and view.chart.marks]


def _trials(sources: Sequence[Any]) -> pd.DataFrame:
    several = sum(bool(source.title) for source in sources) > 1
    tables = [
        files.noted(each.rows.assign(part=each.title) if several else each.rows, each.unfinished)
        for each in sources
    ]
    return pd.concat([pd.DataFrame(), *(table for table in tables if len(table))])


def _python(sources: Sequence[Any]) -> str:
    """Join the parts' programs. Each one with a title sets `rows`, so those are gathered."""
    programs = [(source.title, code) for source in sources if (code := source.python())]
    if sum(bool(title) for title, _ in programs) < 2:
        return "\n\n".join(code for _, code in programs)
    sections = (
        f"{code}parts.append(rows.assign(part={title!r}))\n" if title else code
        for title, code in programs
    )
    end = "rows = pd.concat(parts, ignore_index=True)\n"
    return "\n".join(["import pandas as pd\n\nparts = []\n", *sections, end])
