"""Timing and tables."""

import platform
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

import loky

from samplescope.numerics.blas import one_blas_thread

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "tests"))  # the browser driver and the third-party data


def seconds(*calls: Callable[[], object], budget: float = 1.5, least: int = 3) -> list[float]:
    """Return each call's median time. They take turns, so a noisy moment hits them alike."""
    times: list[list[float]] = [[] for _ in calls]
    deadline = time.perf_counter() + budget
    with one_blas_thread():
        while len(times[0]) < least or time.perf_counter() < deadline:
            for call, each in zip(calls, times, strict=True):
                start = time.perf_counter()
                call()
                each.append(time.perf_counter() - start)
    return [statistics.median(each) for each in times]


def duration(value: float) -> str:
    return f"{value * 1e3:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def verdict(met: bool, target: str) -> str:
    return f"{target}: {'met' if met else '**missed**'}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def ratio_table(rows: Iterable[tuple[str, float, str, float, float]]) -> str:
    """Set times beside their yardsticks, each with the most that their ratio should be."""
    lines = [
        [
            a,
            duration(x),
            b,
            duration(y),
            f"{x / y:.2f}×",
            verdict(x / y <= most, f"at most {most}×"),
        ]
        for a, x, b, y, most in rows
    ]
    return table(["This", "Time", "Against", "Time", "Ratio", "Target"], lines)


def machine() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    libraries = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "Panel"))
    (loop,) = seconds(lambda: sum(range(10**6)), budget=0.5)
    return (
        f"{loky.cpu_count()} cores of {named[1] if named else platform.machine()}, "
        f"Python {platform.python_version()}, {libraries}; "
        f"`sum(range(10**6))` took {duration(loop)}"
    )
