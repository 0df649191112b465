import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from browser.driver import Dashboard, serving

OFFLINE = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@pytest.fixture(scope="session")
def chromium():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if path is None:
        pytest.skip("browser tests need chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=path, args=[*OFFLINE, "--process-per-site"]
        )
        # One context for all tests, so that the scripts are fetched and compiled once.
        yield browser.new_context(permissions=["clipboard-read"])


@pytest.fixture(scope="session")
def server_log(tmp_path_factory):
    with (tmp_path_factory.mktemp("server") / "log").open("a+") as log:
        yield log


@pytest.fixture(scope="session")
def server(chromium, server_log):
    with (
        serving("panel", "serve", "dashboard", "--address=127.0.0.1", log=server_log) as running,
        chromium.new_page() as anchor,
    ):
        # While one tab stays, the server keeps its workers and the browser its compiled scripts.
        anchor.goto(f"{running.address}/dashboard?page=lessons")
        yield running


@pytest.fixture
def visit(chromium, server, server_log):
    """Open pages, and afterwards check for errors at either end, and for outside requests."""
    pages, log = [], Path(server_log.name)
    earlier = log.stat().st_size

    def open_page(query="", at=server, width=1400, height=1100):
        pages.append(Dashboard(chromium, f"{at.address}/dashboard?{query}", width, height))
        return pages[-1]

    yield open_page
    for each in pages:
        each.page.close()
    assert [problem for each in pages for problem in each.problems] == []
    assert b"Traceback" not in log.read_bytes()[earlier:]
