"""One visitor alone: the wait for the page, and how soon it answers a slider in a real browser."""

import asyncio
import shutil
import statistics

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.report import ratio_table, seconds
from benchmarks.visitor import Visitor, both_servers
from samplescope_dashboard.explorer.comparison import curve_sizes

OPENINGS = 21
PRESSES = 11

# Notes when the key goes down, and when a frame has been painted after each test first holds.
_STOPWATCH = """tests => {
  const models = Bokeh.documents.flatMap(d => [...d.all_models])
  const data = name => models.find(m => m.name == name).data
  const roots = (root) => [root, ...[...root.querySelectorAll("*")].flatMap(
    el => el.shadowRoot ? roots(el.shadowRoot) : [])]
  const all = roots(document)
  const says = text => all.some(root => [...root.querySelectorAll(".progress, .script-view")]
    .some(el => el.textContent.includes(text)))
  const times = window.times = {}
  addEventListener("keydown", () => times.key = performance.now(), {once: true, capture: true})
  const waiting = new Map(Object.entries(tests).map(([name, test]) => [name, eval(test)]))
  const check = () => waiting.forEach((test, name) => {
    if (!times.key || !test()) return
    waiting.delete(name)
    requestAnimationFrame(() => setTimeout(() => times[name] = performance.now()))
  })
  const watcher = new MutationObserver(() => setTimeout(check))
  for (const root of all) watcher.observe(root, {childList: true, subtree: true})
}"""
_NEW = 'data("main line").label.includes("Before: k = 6")'
OURS = {
    "first": f'() => {_NEW} && data("main dots").hover.filter(t => /^Mean/.test(t)).length >= 10',
    "final": f'() => {_NEW} && says("Done: 2,000 trials")',
}
PLAIN = {"trip": '() => says("k = 5")'}


def draw_the_curve() -> None:
    """Draw as many random numbers as the default curve's trials do."""
    rng = np.random.default_rng(0)
    for n in curve_sizes(3)[3:13]:
        for _ in range(200):
            rng.standard_normal(6 * n)
            rng.standard_normal(5000)


async def openings(*addresses: str) -> list[list[float]]:
    waits: list[list[float]] = [[] for _ in addresses]
    for seed in range(OPENINGS):
        for address, each in zip(addresses, waits, strict=True):
            visitor = Visitor(address, f"seed={1000 + seed}")
            each.append(await visitor.open())
            visitor.close()
            await asyncio.sleep(0.8)
    return waits


def press(app, handle, tests: dict[str, str]) -> list[float]:
    """Move a slider a step down, and return the seconds until each test holds."""
    handle.focus()
    app.page.evaluate(_STOPWATCH, tests)
    app.page.wait_for_timeout(1000)
    app.page.keyboard.press("ArrowLeft")
    last = list(tests)[-1]
    times = app.page.wait_for_function(f"times.{last} && times", polling=500).json_value()
    app.page.close()
    return [(times[name] - times["key"]) / 1000 for name in tests]


def run() -> str:
    from browser.driver import Dashboard

    if (chromium := shutil.which("chromium")) is None:
        return "Skipped: no Chromium on PATH."
    rounds = []
    with both_servers() as (ours, plain):
        opened = map(statistics.median, asyncio.run(openings(ours.address, plain.address)))
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium).new_context()
            for seed in range(1, PRESSES + 1):  # a new seed, so that nothing comes from the cache
                app = Dashboard(browser, f"{ours.address}/dashboard?k=6&seed={seed}", 1280, 720)
                times = press(app.done(), app.page.get_by_role("slider").nth(1), OURS)
                app = Dashboard(browser, f"{plain.address}/dashboard", 1280, 720)
                times += press(app.sees("k = 6"), app.page.get_by_role("slider").first, PLAIN)
                rounds.append([*times, *seconds(draw_the_curve, budget=0, least=1)])
    first, final, trip, drawing = np.median(rounds, axis=0)
    document, plain_document = opened
    return ratio_table(
        [
            ("The wait for the document", document, "The plain page's", plain_document),
            ("Key press to the first whole curve", first, "The plain page's round trip", trip),
            ("Key press to the final answer", final, "Drawing the curve's numbers", drawing),
        ]
    )
