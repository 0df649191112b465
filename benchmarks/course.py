"""Publish the built-in course, and move a slider of each lesson in a real browser."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.report import duration, ratio_table
from samplescope_dashboard.lessons.lesson import BUILT_IN

# Goes through every stop of every slider, and times each until a frame has been painted.
_DRAG = """async () => {
  const painted = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)))
  const times = []
  for (const slider of document.querySelectorAll("[type=range]:enabled")) {
    for (let step = 0; step <= slider.max; step++) {
      await new Promise(done => setTimeout(done, 200))
      const start = performance.now()
      slider.value = (+slider.value + 1) % (+slider.max + 1)
      slider.dispatchEvent(new Event("input", {bubbles: true}))
      await painted()
      await Promise.all([...Bokeh.index].map(view => view.ready))
      times.push((performance.now() - start) / 1000)
    }
  }
  return times
}"""


def publish(*arguments: object) -> float:
    start = time.perf_counter()
    command = [Path(sys.executable).with_name("samplescope"), "publish", *arguments]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def run() -> str:
    if (chromium := shutil.which("chromium")) is None:
        return "Skipped: no Chromium on PATH."
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        site, own = Path(folder, "site"), Path(folder)
        whole = publish(site)
        (own / "tv.md").write_text(f"{(BUILT_IN / '05-tv.md').read_text('utf-8')} So.", "utf-8")
        again = publish(site, "--lessons", own)
        largest = max(path.stat().st_size for path in (site / "lessons").glob("*.js"))
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        redraws = []
        for lesson in sorted((site / "lessons").glob("*.html")):
            page.goto(lesson.as_uri())
            page.get_by_role("button", name="Skip").click()
            page.wait_for_timeout(1500)
            redraws += page.evaluate(_DRAG)
    rows = [("Publishing again, after a change to one lesson", again, "All the lessons", whole)]
    slow = statistics.quantiles(redraws, n=20)[-1]
    return (
        f"{ratio_table(rows)}\n\nThe whole course took {whole / 60:.1f} min, and its largest "
        f"lesson is {largest / 1e6:.1f} MB. Of {len(redraws)} steps of a slider, the median "
        f"was painted in {duration(statistics.median(redraws))}, and 95% within "
        f"{duration(slow)}."
    )
