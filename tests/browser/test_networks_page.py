import io
import re

import pandas as pd
import pytest

import samplescope as ss
from browser.driver import upload
from networks.test_bif import SMALL
from support import sweep

pytestmark = pytest.mark.slow

QUICK = "page=networks&trials=2&f1=0.3&success_rate=0.5"


def test_a_curve_for_each_method_a_threshold_to_drag_and_an_adversary(visit):
    app = visit(f"{QUICK}&axis=noise_level&noise=huber&n=200&estimators=hc,kl")
    study = ss.NetworkStudy(noise="huber", estimators=["kl"])
    levels = [0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5]
    app.shows_curve(
        sweep(study, 200, trials=2, noise_level=levels).summary(), "KL robust", "noise_level"
    )
    app.until(lambda: {"Hill climbing", "Floor: draw every edge"} <= app.lines().keys())
    app.sees("weights it up").sees("structural conditions fail here")
    app.slider("Try a threshold").press("End")
    app.until(lambda: "Missed (8)" in app.lines("graph"))


def test_the_trial_of_the_trimmed_lasso_says_what_it_set_aside(visit):
    app = visit(f"{QUICK}&noise=huber&estimators=lasso,trimmed")
    app.sees("Trimmed lasso (ours) finds").sees("of 1,000 rows that look like junk")


def test_an_uploaded_network_is_used_and_a_broken_one_changes_nothing(visit):
    app = visit(f"{QUICK}&estimators=hc").done()
    upload(app, "rain.bif", SMALL.replace("wet", "<b>wet</b>").encode())
    app.until(lambda: app.texts("graph") == ["rain", "<b>wet</b>"])
    app.click("Pin curve")
    upload(app, "other.bif", SMALL.replace("0.9, 0.1", "0.6, 0.4").encode())
    app.until(lambda: {"network = rain.bif", "network = other.bif"} <= app.lines().keys())
    app.until(lambda: app.texts("graph") == ["rain", "wet"])
    upload(app, "rain.bif", SMALL.replace("wet", "<b>wet</b>").encode())
    app.until(lambda: app.texts("graph") == ["rain", "<b>wet</b>"])
    assert "rain" not in app.page.url
    upload(app, "cut.bif", SMALL[:-20].encode())
    app.sees("Line 7: the file ends in the middle")
    upload(app, "big.bif", b" " * 20_000_001)
    app.sees("at most 20 MB")
    assert app.texts("graph") == ["rain", "<b>wet</b>"]


def test_the_tree_scaling_is_in_links_and_files_while_it_is_open(visit):
    fold = "How n grows with the number of nodes"
    app = visit(f"{QUICK}&estimators=hc").done()
    app.click(fold)
    app.until(lambda: "scaling=true" in app.page.url)
    app.page.reload()
    app.sees("it ignores the page's controls").sees(re.compile("^[1-4] of 5 points"))
    app.page.get_by_role("button", name="Stop").last.click()
    app.sees("Stopped at").click("Export")
    summary, trials = (
        pd.read_csv(io.BytesIO(app.download(name))) for name in ("Summary CSV", "Trials CSV")
    )
    scaling = summary.dropna(subset="nodes")
    assert set(scaling["unfinished"]) == {f"The run was stopped at {len(scaling)} of 5 points."}
    assert summary["unfinished"].count() == len(scaling)
    assert (trials["part"] == "Tree scaling").sum() == scaling["trials"].sum()

    app.click(fold)
    app.until(lambda: "scaling" not in app.page.url)
    assert b"nodes" not in app.download("Trials CSV")
