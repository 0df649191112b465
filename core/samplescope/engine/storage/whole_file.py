"""Write a file whole or not at all."""

import contextlib
import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from samplescope.errors import FileError


@contextlib.contextmanager
def whole_file(path: str | os.PathLike[str], *, replace: bool) -> Iterator[Path]:
    """Yield a fresh name to write to, and move that file to `path` if all goes well.

    After an error, a full disk or Ctrl-C, whatever was at `path` is as it was.
    """
    if not replace and os.path.lexists(path):
        raise FileError(f"{path} already exists. Choose another name, or delete it.")
    target = Path(os.path.realpath(path))  # a symbolic link stays one
    draft = target.parent / f".samplescope-{secrets.token_hex(8)}.part"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError(errno.EACCES, "it is read-only, or not an ordinary file")
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())  # some file systems report a full disk only now
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
