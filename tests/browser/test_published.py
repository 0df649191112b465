"""Pages with no server, opened from the disk, against the library's own numbers."""

import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

import samplescope as ss
from browser.driver import Dashboard
from browser.test_explorer import QUICK, curve
from support import ROOT, sweep

pytestmark = pytest.mark.slow

LESSON = rf"""# Inputs
## Question
Is it $\sqrt{{k}}$?
## Predict
- [ ] Yes
- [x] No
## Preset
{QUICK}&k=3&controls=k,x_distribution,estimators&hide=mle.max_kappa
## Try
Press **Resample**, pin the curve and drag k to 13. Tick Ridge.
## Stops
k=3,4
x_distribution=student_t
estimators=ridge
## Explanation
It is $k$.
"""


def test_a_lecturer_s_lesson_with_a_plug_in_works_from_the_disk(chromium, tmp_path):
    (tmp_path / "mine.md").write_text(LESSON)
    options = ["--lessons=.", "--lesson=mine", f"--plugin={ROOT / 'examples' / 'plugin.py'}"]
    command = [Path(sys.executable).with_name("samplescope"), "publish", "site", *options]
    subprocess.run(command, cwd=tmp_path, check=True)
    app = Dashboard(chromium, (tmp_path / "site" / "index.html").as_uri(), strict=True)
    expect(app.page.locator(".formula svg")).to_be_visible()
    app.click("Inputs", "link")
    expect(app.page.locator(".headline")).to_be_attached()
    expect(app.page.locator(".headline")).to_be_hidden()
    app.click("Yes")
    app.shows_curve(curve(k=3))

    for tv in sweep(ss.GenerativeStudy(k=3), [100], trials=5).rows["tv"]:
        app.sees(f"TV over fresh x is {tv:.2g}.").click("Resample")

    app.click("Pin curve")
    app.slider("Inputs k").press("End")
    app.shows_curve(curve(k=13))
    app.shows_curve(curve(k=3), "k = 3")
    plan = ss.plan(ss.GenerativeStudy(k=13), at_most=0.2, success_rate=0.5, max_n=100_000)
    expect(app.page.locator(".headline")).to_have_text(f"{plan.sentence}.")
    app.open_menu("TV").click("Table of TV")
    expect(app.page.locator("[data-name=main] tr")).to_have_count(11)

    app.click("Maximum likelihood", "checkbox")  # the last method cannot be unticked
    expect(app.page.get_by_role("checkbox", name="Maximum likelihood")).to_be_checked()
    app.click("Ridge", "checkbox")
    app.choose("Law of x", "Student T")
    app.until(
        lambda: (
            {"Ridge", "k = 3, x = Normal, estimators = Maximum likelihood"} <= app.lines().keys()
        )
    )
    app.page.get_by_text("Explanation").click()
    app.sees("You predicted “Yes”. The answer is “No”.")
    assert app.problems == []
    app.page.close()


def test_an_explorer_of_plain_functions_is_saved_as_one_file(chromium, tmp_path):
    def generate(n, rng, spread=1.0):
        return rng.normal(0, spread, n)

    study = ss.Study.from_functions(generate, lambda x: x.mean(), lambda m: {"error": abs(m)})
    ss.explore(study, trials=20, at_most=0.3).save(tmp_path / "mean.html", spread=[1, 2], n=None)
    app = Dashboard(chromium, (tmp_path / "mean.html").as_uri(), strict=True)
    expect(app.page.get_by_role("slider")).to_have_count(2)
    app.slider("Spread").press("End")
    plan = ss.plan(study.replace(spread=2), metric="error", at_most=0.3, max_n=100_000)
    expect(app.page.locator(".headline")).to_have_text(f"{plan.sentence}.")
    app.until(lambda: "Before: spread = 1" in app.lines())
    assert app.problems == []
    app.page.close()
