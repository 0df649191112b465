"""The files that a page exports."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from html import escape

import pandas as pd

from samplescope.charts.images import to_image
from samplescope.charts.marks import Chart
from samplescope.results.report import Report, html_table, inert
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
    return inert(table).to_csv(index=False).encode("utf-8-sig")


def summary_bytes(charts: Sequence[Chart]) -> bytes:
    """Return the numbers behind the charts as one CSV file."""
    tables = [
        noted(chart.table, chart.unfinished).assign(
            chart=", ".join(filter(None, [chart.title, chart.y.label]))
        )
        for chart in charts
    ]
    return csv_bytes(pd.concat(tables, ignore_index=True) if tables else pd.DataFrame())


def html_bytes(sentences: Sequence[str | Report], charts: Sequence[Chart], python: str) -> bytes:
    """Return one page that needs no server, no network and no script."""
    parts = [
        f"<p>{escape(each)}</p>" if isinstance(each, str) else each._repr_html_()
        for each in sentences
    ]
    for chart in charts:
        image = to_image(chart, "svg").decode()
        parts.append(f"<figure>{image[image.index('<svg') :]}</figure>")
        parts.append(f"<details><summary>The numbers</summary>{html_table(chart.table)}</details>")
    if python:
        parts.append(f"<h2>To reproduce it</h2><pre>{escape(python)}</pre>")
    style = (
        "body { font: 16px/1.5 sans-serif; max-width: 48em; margin: 2em auto; padding: 0 1em }"
        "svg { max-width: 100%; height: auto } figure { margin: 2em 0 0 }"
        "td, th { padding: 0 .5em; text-align: right } pre, .scroll { overflow: auto }"
    )
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>SampleScope</title>'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<style>{style}</style><h1>SampleScope</h1>{''.join(parts)}</html>"
    ).encode()
