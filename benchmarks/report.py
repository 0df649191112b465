"""Timing and tables."""

import statistics
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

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


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def ratio_table(rows: Iterable[tuple[str, float, str, float]]) -> str:
    """Set times beside their yardsticks."""
    lines = [[name, duration(x), other, f"{x / y:.3g}×"] for name, x, other, y in rows]
    return table(["This", "Time", "Against", "Ratio"], lines)


def peer_table(rows: Iterable[tuple[str, float, str, float]]) -> str:
    """Say how many times as long as ours each peer takes."""
    lines = [[task, duration(x), peer, f"{float(f'{y / x:.2g}'):,g}×"] for task, x, peer, y in rows]
    return table(["Task", "Our time", "Peer", "Its time over ours"], lines)
