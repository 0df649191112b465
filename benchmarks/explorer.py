"""How soon the page answers a slider, timed inside a real browser."""

import shutil
import statistics

from playwright.sync_api import sync_playwright

from benchmarks.report import duration, table, verdict

# Records when the key goes down, and when the new curve first has 10 points and then 200 trials.
_STOPWATCH = """k => {
  const models = Bokeh.documents.flatMap(d => [...d.all_models])
  const dots = models.find(m => m.name == "main dots")
  const lines = models.find(m => m.name == "main line")
  const times = window.times = {}
  addEventListener("keydown", () => times.key = performance.now(), {once: true, capture: true})
  const timer = setInterval(() => {
    if (!times.key || !lines.data.label.includes(`Before: k = ${k}`)) return
    const points = dots.data.hover.filter(text => text.startsWith("Mean TV"))
    if (points.length >= 10) times.first ??= performance.now()
    if (points.filter(text => text.includes("200 trials")).length >= 10) {
      times.whole = performance.now()
      clearInterval(timer)
    }
  }, 5)
}"""


def run() -> str:
    from browser.driver import Dashboard, serving

    if (chromium := shutil.which("chromium")) is None:
        return "Skipped: no Chromium on PATH."
    first, whole = [], []
    with serving("samplescope", "serve") as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for seed in range(5):  # a new seed each time, so that nothing comes from the cache
            app = Dashboard(
                browser, f"{server.address}/dashboard?k=6&seed={seed}", 1280, 720
            ).done()
            app.page.evaluate(_STOPWATCH, 6)
            app.slider("Inputs k").press("ArrowLeft")
            times = app.page.wait_for_function("times.whole && times", polling=250).json_value()
            first.append((times["first"] - times["key"]) / 1000)
            whole.append((times["whole"] - times["key"]) / 1000)
            app.page.close()
    rows = []
    for name, times, target in [("First whole curve", first, 0.3), ("200 trials", whole, 2.0)]:
        middle = statistics.median(times)
        span = f"{duration(min(times))} to {duration(max(times))}"
        rows.append([name, duration(middle), span, verdict(middle <= target, duration(target))])
    return table(["After the key press", "Median", "Range", "Target"], rows)
