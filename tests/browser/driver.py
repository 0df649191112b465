"""Start a server, and use its pages as a visitor would."""

import contextlib
import re
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import expect

from support import ROOT

PATIENCE = 50  # seconds; only a failing test waits this long
expect.set_options(timeout=PATIENCE * 1000)

_SOURCE = """name => Bokeh.documents.flatMap(d => [...d.all_models]).filter(m => m.name == name)
    .map(m => Object.fromEntries(Object.entries(m.data).map(([k, v]) => [k, Array.from(v)])))"""


class Server(NamedTuple):
    address: str
    pid: int


@contextlib.contextmanager
def serving(program, *arguments, cwd=ROOT, programs=Path(sys.executable).parent, log=None, port=0):
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    process = subprocess.Popen(
        [programs / program, *arguments, "--port", str(port)], cwd=cwd, stderr=log
    )
    try:
        for _ in range(600):
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            assert process.poll() is None, f"{program} ended before it listened"
            time.sleep(0.1)
        yield Server(f"http://127.0.0.1:{port}", process.pid)
    finally:
        process.terminate()
        try:
            process.wait(PATIENCE)
        finally:
            process.kill()


class Dashboard:
    def __init__(self, browser, url, width=1400, height=1100, strict=False):
        """Open a page. If `strict`, errors in its console count among its `problems` too."""
        self.page = browser.new_page()
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.set_default_timeout(PATIENCE * 1000)
        self._problems = []
        self.expected = []
        """Patterns of the problems that a test brings about itself."""

        self._host = urlsplit(url).netloc
        self.page.on("pageerror", lambda error: self._problems.append(str(error)))
        self.page.on("request", self._check_request)
        if strict:
            self.page.on("console", self._check_message)
        self.page.goto(url)

    @property
    def problems(self):
        return [p for p in self._problems if not any(re.search(e, p) for e in self.expected)]

    def _check_message(self, message):
        if message.type == "error":
            self._problems.append(f"{message.text} ({message.location['url']})")

    def _check_request(self, request):
        if urlsplit(request.url).netloc not in ("", self._host):
            self._problems.append(f"outside request: {request.url}")

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()
        return self

    def done(self):
        return self.sees(re.compile(r"^Done: "))

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()

    def go(self, heading, page):
        self.page.locator("nav summary", has_text=heading).click()
        self.click(page, "link")

    def open_menu(self, chart):
        self.page.get_by_label(f"Plot of {chart}").first.click()
        return self

    def download(self, button):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=button, exact=True).click()
        return started.value.path().read_bytes()

    def slider(self, label):
        return self.page.get_by_role("slider", name=label).first

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).first.select_option(label=option)

    def rest(self):
        """Pause, so that the next change counts as a new one and not as part of the last."""
        self.page.wait_for_timeout(800)
        return self

    def sources(self, name, skip=0):
        """Wait for a chart's data. It is drawn after the text, and goes when its axes change."""
        return self.until(lambda: self.page.evaluate(_SOURCE, name)[skip:])

    def lines(self, chart="main", index=0):
        data = self.sources(f"{chart} line", skip=index)[0]
        return {s: (x, y) for s, x, y in zip(data["label"], data["x"], data["y"], strict=True)}

    def texts(self, chart):
        return [text for source in self.sources(f"{chart} text") for text in source["text"]]

    def until(self, condition, seconds=PATIENCE):
        """Return the first true value of `condition`, which a second look might not give."""
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, f"the page never got there: {self._status()}"
            self.page.wait_for_timeout(250)
        return found

    def _status(self):
        said = self.page.locator(".progress, .notice, .delay").locator("visible=true")
        return self.page.url, said.all_inner_texts(), self.problems

    def shows_curve(self, summary, label="Mean TV", x="n", **where):
        """Wait until the page's curve is exactly the library's."""

        def matches():
            line = self.lines(**where).get(label, ([], []))
            expected = [summary[x], summary["mean"]]
            return list(line[0]) == list(expected[0]) and np.allclose(
                line[1], expected[1], 1e-12, 0
            )

        self.until(matches)


def upload(app, name, data):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    app.page.locator("input[type=file]").set_input_files(file)
