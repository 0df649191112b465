"""A result laid out once, for the terminal, the notebook and the page."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import pandas as pd


@dataclass(frozen=True, repr=False)
class Report:
    """A title, some lines of facts, named tables and notes. All of it is plain text."""

    title: str
    facts: Sequence[str]
    tables: Sequence[tuple[str, pd.DataFrame]]
    notes: Sequence[str]

    def __repr__(self) -> str:
        parts = ["\n".join([self.title, *self.facts])]
        parts += [
            f"{name}\n{table.map(cell).to_string(index=False)}" for name, table in self.tables
        ]
        parts += [
            "\n".join(
                textwrap.fill(
                    n, 100, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False
                )
                for n in self.notes
            )
        ]
        return "\n\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        tables = "".join(
            f"<h3>{escape(name)}</h3>{html_table(table)}" for name, table in self.tables
        )
        lines = "".join(map(_paragraph, filter(None, [*self.facts, *self.notes])))
        body = f"<h2>{escape(self.title)}</h2>{lines}{tables}"
        return f'<div class="report tex2jax_ignore mathjax_ignore">{body}</div>'


def _paragraph(text: str) -> str:
    style = ' class="notice"' if text.startswith("Warning:") else ""
    return f"<p{style}>{escape(text)}</p>"


def cell(value: Any) -> str:
    """Write a value for a table: numbers to four digits, and nothing for a missing one."""
    if not isinstance(value, float):
        return "" if value is pd.NA else str(value)
    if math.isnan(value):
        return ""
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.4g}"


def inert(table: pd.DataFrame) -> pd.DataFrame:
    """Return a table in which no text can be taken for a spreadsheet's formula."""

    def quoted(value: Any) -> Any:
        risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if risky else value

    safe = table.copy()
    for name in table.select_dtypes(exclude="number"):
        safe[name] = table[name].map(quoted)
    return safe.rename(columns=quoted)


def html_table(table: pd.DataFrame, most_rows: int = 600) -> str:
    """Return a table that scrolls, with all its text escaped."""
    head = "".join(f'<th scope="col">{escape(str(name))}</th>' for name in table.columns)
    rows = (
        "".join(f"<td>{escape(cell(value))}</td>" for value in row)
        for row in table.head(most_rows).itertuples(index=False)
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    more = f"<p>The first {most_rows} of {len(table):,} rows.</p>" if len(table) > most_rows else ""
    return f'<div class="scroll" tabindex="0"><table><tr>{head}</tr>{body}</table></div>{more}'
