"""Open a source and tell its format by its content."""

import gzip
import io
import os
import zlib
from pathlib import Path
from typing import IO, cast

import pandas as pd

from samplescope.tables import cells, limits
from samplescope.tables.delimited import read_delimited
from samplescope.tables.errors import TableError, quoted
from samplescope.tables.frames import read_frame
from samplescope.tables.table import Table
from samplescope.tables.workbook import read_workbook

_GZIP = b"\x1f\x8b"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"PAR1\x15": "a Parquet file",
    b"\xfd7zXZ": "packed with xz",
    b"BZh91AY": "packed with bzip2",
    b"\x28\xb5\x2f\xfd": "packed with zstd",
    _GZIP: "packed with gzip twice",
}


def read_table(
    source: str | os.PathLike[str] | bytes | pd.DataFrame | Table,
    *,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read a path, the bytes of an upload, or a DataFrame.

    `decimal` is "." or "," and settles numbers such as 1,234. `sheet` names a sheet of a workbook.
    """
    if isinstance(source, Table):
        return source
    if decimal is not None and decimal not in cells.DECIMAL_MARKS:
        raise TableError(f"decimal must be '.' or ','; got {quoted(str(decimal))}.")
    if isinstance(source, pd.DataFrame):
        return read_frame(source, decimal)
    try:
        with _open(source) as stream:
            limits.check_bytes(stream.seek(0, os.SEEK_END))
            if not _signature(stream).startswith(_GZIP):
                return _read_unpacked(stream, decimal, sheet)
            with gzip.GzipFile(fileobj=stream) as unpacked:
                # Seeking streams the data, so size and checksum are known before anything is kept.
                limits.check_bytes(unpacked.seek(limits.MAX_BYTES + 1))
                return _read_unpacked(cast("IO[bytes]", unpacked), decimal, sheet)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise TableError("The gzip file is damaged or incomplete. Pack it again.") from error
    except OSError as error:
        raise TableError(
            f"Cannot read {error.filename or 'the file'}: {error.strerror or error}. "
            "Give the path of a CSV, TSV or xlsx file."
        ) from error


def _open(source: object) -> IO[bytes]:
    if isinstance(source, bytes):
        return io.BytesIO(source)
    if not isinstance(source, str | os.PathLike):
        raise TableError(
            f"A table must be a path, bytes or a DataFrame; got {type(source).__name__}."
        )
    try:
        file = Path(source).expanduser().open("rb")
    except (ValueError, RuntimeError) as error:
        raise TableError(f"{quoted(str(source))} is not a valid path. Check it.") from error
    if file.seekable():
        return file
    with file:  # A pipe can be read only once.
        return io.BytesIO(file.read(limits.MAX_BYTES + 1))


def _signature(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    signature = stream.read(8)
    stream.seek(0)
    return signature


def _read_unpacked(stream: IO[bytes], decimal: str | None, sheet: str | None) -> Table:
    signature = _signature(stream)
    if signature.startswith(_ZIP):
        return read_workbook(stream, decimal, sheet)
    for start, kind in _UNSUPPORTED.items():
        if signature.startswith(start):
            raise TableError(f"The file is {kind}. Save it as plain xlsx or CSV.")
    if sheet is not None:
        raise TableError(f"The file is text and has no sheet {quoted(sheet)}. Leave the sheet out.")
    return read_delimited(stream, decimal)
