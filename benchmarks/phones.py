"""Three hundred phones join a class and vote, while a projector counts them."""

import asyncio
import csv
import html
import io
import json
import re
import statistics
import time
from collections import Counter
from random import Random

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

from benchmarks.report import duration, ratio_table
from benchmarks.visitor import PATIENCE, Visitor, is_final

PHONES = 300
JOINING_SECONDS, VOTING_SECONDS = 60, 10
LONE_VOTERS = 30


class Phone:
    """Does what the class's page does, and counts the bytes that it is sent."""

    def __init__(self, address: str, code: str) -> None:
        self._url, self.cookie = f"{address}/dashboard/class/{code}", ""
        self.sections: dict[str, str] = {}
        self.received = 0

    async def join(self) -> "Phone":
        page = await AsyncHTTPClient().fetch(self._url, headers={"Cookie": self.cookie})
        self.received += len(page.body) + len(str(page.headers))
        self.cookie = self.cookie or page.headers["Set-Cookie"].partition(";")[0]
        request = HTTPRequest(f"ws{self._url[4:]}/socket", headers={"Cookie": self.cookie})
        self.socket = await websocket_connect(request)
        self.socket.protocol.set_nodelay(True)
        await self.read()
        return self

    async def read(self) -> dict:
        text = await asyncio.wait_for(self.socket.read_message(), PATIENCE)
        self.received += len(text.encode())
        self.sections |= (message := json.loads(text)).get("sections", {})
        return message

    async def send(self, message: dict) -> None:
        await self.socket.write_message(json.dumps(message | {"press": 1}))
        while "confirmed" not in await self.read():
            pass

    async def vote(self, index: int) -> str:
        """Press a choice's button, and return its text."""
        button = re.findall(r'<button value="(.*?)"', self.sections["votes"])[index]
        await self.send(message := json.loads(html.unescape(button)))
        return message["vote"][2]


class Lecturer:
    """Starts a class, opens a lesson, and notes when each count of votes is shown."""

    async def start(self, address: str, lesson: str = "coin") -> "Lecturer":
        options = {"method": "POST", "body": "", "follow_redirects": False, "raise_error": False}
        reply = await AsyncHTTPClient().fetch(f"{address}/dashboard/class", **options)
        self._address, self.code = address, reply.headers["Location"].rpartition("=")[2]
        self.cookie = reply.headers["Set-Cookie"].partition(";")[0]
        self.projector = Visitor(
            address, f"page=lessons&lesson={lesson}&class={self.code}", self.cookie
        )
        self.counted_at: list[float] = []
        self.projector.on_message = self._note
        await self.projector.open()
        await self.projector.see(is_final)
        return self

    async def votes(self) -> list[dict[str, str]]:
        url = f"{self._address}/dashboard/class/{self.code}/votes.csv"
        file = await AsyncHTTPClient().fetch(url, headers={"Cookie": self.cookie})
        return list(csv.DictReader(io.StringIO(file.body.decode("utf-8-sig"))))

    def _note(self, message: str) -> None:
        if shown := re.search(r"<b>(\d+)</b> of", message):
            self.counted_at += [time.perf_counter()] * (int(shown[1]) - len(self.counted_at))


async def waits_alone(address: str) -> list[float]:
    lecturer, sent = await Lecturer().start(address), []
    for _ in range(LONE_VOTERS):
        phone = await Phone(address, lecturer.code).join()
        await asyncio.sleep(0.2)
        sent.append(time.perf_counter())
        await phone.vote(0)
        await asyncio.sleep(0.2)
        phone.socket.close()
    lecturer.projector.close()
    return [shown - at for at, shown in zip(sent, lecturer.counted_at, strict=True)]


async def vote(address: str) -> str:
    alone, lecturer, sent = await waits_alone(address), await Lecturer().start(address), []

    async def join(index: int) -> Phone:
        await asyncio.sleep(index / PHONES * JOINING_SECONDS)
        return await Phone(address, lecturer.code).join()

    async def choose(index: int, phone: Phone) -> str:
        await asyncio.sleep(random.uniform(0, VOTING_SECONDS))
        sent.append(time.perf_counter())
        return await phone.vote(index % 7 % 3)

    random = Random(0)
    phones = await asyncio.gather(*map(join, range(PHONES)))
    chosen = await asyncio.gather(*map(choose, range(PHONES), phones))
    await asyncio.sleep(1)
    waits = [shown - at for at, shown in zip(sent, lecturer.counted_at, strict=False)]
    tally = Counter(row["choice"] for row in await lecturer.votes())
    crowded, lone = map(statistics.median, (waits, alone))
    return (
        f"{ratio_table([('From a vote to the projector', crowded, 'One phone alone', lone)])}\n\n"
        f"Of {PHONES} votes, {PHONES - len(waits)} were lost, the tally was "
        f"{'exact' if tally == Counter(chosen) else 'wrong'}, and the longest wait was "
        f"{duration(max(waits))}. To join and vote, a phone was sent at most "
        f"{max(each.received for each in phones) / 1000:.0f} kB."
    )
