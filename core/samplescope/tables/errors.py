"""The error for tables, and short quotations for its messages."""

from collections.abc import Sequence

from samplescope.errors import FileError


class TableError(FileError):
    """A table, or one of its columns, cannot be read."""


def quoted(text: str, limit: int = 60) -> str:
    return repr(text if len(text) <= limit else text[:limit] + "…")


def listed(names: Sequence[str], limit: int = 12) -> str:
    shown = ", ".join(map(quoted, names[:limit]))
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"
