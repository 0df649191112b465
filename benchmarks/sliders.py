"""How soon other studies' curves follow a slider, by the explorer's own stopwatch."""

import shutil

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.explorer import PLAIN, press
from benchmarks.report import ratio_table
from benchmarks.visitor import both_servers

PRESSES = 7
# None of these steps shortens its curve, so a whole one has as many points as before.
SLIDERS = {
    "Two means": ("page=power&study=two_means&sd=15", "SD"),
    "Two proportions": ("page=power&study=two_proportions&treated=0.44", "Treated"),
    "An A/B test of 400,000": ("page=power&study=ab_test&lift=0.04", "Conversion"),
    "Survival": ("page=power&study=survival&median=15", "Control median"),
    "Halfspaces": ("page=classics&study=halfspace&k=11", "Dimension"),
    "Sparse recovery": ("page=classics&study=sparse&nonzero=6", "Spikes"),
    "Covariance": ("page=classics&study=covariance&k=25", "Dimension"),
    "Double descent": ("page=classics&study=double_descent&sigma=0.55", "Noise"),
    "The curse of dimension": ("page=classics&study=neighbour&k=4", "Dimension"),
    "Heavy tails": ("page=classics&study=heavy_tail&tail=2.6", "Tail"),
}
_DOTS = 'data("main dots").hover.filter(text => /trials\\n/.test(text)).length'
_FIND = """const data = name => Bokeh.documents.flatMap(d => [...d.all_models])
    .find(m => m.name == name).data"""


def run() -> str:
    from browser.driver import Dashboard

    if (chromium := shutil.which("chromium")) is None:
        return "Skipped: no Chromium on PATH."
    rows = []
    with both_servers() as (ours, plain), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium).new_context()
        for name, (query, slider) in SLIDERS.items():
            rounds = []
            for seed in range(1, PRESSES + 1):  # a new seed, so that no trial comes from the cache
                app = Dashboard(browser, f"{ours.address}/dashboard?{query}&seed={seed}", 1280, 720)
                dots = app.done().page.evaluate(f"() => {{ {_FIND}; return {_DOTS} }}")
                is_new = 'data("main line").label.some(text => text.startsWith("Before"))'
                times = press(
                    app, app.slider(slider), {"first": f"() => {is_new} && {_DOTS} >= {dots}"}
                )
                app = Dashboard(browser, f"{plain.address}/dashboard", 1280, 720).sees("k = 6")
                rounds.append(times + press(app, app.page.get_by_role("slider").first, PLAIN))
            first, trip = np.median(rounds, axis=0)
            rows.append((name, first, "The plain page's round trip", trip))
    return ratio_table(rows)
