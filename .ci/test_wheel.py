"""Run the main job from an installed wheel. `.ci/run` builds it, and says where it is."""

import os
import shutil
import subprocess
from pathlib import Path

from playwright.sync_api import sync_playwright

from browser.driver import Dashboard, serving

PROGRAMS = Path(os.environ["SAMPLESCOPE_WHEEL"]) / "bin"


def test_the_command_and_the_page_give_one_answer(tmp_path, monkeypatch):
    monkeypatch.setenv("SAMPLESCOPE_CLASSES", str(tmp_path))

    def run(program, *arguments):
        return subprocess.check_output([PROGRAMS / program, *arguments], cwd=tmp_path, text=True)

    assert "site-packages" in run("python", "-c", "import samplescope; print(samplescope.__file__)")
    answer = run("samplescope", "plan", "--k", "3", "--max-n", "100000", "--plot", "plan.png")
    assert answer.startswith("About ")
    assert (tmp_path / "plan.png").read_bytes().startswith(b"\x89PNG")
    with (
        serving("samplescope", "serve", cwd=tmp_path, programs=PROGRAMS) as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        app = Dashboard(browser, f"{server.address}/dashboard?k=3").sees(answer.strip()).done()
        assert "Mean TV" in app.lines()
        app.click("Lessons", "link")
        app.sees("Graphs from corrupted rows")
        app.click("Start a class")
        app.sees("0 have joined")
        run("samplescope", "publish", "course", "--lesson", "tv")
        lesson = Dashboard(browser, (tmp_path / "course" / "lessons" / "tv.html").as_uri())
        lesson.click("Skip")
        lesson.sees("One trial at n = 5")
        assert app.problems + lesson.problems == []
