"""Saved sweeps: JSON Lines, with a header line and then a line for each batch of rows."""

import json
import math
import zlib
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

from samplescope.errors import FileError
from samplescope.experiments.grid import Point
from samplescope.experiments.results import SweepResult, tabulate
from samplescope.experiments.study import Study
from samplescope.experiments.trials import Row

FORMAT = "samplescope-sweep"
VERSION = 1
ROWS_PER_LINE = 1000


def save(result: SweepResult, path: str | PathLike[str]) -> None:
    """Write a result to a file that does not exist yet."""
    rows = [{str(k): v for k, v in row.items()} for row in result.rows.to_dict("records")]
    try:
        with Path(path).open("xb") as file:
            file.write(header_line(result.study, result.seed, result.metrics, result.points))
            for start in range(0, len(rows), ROWS_PER_LINE):
                file.write(rows_line(rows[start : start + ROWS_PER_LINE]))
    except FileExistsError:
        raise FileError(f"{path} already exists. Choose another name, or delete it.") from None
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror}.") from None


def load(path: str | PathLike[str]) -> SweepResult:
    """Read a saved sweep."""
    try:
        lines = Path(path).read_bytes().splitlines()
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}.") from None
    header = _parse(lines[0]) if lines else None
    if header is None or header.get("format") != FORMAT:
        raise FileError(f"{path} is not a saved sweep.")
    if header["version"] > VERSION:
        raise FileError(f"{path} has format version {header['version']}. Upgrade SampleScope.")
    rows: list[Row] = []
    for number, line in enumerate(lines[1:], start=2):
        if (batch := _parse(line)) is None:
            raise FileError(f"Line {number} of {path} is damaged.")
        rows += batch["rows"]
    family = {cls.family: cls for cls in Study.__subclasses__()}[header["family"]]
    study = family(**header["study"])
    points = [Point(p["at"], study.replace(**p["settings"])) for p in header["points"]]
    for row in rows:
        row.update({m: float(row[m]) for m in header["metrics"] if isinstance(row[m], str)})
    return SweepResult(
        study, header["seed"], tuple(header["metrics"]), points, tabulate(rows, points)
    )


def header_line(study: Study, seed: int, metrics: Sequence[str], points: Sequence[Point]) -> bytes:
    return _line(
        {
            "format": FORMAT,
            "version": VERSION,
            "family": study.family,
            "study": study.to_dict(),
            "seed": seed,
            "metrics": list(metrics),
            "points": [
                {"at": p.at, "settings": {n: p.study.to_dict()[n] for n in p.at}} for p in points
            ],
            "libraries": {name: version(name) for name in ("samplescope", "numpy", "scipy")},
        }
    )


def rows_line(rows: Iterable[Row]) -> bytes:
    def plain(value: Any) -> Any:
        return str(value) if isinstance(value, float) and not math.isfinite(value) else value

    return _line({"rows": [{k: plain(v) for k, v in row.items()} for row in rows]})


def _line(content: Mapping[str, Any]) -> bytes:
    check = zlib.crc32(json.dumps(content).encode())
    return json.dumps({**content, "crc32": check}).encode() + b"\n"


def _parse(line: bytes) -> dict[str, Any] | None:
    try:
        content = json.loads(line)
        check = content.pop("crc32")
    except (ValueError, AttributeError, KeyError, TypeError):
        return None
    return dict(content) if check == zlib.crc32(json.dumps(content).encode()) else None
