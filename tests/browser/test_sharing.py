import io
import re

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from playwright.sync_api import expect

import samplescope as ss
from browser.driver import upload
from browser.test_explorer import QUICK, curve
from support import ROOT

pytestmark = pytest.mark.slow

SAVED = ROOT / "tests" / "formats" / "1"


def exported_rows_are_reproduced(app):
    """Run the page's Python, and compare its rows with the page's own."""
    app.click("Export")
    rows = pd.read_csv(io.BytesIO(app.download("Trials CSV")))
    names = {}
    exec(app.download("Python").decode(), names)
    keys = [name for name in rows if name not in ("status", "gap")]
    ours, theirs = (t[keys].sort_values(keys, ignore_index=True) for t in (rows, names["rows"]))
    assert len(ours)
    assert_frame_equal(ours, theirs, check_dtype=False, rtol=1e-12)
    return names


@pytest.mark.smoke
def test_a_copied_link_restores_the_whole_view(visit):
    app = visit(f"{QUICK}&seed=0&hide=d&x_distribution=sparse&sparse.density=0.5").done()
    app.click("Pin curve")
    app.slider("Inputs k").press("ArrowRight")
    app.click("Present")
    app.click("Share")
    app.until(lambda: all(key in app.page.url for key in ("k=6", "pin1=", "present=true")))
    app.sees(app.page.url)
    expect(app.page.locator(".share svg")).to_be_visible()
    app.click("Copy link")
    address = app.sees("Copied").page.evaluate("navigator.clipboard.readText()")
    assert address == app.page.url

    other, law = visit(address.partition("?")[2]).done(), {"name": "sparse", "density": 0.5}
    other.shows_curve(curve(k=6, x_distribution=law), "k = 6")
    other.shows_curve(curve(x_distribution=law), "k = 5")
    expect(other.page.get_by_role("slider", name="Outputs d")).to_have_count(0)
    expect(other.page.locator(".facts").first).to_have_css("font-size", "21.6px")
    other.slider("Inputs k").press("ArrowRight")
    other.until(lambda: "k = 7" in other.lines())
    assert "k = 7" not in app.lines()


def test_the_explorer_by_keyboard_and_every_export(visit):
    app = visit(f"{QUICK}&k=3").done()
    for role in ("slider", "combobox", "button", "link", "img"):
        for control in app.page.get_by_role(role).all():
            expect(control).to_have_accessible_name(re.compile(r"\w"), timeout=1000)
    app.page.get_by_role("button", name="Glossary").press("Enter")
    app.sees("The largest gap between the probabilities")
    app.page.get_by_label("Plot of TV against").press("Enter")
    app.page.get_by_role("button", name="Table of TV against").press("Enter")
    expect(app.page.get_by_role("row")).to_have_count(11)

    names = exported_rows_are_reproduced(app)
    expect(app.page.locator("h1.headline")).to_have_text(f"{names['plan'].sentence}.")
    summary = pd.read_csv(io.BytesIO(app.download("Summary CSV")))
    assert list(summary["mean"]) == pytest.approx(list(curve(k=3)["mean"]))
    assert app.download("PNG").startswith(b"\x89PNG")
    assert b"Rate: n = k/" in app.download("SVG")
    page = app.download("HTML page").decode()
    assert page.count("<svg") == 3
    assert not re.search(r"<script|<link|src=|url\((?!#)", page)


def test_a_grid_streams_in_and_ends_as_the_library_s(visit):
    app = visit("page=grids&steps=2&epsilon=0.3&precision=0.2").done()
    table = exported_rows_are_reproduced(app)["grid"].summary()
    app.until(lambda: app.texts("heat map 0") == [str(n) for n in table["n"]])
    app.sees(re.compile(r"d = 2: exponent \d"))


def test_saved_runs_open_and_a_damaged_one_changes_nothing(visit):
    app = visit("page=saved&k=3&theme=blue").sees("no setting 'k'").sees("theme must be one of")
    upload(app, "plans.jsonl", (SAVED / "plans.jsonl").read_bytes())
    app.sees("Samples needed; stronger is more")
    upload(app, "<b>run</b>", data := (SAVED / "network.jsonl").read_bytes())
    summary = ss.load(SAVED / "network.jsonl").summary()
    app.sees("<b>run</b>").shows_curve(summary[summary["estimator"] == "hc"], "hc", chart="f1")
    upload(app, "bad.jsonl", data.replace(b'"trial": 0', b'"trial": 9'))
    app.sees("Line 3 of bad.jsonl is damaged").sees("<b>run</b>")
