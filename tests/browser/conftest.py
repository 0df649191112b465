import shutil

import pytest
from playwright.sync_api import sync_playwright

from browser.driver import Dashboard, serving


@pytest.fixture(scope="session")
def chromium():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if path is None:
        pytest.skip("browser tests need chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking"]
        )
        # One context for all tests, so that the scripts are fetched and compiled once.
        yield browser.new_context(permissions=["clipboard-read"])


@pytest.fixture(scope="session")
def server(chromium):
    with serving("panel", "serve", "dashboard", "--address", "127.0.0.1") as running:
        yield running


@pytest.fixture
def visit(chromium, server):
    """Open pages, and afterwards check that none threw an error or asked another host."""
    pages = []

    def open_page(query="", at=server, width=1400):
        pages.append(Dashboard(chromium, f"{at.address}/dashboard?{query}", width))
        return pages[-1]

    yield open_page
    for each in pages:
        each.page.close()
    assert [problem for each in pages for problem in each.problems] == []
