"""Files that commands write."""

from pathlib import Path

from samplescope.errors import FileError


def write(path: Path, content: bytes) -> None:
    """Write a file, making its folder if need be."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror}. Choose another --out.") from None
