"""The files that a page exports."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from samplescope.charts.images import inline_svg
from samplescope.charts.marks import Chart
from samplescope.planning.report import Report, csv_text, render
from samplescope_dashboard.ui.parts import Part


@dataclass
class Exported:
    """What a part of a page that runs no trials of its own adds to the page's files."""

    sentences: Sequence[str | Report] = ()
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    code: str = ""
    started: bool = False
    """Whether it is on the page now."""

    unfinished: str = ""
    """What its run left undone, in words. Empty if nothing."""

    title: str = ""

    def draws(self, view: Part) -> bool:
        """Whether a chart is its own. It is asked only about those that no live part draws."""
        return True

    def for_export(self, chart: Chart) -> Chart:
        """Return one of its charts, saying what its run left undone."""
        return replace(chart, unfinished=self.unfinished)

    def python(self) -> str:
        """Return code that reproduces it."""
        return self.code


def noted(table: pd.DataFrame, unfinished: str) -> pd.DataFrame:
    """Say on every row that the run had not ended, if so, since a CSV file has no other place."""
    return table.assign(unfinished=unfinished) if unfinished else table


def csv_bytes(table: pd.DataFrame) -> bytes:
    """Return a CSV file in which no text can be taken for a spreadsheet formula."""
    # The byte order mark is how Excel knows to read UTF-8.
    return csv_text(table).encode("utf-8-sig")


def summary_bytes(charts: Sequence[Chart]) -> bytes:
    """Return the numbers behind the charts as one CSV file."""
    tables = []
    for chart in charts:
        name = ", ".join(filter(None, [chart.title, chart.y.label]))
        tables.append(noted(chart.table, chart.unfinished).assign(chart=name))
    return csv_bytes(pd.concat(tables, ignore_index=True) if tables else pd.DataFrame())


def html_bytes(sentences: Sequence[str | Report], charts: Sequence[Chart], python: str) -> bytes:
    """Return one page that needs no server, no network and no script."""
    drawn = [(inline_svg(chart), chart.table) for chart in charts]
    return render("export.html", said=sentences, charts=drawn, python=python).encode()
