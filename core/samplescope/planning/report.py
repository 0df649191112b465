"""A result laid out once, for the terminal, the notebook, the page and a file."""

import functools
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jinja2
import pandas as pd

_BULLET = textwrap.TextWrapper(
    width=100, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False
)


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
        parts.append("\n".join(map(_BULLET.fill, self.notes)))
        return "\n\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        return render("report.html", report=self)


def render(template: str, **values: Any) -> str:
    """Fill in one of `templates/`. All text is escaped."""
    return str(_templates().get_template(template).render(**values))


@functools.cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader(__package__)
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    templates.filters["cell"] = cell
    return templates


def cell(value: Any) -> str:
    """Write a value for a table: numbers to four digits, and nothing for a missing one."""
    if not isinstance(value, float):
        return "" if value is pd.NA else str(value)
    if math.isnan(value):
        return ""
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.4g}"


def csv_text(table: pd.DataFrame) -> str:
    """Return a table as CSV in which no text can be taken for a spreadsheet's formula."""

    def quoted(value: Any) -> Any:
        risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if risky else value

    safe = table.copy()
    for name in table.select_dtypes(exclude="number"):
        safe[name] = table[name].map(quoted)
    return safe.rename(columns=quoted).to_csv(index=False)
