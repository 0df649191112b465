"""Turn bytes into lines of text, whatever their encoding and line ends."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

from samplescope.tables import limits
from samplescope.tables.errors import TableError

_SNIFFED_BYTES = 65_536
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_WINDOWS_FALLBACK = "samplescope-windows-1252"
# The UTF-32 mark begins with the UTF-16 one, so it comes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# A fallback for single bytes, because the first accent may come after a million plain rows.
codecs.register_error(_WINDOWS_FALLBACK, _as_windows_1252)


def read_lines(stream: IO[bytes]) -> Iterator[str]:
    """Yield each line without its line end."""
    head = stream.read(_SNIFFED_BYTES)
    stream.seek(0)
    encoding = _encoding(head)
    if _CONTROL.search(head.decode(encoding, "ignore")):
        raise _not_text()
    errors = _WINDOWS_FALLBACK if encoding == "utf-8" else "strict"
    text = io.TextIOWrapper(stream, encoding, errors)
    try:
        while line := text.readline(limits.MAX_LINE_LENGTH + 1):
            if len(line) > limits.MAX_LINE_LENGTH:
                raise TableError(
                    f"A line is longer than the limit of {limits.MAX_LINE_LENGTH:,} characters. "
                    "Save the table with one row on each line."
                )
            if "\0" in line:
                raise _not_text()
            # Files joined end to end keep their byte order marks, and DOS ends one with Ctrl-Z.
            yield line.strip("\n\ufeff\x1a")
    except UnicodeError as error:
        raise TableError(
            f"The file starts as {encoding} text but is damaged. Save it again as CSV in UTF-8."
        ) from error


def _encoding(head: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def _not_text() -> TableError:
    return TableError("The file holds binary data, not a table. Save it as CSV, TSV or xlsx.")
