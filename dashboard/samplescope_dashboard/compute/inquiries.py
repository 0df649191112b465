"""Run one of the library's inquiries on the shared workers."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from samplescope.engine.execution.inquiry import Ask, Calculation, Inquiry, most_of
from samplescope.engine.trials import Experiment
from samplescope_dashboard.compute.cache import CachedLog, TrialsAt
from samplescope_dashboard.compute.jobs import Memo, Trials
from samplescope_dashboard.compute.pool import Client

T = TypeVar("T")


async def pursue(
    client: Client, inquiry: Inquiry[T], on_round: Callable[[int], Awaitable[None]] | None = None
) -> T:
    """Return an inquiry's answer. `on_round` is told how many trials it has had so far."""
    logs: dict[Experiment, CachedLog] = {}  # held here, whatever the cache drops
    had: dict[TrialsAt, int] = {}
    reply: Any = None
    while True:
        try:
            asks = inquiry.send(reply)
        except StopIteration as end:
            found: T = end.value
            return found
        if reply:
            # Cached trials come with no wait, in which other visitors would have had their turn.
            await (on_round(sum(had.values())) if on_round else asyncio.sleep(0))
        runs = [each for each in asks if isinstance(each, Ask)]
        logs |= {a.experiment: client.log(a.experiment) for a in runs if a.experiment not in logs}
        most = most_of((logs[ask.experiment], ask) for ask in runs)
        wanted = {TrialsAt(*place): count for place, count in most.items()}
        await client.submit(Trials(wanted))
        reply = [
            TrialsAt(logs[each.experiment], each.n).rows(each.trials)
            if isinstance(each, Ask)
            else await calculate(client, each)
            for each in asks
        ]
        had |= wanted


async def calculate(client: Client, asked: Calculation) -> Any:
    """Have a worker make a call, unless its result is kept already."""
    log = client.log(Experiment(asked.study, 0))
    return await client.submit(Memo(TrialsAt(log, 1), asked.key, asked.call, is_quick=True))
