import io
import re
import shutil
import subprocess
import sys
import time

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from browser.driver import serving
from browser.test_explorer import QUICK, curve
from support import ROOT

pytestmark = pytest.mark.slow

FAULTY = """
import samplescope as ss
class Faulty(ss.Covariates):
    def sample(self, n, k, rng):
        raise KeyError("<b>oops</b>")
"""


@pytest.fixture(scope="module")
def room(chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("room")
    shutil.copy(ROOT / "tests" / "formats" / "1" / "lesson.md", folder / "1-mine.md")
    (folder / "2-broken.md").write_text("No title")
    (folder / "faulty.py").write_text(FAULTY)
    (folder / "typo.py").write_text("import samplescop")
    plugins = [ROOT / "examples" / "plugin.py", "faulty.py", "typo.py"]
    options = ["--lessons", ".", *(f"--plugin={path}" for path in plugins)]
    with serving("samplescope", "serve", *options, cwd=folder) as server:
        yield server


def test_a_lecturer_s_own_lesson(visit, room):
    app = visit("page=lessons", room, width=390).sees("2-broken.md: It has no title")
    app.sees("Graphs from corrupted rows").click("Café <b>noise</b>", "link")
    app.click("Yes")
    app.done().shows_curve(curve(k=3))
    expect(app.page.get_by_role("slider")).to_have_count(1)
    app.page.get_by_text("Explanation").click()
    app.sees("You predicted “Yes”. The answer is “No”.")
    expect(app.page.locator(".explanation .formula svg")).to_be_visible()
    for k in (4, 5):
        app.slider("Inputs k").press("ArrowRight")
        app.shows_curve(curve(k=k))
    app.until(lambda: "reset=k" in app.page.url)
    app.page.reload()
    app.done().shows_curve(curve(k=5))
    app.sees("You predicted: Yes")
    assert "vote" not in app.page.url

    saved = visit("page=lessons&lesson=mine&vote=2", room).sees("You predicted: No").done()
    saved.until(lambda: "vote" not in saved.page.url)


@pytest.mark.smoke
def test_plug_ins_have_sliders_and_their_errors_harm_nothing(visit, room, tmp_path):
    app = visit(f"{QUICK}&x_distribution=faulty", room)
    app.sees("typo.py was not loaded. Line 1: ModuleNotFoundError").sees("KeyError: '<b>oops</b>'")
    app.choose("Law of x", "Student T")
    before = app.done().lines()["Mean TV"]
    app.rest().slider("Degrees of freedom").press("End")
    app.until(lambda: {"Before: x = Student T", "Mean TV"} <= app.lines().keys())
    app.done()
    assert app.lines()["Mean TV"] != before
    app.click("More settings")
    app.click("Ridge", "checkbox")
    app.until(lambda: len(app.lines().get("Ridge", [[]])[0]) == 10)
    expect(app.slider("Penalty")).to_be_visible()

    app.done().click("Export")
    rows = pd.read_csv(io.BytesIO(app.download("Trials CSV")))
    (script := tmp_path / "view.py").write_bytes(app.download("Python") + b"rows.to_csv('rows')")
    assert str(ROOT) not in script.read_text()
    shutil.copy(ROOT / "examples" / "plugin.py", tmp_path)
    subprocess.run([sys.executable, script], cwd=tmp_path, check=True)
    again = pd.read_csv(tmp_path / "rows").sort_values(["estimator", "n", "trial"])
    assert list(again["tv"]) == pytest.approx(list(rows["tv"]))


def test_a_closed_tab_stops_its_work_and_a_lost_server_is_announced(visit, room):
    server = psutil.Process(room.pid)
    assert {each.laddr.ip for each in server.net_connections("tcp")} == {"127.0.0.1"}
    idle = visit("page=saved", room).sees("Open a saved run")
    heavy = visit("d=10&kappa=100&covariance=full&n=100000", room).sees(re.compile("about .* left"))
    heavy.page.close()

    def workers_rest():
        def used():
            return {each.pid: round(each.cpu_times().user, 1) for each in server.children()}

        try:
            before = used()
            time.sleep(1)
            return used() == before
        except psutil.NoSuchProcess:  # one was ended in mid-trial
            return False

    idle.until(workers_rest)
    server.terminate()
    idle.sees("The connection to the server was lost")
