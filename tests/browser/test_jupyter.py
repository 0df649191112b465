import json

import pytest
from playwright.sync_api import expect

from browser.driver import Dashboard, serving
from browser.test_explorer import curve

pytestmark = pytest.mark.slow

CELLS = [
    "import samplescope as ss\n"
    "study = ss.GenerativeStudy(k=3)\n"
    "one = ss.explore(study, trials=20, epsilon=0.2, success_rate=0.5)\n"
    "one",
    "ss.explore(ss.GenerativeStudy(k=2), trials=20, epsilon=0.2, success_rate=0.5)",
    "study.k = 7",
    "print(f'k is {study.k}, with {len(one.rows)} rows')",
]


@pytest.mark.smoke
def test_two_explorers_are_live_and_bound_both_ways_in_jupyterlab(chromium, tmp_path, monkeypatch):
    cells = [
        {
            "cell_type": "code",
            "source": code,
            "metadata": {},
            "outputs": [],
            "execution_count": None,
        }
        for code in CELLS
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = {"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
    (tmp_path / "live.ipynb").write_text(json.dumps(notebook))
    for name in ("CONFIG", "RUNTIME", "DATA"):
        monkeypatch.setenv(f"JUPYTER_{name}_DIR", str(tmp_path / name))
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--log-level=ERROR",
        "--IdentityProvider.token=test",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with serving("jupyter-lab", *options, cwd=tmp_path) as server:
        lab = Dashboard(chromium, f"{server.address}/lab/tree/live.ipynb?token=test", height=4500)
        lab.sees("| Idle")

        def run(cell):
            lab.page.evaluate(
                """cell => {
                    jupyterapp.shell.currentWidget.content.activeCellIndex = cell
                    return jupyterapp.commands.execute("notebook:run-cell")
                }""",
                cell,
            )

        run(0)
        lab.done().shows_curve(curve(k=3))
        run(1)
        expect(lab.page.get_by_text("Done: ")).to_have_count(2)
        run(2)
        expect(lab.slider("Inputs k")).to_have_attribute("aria-valuetext", "7")
        lab.shows_curve(curve(k=7))
        lab.slider("Inputs k").press("ArrowRight")
        lab.shows_curve(curve(k=8))
        lab.shows_curve(curve(k=2), index=1)
        run(3)
        lab.sees("k is 8, with 200 rows")
        lab.page.close()
    assert [problem for problem in lab.problems if "outside request" in problem] == []
