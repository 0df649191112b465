"""Thirty students and one heavy visitor on one server, class after class."""

import asyncio
import statistics
import time

import psutil
from tornado.httpclient import AsyncHTTPClient

from benchmarks.report import duration, table, verdict
from benchmarks.visitor import PATIENCE, Visitor

CLASSES = 3
STUDENTS = 30
ARRIVAL_SECONDS = 45  # about what a room takes to scan a QR code
MOVE_SECONDS = 10
BREAK_SECONDS = 45  # Bokeh destroys a closed tab's session within this time
HEAVY = "d=10&kappa=100&covariance=full&n=100000"
LAWS = ["normal", "laplace", "uniform"]


async def longest_stall(address: str, stalls: list[float]) -> None:
    """Keep asking for an address that needs no work, and note how long each answer takes."""
    client = AsyncHTTPClient(force_instance=True)
    while True:
        start = time.perf_counter()
        await client.fetch(
            address, follow_redirects=False, raise_error=False, request_timeout=PATIENCE
        )
        stalls.append(time.perf_counter() - start)
        await asyncio.sleep(0.05)


async def after(seconds: float, action, *arguments) -> float:
    await asyncio.sleep(seconds)
    return await action(*arguments)


async def one_class(address: str, seed: int) -> tuple[list[float], list[float], float]:
    """Return each student's wait after opening the page and after a move, and the worst stall."""
    heavy = Visitor(address, f"{HEAVY}&seed={seed}")
    await heavy.open()
    ks = [2 + i // len(LAWS) for i in range(STUDENTS)]
    students = [
        Visitor(address, f"k={k}&x_distribution={LAWS[i % len(LAWS)]}&seed={seed}")
        for i, k in enumerate(ks)
    ]
    stalls: list[float] = []
    watch = asyncio.create_task(longest_stall(address, stalls))
    opened = await asyncio.gather(
        *(after(i / STUDENTS * ARRIVAL_SECONDS, each.open) for i, each in enumerate(students))
    )
    moved = await asyncio.gather(
        *(
            after(i / STUDENTS * MOVE_SECONDS, each.move_k, k, k + 10)
            for i, (each, k) in enumerate(zip(students, ks, strict=True))
        )
    )
    watch.cancel()
    for each in [heavy, *students]:
        each.close()
    return opened, moved, max(stalls)


def memory(pid: int) -> tuple[float, float]:
    """Return the megabytes of the server, and of its workers together."""
    server = psutil.Process(pid)
    workers = sum(child.memory_info().rss for child in server.children(recursive=True))
    return server.memory_info().rss / 1e6, workers / 1e6


async def classes(address: str, pid: int) -> str:
    AsyncHTTPClient.configure(None, max_clients=2 * STUDENTS)
    rows, opens, moves, stalls = [], [], [], []
    for number in range(1, CLASSES + 1):
        opened, moved, stall = await one_class(address, number)
        await asyncio.sleep(BREAK_SECONDS)
        waits = [f"{duration(statistics.median(w))}, {duration(max(w))}" for w in (opened, moved)]
        sizes = [f"{size:.0f} MB" for size in memory(pid)]
        rows.append([number, *waits, duration(stall), *sizes])
        print(rows[-1], flush=True)
        opens, moves, stalls = opens + opened, moves + moved, [*stalls, stall]
    targets = [(opens, 3), (moves, 3), (stalls, 0.5)]
    rows.append(
        ["Target", *(verdict(max(t) <= most, duration(most)) for t, most in targets), "", ""]
    )
    header = ["Class", "Opening: median, worst", "A move: median, worst", "Longest stall"]
    return table([*header, "Server after", "Workers after"], rows)


def run() -> str:
    from browser.driver import serving

    with serving("samplescope", "serve") as server:
        return asyncio.run(classes(server.address, server.pid))
