"""A visitor with no browser: it speaks Bokeh's protocol, and costs the machine almost nothing."""

import asyncio
import itertools
import json
import re
import time
from collections.abc import Iterator
from typing import Any

from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

PATIENCE = 120
CURVE = ("Middle 80% of trials", "middle 80%: ")  # the legend, and a simulated point's hover text


class Visitor:
    """Opens the explorer, moves k, and notes when a curve for its settings arrives."""

    def __init__(self, address: str, query: str) -> None:
        self._address, self._query = address, query
        self._ids = itertools.count()
        self._awaited: tuple[str, ...] = ("never",)
        self._arrived = asyncio.Event()
        self._document: dict[str, Any] = {}

    async def open(self) -> float:
        """Load the page, and return the seconds until its first curve."""
        start = time.perf_counter()
        url = f"{self._address}/dashboard"
        page = await AsyncHTTPClient().fetch(f"{url}?{self._query}", request_timeout=PATIENCE)
        token = re.search(r'"token":"([^"]+)"', page.body.decode())[1]
        self._socket = await websocket_connect(
            f"ws{url[4:]}/ws", subprotocols=["bokeh", token], connect_timeout=PATIENCE
        )
        await self._socket.read_message()  # the server's acknowledgement
        self._reading = asyncio.create_task(self._read())
        await self._ask("PULL-DOC-REQ", {}, until=('"roots"',))
        ready = {"type": "event", "name": "document_ready", "values": {"type": "map"}}
        event = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": ready}
        await self._ask("PATCH-DOC", {"events": [event]}, until=CURVE)
        return time.perf_counter() - start

    async def move_k(self, old: int, new: int) -> float:
        """Return the seconds from moving the slider to a simulated curve for its new value."""
        start = time.perf_counter()
        slider = next(
            model
            for model in _models(self._document)
            if model["attributes"].get("label") == "Inputs k"
        )
        event = {"kind": "ModelChanged", "model": {"id": slider["id"]}, "attr": "value", "new": new}
        await self._ask("PATCH-DOC", {"events": [event]}, until=(f"Before: k = {old}", *CURVE))
        return time.perf_counter() - start

    def close(self) -> None:
        self._socket.close()
        self._reading.cancel()

    async def _ask(self, kind: str, content: dict[str, Any], until: tuple[str, ...]) -> None:
        self._awaited = until
        self._arrived.clear()
        for part in ({"msgid": str(next(self._ids)), "msgtype": kind}, {}, content):
            await self._socket.write_message(json.dumps(part))
        await asyncio.wait_for(self._arrived.wait(), PATIENCE)

    async def _read(self) -> None:
        while (message := await self._socket.read_message()) is not None:
            if isinstance(message, str) and all(s in message for s in self._awaited):
                self._document = self._document or json.loads(message)
                self._arrived.set()


def _models(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        if "attributes" in value and "id" in value:
            yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _models(item)
