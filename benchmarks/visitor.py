"""A visitor with no browser: it speaks Bokeh's protocol, and costs the machine almost nothing."""

import asyncio
import contextlib
import itertools
import json
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

PATIENCE = 120
POINTS = 10
EPSILON = 0.05  # the page's default


@contextlib.contextmanager
def both_servers() -> Iterator[tuple[Any, Any]]:
    """Serve the dashboard and the plain page, each with `panel serve`, and warm them up."""
    from browser.driver import serving

    options = "--address", "127.0.0.1", "--log-level", "warning"
    with (
        tempfile.TemporaryDirectory() as classes,
        mock.patch.dict(os.environ, SAMPLESCOPE_CLASSES=classes),
        serving("panel", "serve", "dashboard", *options) as ours,
        serving(
            "python", "-m", "panel", "serve", "benchmarks/plain/dashboard.py", *options
        ) as plain,
    ):
        asyncio.run(_warm(ours.address, plain.address))
        yield ours, plain


async def _warm(ours: str, plain: str) -> None:
    for address in [ours, plain] * 3:
        visitor = Visitor(address, "")
        await visitor.open()
        if address == ours:
            await visitor.see(is_final)
        visitor.close()
    await asyncio.sleep(10)  # the other workers finish starting


def is_curve(message: str) -> bool:
    """Whether a message holds a simulated point at every n. Each has this in its hover text."""
    return message.count("middle 80%: ") >= POINTS


def is_final(message: str) -> bool:
    return "Done: " in message


class Visitor:
    """Opens a page, moves k, and notes when what it waits for arrives."""

    def __init__(self, address: str, query: str, cookie: str = "") -> None:
        self._address, self._query, self._cookie = address, query, cookie
        self.on_message: Callable[[str], None] = lambda message: None
        self._ids = itertools.count()
        self._awaited: tuple[Callable[[str], bool], asyncio.Future[str]] | None = None
        self._models: list[dict[str, Any]] = []

    async def open(self) -> float:
        """Return the seconds from asking for the page to having its whole document."""
        start = time.perf_counter()
        url = f"{self._address}/dashboard"
        options = {"headers": {"Cookie": self._cookie}, "request_timeout": PATIENCE}
        page = await AsyncHTTPClient().fetch(f"{url}?{self._query}", **options)
        token = re.search(r'"token":"([^"]+)"', page.body.decode())[1]
        self._socket = await websocket_connect(
            f"ws{url[4:]}/ws", subprotocols=["bokeh", token], connect_timeout=PATIENCE
        )
        self._socket.protocol.set_nodelay(True)  # as a browser does
        await self._socket.read_message()  # the server's acknowledgement
        self._reading = asyncio.create_task(self._read())
        self._send("PULL-DOC-REQ", {})
        document = await self.see(lambda message: '"roots"' in message)
        waited = time.perf_counter() - start

        self._models = list(_models(json.loads(document)))
        self._send_event("document_ready")
        for surface in self._find("class_name", "Surface"):
            shown = {"type": "map", "entries": [["shown", True]]}
            self._send_event("data_event", ["model", surface], ["data", shown])
        return waited

    async def move_k(self, new: int) -> float:
        """Return the seconds from moving the slider to a whole curve for its new value."""
        start = time.perf_counter()
        (slider,) = self._find("title", "Inputs k")
        changes = [
            {"kind": "ModelChanged", "model": slider, "attr": attr, "new": new}
            for attr in ("value", "value_throttled")
        ]
        self._send("PATCH-DOC", {"events": changes})
        # A busy server draws no "Before" curve, so the new k is told by its rate, k/ε².
        rate, has_moved = f"= {new / EPSILON**2:,.0f} is the rate", False

        def is_new_curve(message: str) -> bool:
            nonlocal has_moved
            has_moved |= rate in message
            return has_moved and is_curve(message)

        await self.see(is_new_curve)
        return time.perf_counter() - start

    async def see(self, wanted: Callable[[str], bool]) -> str:
        """Wait for a message."""
        self._awaited = wanted, asyncio.get_running_loop().create_future()
        return await asyncio.wait_for(self._awaited[1], PATIENCE)

    def close(self) -> None:
        self._socket.close()
        self._reading.cancel()

    def _find(self, attribute: str, value: str) -> list[dict[str, str]]:
        return [{"id": m["id"]} for m in self._models if m["attributes"].get(attribute) == value]

    def _send_event(self, name: str, *entries: list[Any]) -> None:
        data = {"type": "event", "name": name, "values": {"type": "map", "entries": entries}}
        event = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": data}
        self._send("PATCH-DOC", {"events": [event]})

    def _send(self, kind: str, content: dict[str, Any]) -> None:
        for part in ({"msgid": str(next(self._ids)), "msgtype": kind}, {}, content):
            self._socket.write_message(json.dumps(part))

    async def _read(self) -> None:
        while (message := await self._socket.read_message()) is not None:
            if isinstance(message, str):
                self.on_message(message)
            if isinstance(message, str) and self._awaited:
                wanted, arrived = self._awaited
                if not arrived.done() and wanted(message):
                    arrived.set_result(message)


def _models(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        if "attributes" in value and "id" in value:
            yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _models(item)
