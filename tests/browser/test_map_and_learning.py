import numpy as np
import pandas as pd
import pytest

import samplescope as ss
from browser.driver import upload
from browser.test_power import tick
from samplescope_dashboard.atlas.problems import PROBLEMS
from support import InProcess

pytestmark = pytest.mark.slow


def test_each_card_leads_to_its_live_explorer(visit):
    app = visit("page=map").sees("A map of sample complexity")
    home = app.page.url
    cards = [each.get_attribute("href") for each in app.page.locator("a.card").all()]
    for card, problem in zip(cards, PROBLEMS.values(), strict=False):
        app.page.goto(f"{home.partition('?')[0]}{card}&trials=2")
        app.sees("One trial at n")
        assert app.page.locator("[role=alert]:visible").count() == 0, problem.title
    app.page.goto(home)
    app.click("Double descent", "link")
    app.sees("Ridge: about").sees("spread least")


def test_grids_draws_n_against_the_confidence(visit):
    app = visit("page=grids&study=covariance&k=4&down=none&precision=0.2").done()
    app.choose("Vary", "Confidence 1 − δ")
    app.sees("The axis is even in log(1/δ)").done()
    app.page.get_by_text("Study designs").click()
    app.click("Two means", "link")
    app.sees("Subjects needed for power").done()


def test_an_upload_gets_its_learning_curve(visit, tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    kind = rng.choice(["ash", "elm", "oak"], 200)
    table = pd.DataFrame({"width": rng.normal(size=200) + 2 * (kind == "oak"), "outcome": kind})
    table.insert(0, "length", rng.normal(size=200) + 2 * (kind == "elm"))
    table.round(3).to_csv(path := tmp_path / "leaves.csv", index=False)
    app = visit("page=data&goal=predict&trials=5").sees("Tick a model")
    upload(app, "leaves.csv", path.read_bytes())
    tick(app.sees("A first guess"), "Response", "outcome")
    app.click("Linear model", "checkbox")
    curve = ss.learning_curve(["linear"], path, "outcome", executor=InProcess())
    app.sees(curve.forecast(800).sentence)
    app.page.get_by_label("Wanted score").fill("0.99")
    app.page.keyboard.press("Enter")
    app.sees("0.99 is out of sight")
    app.until(lambda: "wanted=0.99" in app.page.url)
    app.page.reload()
    app.sees("0.99 is out of sight").click("Export")
    monkeypatch.chdir(tmp_path)
    exec(app.download("Python").decode(), made := {})
    assert made["curve"].rows.equals(curve.rows)
