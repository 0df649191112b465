"""The error for tables, and short quotations for its messages."""

import contextlib
from collections.abc import Iterator, Sequence

from samplescope.errors import FileError


class TableError(FileError):
    """A table, or one of its columns, cannot be read."""


class OptionError(TableError):
    """A file that other reading options may open."""

    sheets: Sequence[str] = ()
    """A workbook's sheets, starting with the one that was tried."""


@contextlib.contextmanager
def damage_reported(kind: str) -> Iterator[None]:
    """Explain a library's failure to read a file. Damage can surface as nearly any exception."""
    try:
        yield
    except (TableError, KeyboardInterrupt, SystemExit):
        raise
    except MemoryError:
        raise TableError(
            f"There is not enough memory to read the {kind}. Keep only the columns and rows that "
            "you need."
        ) from None
    except BaseException as error:  # a Rust library's panic is not an Exception
        raise TableError(
            f"The {kind} is damaged, incomplete or locked by a password. Save it again, or as CSV."
        ) from error


def quoted(text: str, limit: int = 60) -> str:
    return repr(text if len(text) <= limit else text[:limit] + "…")


def listed(names: Sequence[str], limit: int = 12) -> str:
    shown = ", ".join(map(quoted, names[:limit]))
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"
