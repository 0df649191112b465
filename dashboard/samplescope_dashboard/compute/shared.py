"""Results that every visitor may have, and that are worked out once."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from samplescope_dashboard.compute.jobs import Errand
from samplescope_dashboard.compute.pool import Client

T = TypeVar("T")

MAX_RESULTS = 200


@dataclass
class _Entry:
    result: Any = None
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


_entries: OrderedDict[Hashable, _Entry] = OrderedDict()


async def once(client: Client, key: Hashable | None, function: Callable[[], T]) -> T:
    """Have a worker make a call, unless one with this key has been made. None is no key."""
    entry = _Entry()
    if key is not None:
        entry = _entries[key] = _entries.pop(key, entry)
        if len(_entries) > MAX_RESULTS:
            _entries.popitem(last=False)
    # If the visitor whose turn it is leaves, the next one makes the call.
    async with entry.turn:
        if entry.result is None:
            entry.result = await client.submit(Errand(function))
    found: T = entry.result
    return found
