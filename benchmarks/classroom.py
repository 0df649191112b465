"""A hundred students and one heavy visitor on one server, class after class; then a vote."""

import asyncio
import statistics
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import psutil
from tornado.httpclient import AsyncHTTPClient

from benchmarks import phones
from benchmarks.report import duration, ratio_table
from benchmarks.visitor import Visitor, both_servers, is_final

CLASSES = 3
STUDENTS = 100
ARRIVAL_SECONDS = 60
MOVE_SECONDS = 20
BREAK_SECONDS = 60
HEAVY = "k=80&d=20&covariance=full&n=100000&axis=kappa"
LAWS = ["normal", "laplace", "uniform"]


def student(address: str, number: int, seed: int) -> tuple[Visitor, int]:
    """Return a visitor whose settings nobody else has, and its k."""
    k, law = 2 + number % 8, LAWS[number % len(LAWS)]
    return Visitor(address, f"k={k}&x_distribution={law}&seed={1000 * seed + number}"), k


async def spread(actions: Sequence[Callable[[], Awaitable[float]]], span: float) -> list[float]:
    """Start the actions evenly over some seconds. Return the waits of those that are answered."""

    async def after(index: int) -> float:
        await asyncio.sleep(index / len(actions) * span)
        return await actions[index]()

    waits = await asyncio.gather(*map(after, range(len(actions))), return_exceptions=True)
    return [wait for wait in waits if isinstance(wait, float)]


async def plain_class(address: str) -> list[float]:
    visitors = [student(address, number, 0)[0] for number in range(STUDENTS)]
    waits = await spread([each.open for each in visitors], ARRIVAL_SECONDS)
    for each in visitors:
        each.close()
    return waits


async def moves_alone(address: str) -> list[float]:
    waits = []
    for number in range(24):
        visitor, k = student(address, number, 0)
        await visitor.open()
        await visitor.see(is_final)
        waits.append(await visitor.move_k(k + 1))
        visitor.close()
        await asyncio.sleep(1)
    return waits


async def one_class(address: str, seed: int) -> tuple[list[float], list[float]]:
    """Return the students' waits for the document, and for a curve after moving k."""
    heavy = Visitor(address, f"{HEAVY}&seed={seed}")
    await heavy.open()
    students = [student(address, number, seed) for number in range(STUDENTS)]
    opened = await spread([each.open for each, _ in students], ARRIVAL_SECONDS)
    moved = await spread([partial(each.move_k, k + 1) for each, k in students], MOVE_SECONDS)
    for each, _ in [(heavy, 0), *students]:
        each.close()
    return opened, moved


def megabytes(pid: int) -> float:
    """Return what a server and its workers hold, with shared pages counted once."""
    server = psutil.Process(pid)
    processes = [server, *server.children(recursive=True)]
    return sum(each.memory_full_info().pss for each in processes) / 1e6


async def classes(ours, plain) -> str:
    AsyncHTTPClient.configure(None, max_clients=2 * STUDENTS)
    alone, yardstick = await moves_alone(ours.address), await plain_class(plain.address)
    idle, opens, moves, after = megabytes(ours.pid), [], [], []
    for number in range(1, CLASSES + 1):
        opened, moved = await one_class(ours.address, number)
        await asyncio.sleep(BREAK_SECONDS)
        opens, moves, after = opens + opened, moves + moved, [*after, megabytes(ours.pid)]
    opening, plain_opening, move, move_alone = map(
        statistics.median, (opens, yardstick, moves, alone)
    )
    ratios = [
        ("The wait for the document", opening, "The plain page's, as crowded", plain_opening),
        ("The wait for a curve after a move", move, "One visitor's alone", move_alone),
    ]
    return (
        f"{ratio_table(ratios)}\n\nOf {CLASSES * STUDENTS} visitors, "
        f"{CLASSES * STUDENTS - len(moves)} were lost, and the longest wait was "
        f"{duration(max(opens + moves))}. The idle server held {idle:.0f} MB before the first "
        f"class, and at most {max(after):.0f} MB a minute after each."
    )


def run() -> str:
    with both_servers() as servers:
        explored = asyncio.run(classes(*servers))
        return f"{explored}\n\n{asyncio.run(phones.vote(servers[0].address))}"
