"""Open a source and tell its format by its content."""

import gzip
import io
import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from samplescope.settings.vocabulary import option
from samplescope.tables import limits
from samplescope.tables.errors import OptionError, TableError, damage_reported, quoted
from samplescope.tables.formats.delimited import read_delimited, size_at_least
from samplescope.tables.formats.frames import read_frame, read_labelled, read_parquet
from samplescope.tables.formats.workbook import read_workbook
from samplescope.tables.options import ReadOptions
from samplescope.tables.table import Table

_GZIP = b"\x1f\x8b"
_PACKED = re.compile(rb"\xfd7zXZ|BZh91AY|\x28\xb5\x2f\xfd|\x1f\x8b")
_Reader = Callable[[bytes, ReadOptions, limits.SizeCheck], Table]
_READERS: dict[bytes, _Reader] = {
    rb"PK\x03\x04|PK\x05\x06|\xd0\xcf\x11\xe0": read_workbook,
    rb"PAR1\x15": read_parquet,
    rb"<stata_dta>|[h-s][\x01\x02]\x01": partial(read_labelled, "Stata"),
    rb"\$FL[23]": partial(read_labelled, "SPSS"),
    rb"": read_delimited,
}


def read_table(
    source: str | os.PathLike[str] | bytes | pd.DataFrame | Table,
    options: ReadOptions | None = None,
    check_size: limits.SizeCheck = lambda rows, columns: None,
) -> Table:
    """Read a path, the bytes of an upload, or a DataFrame.

    `check_size` is called as the reading goes on, so that a caller's own limits stop it early.
    """

    def check(rows: int, columns: int) -> None:
        limits.check_size(rows, columns)
        check_size(rows, columns)

    options = options or ReadOptions()
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame):
        check(*source.shape)
        return read_frame(source, options)
    data = source if isinstance(source, bytes) else _file_content(source)
    limits.check_bytes(len(data))
    if data.startswith(_GZIP):
        data = _unpacked(data, check)
    if _PACKED.match(data):
        raise TableError("The file is packed with xz, bzip2, zstd or gzip twice. Unpack it.")
    read = _reader_of(data)
    if options.sheet is not None and read is not read_workbook:
        raise OptionError(f"The file is not a workbook, so leave out {option('sheet')}.")
    return read(data, options, check)


def _reader_of(data: bytes) -> _Reader:
    return next(read for start, read in _READERS.items() if re.match(start, data))


def _unpacked(data: bytes, check: limits.SizeCheck) -> bytes:
    with damage_reported("gzip file"), gzip.open(io.BytesIO(data)) as file:
        start = file.read(limits.FIRST_BYTES)
        if len(start) == limits.FIRST_BYTES and _reader_of(start) is read_delimited:
            check(*size_at_least(start))
        # Seeking keeps nothing, so a file that swells past the limit costs no memory.
        limits.check_bytes(size := file.seek(limits.MAX_BYTES + 1))
        file.seek(0)
        return file.read(size)


def _file_content(source: object) -> bytes:
    if not isinstance(source, str | os.PathLike):
        raise TableError(
            f"A table must be a path, bytes or a DataFrame; got {type(source).__name__}."
        )
    try:
        path = Path(source).expanduser()
        limits.check_bytes(size := path.stat().st_size)
        with path.open("rb") as file:
            return file.read(size if path.is_file() else limits.MAX_BYTES + 1)
    except TableError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or "it is not a valid path"
        raise TableError(
            f"Cannot read {quoted(str(source), 200)}: {cause}. Give the path of a table's file."
        ) from error
